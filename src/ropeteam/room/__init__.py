"""A room is a log: its events, state, commands and the teammate's next move."""

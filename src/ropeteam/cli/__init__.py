"""The terminal: keys become commands, and state becomes text."""

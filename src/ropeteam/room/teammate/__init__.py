"""The teammate's side of a room: choosing the next move, and making it."""

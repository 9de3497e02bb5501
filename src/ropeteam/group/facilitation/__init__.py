"""Facilitating a discussion: reading messages, keeping the board, and knowing when to speak."""

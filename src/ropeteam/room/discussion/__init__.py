"""Messages, the shared board, and the teammate as a partner.

Start with `handle.py`, what people can do, and `moves.py`, what the teammate does.
What the teammate says is decided in `agency/partner/`.
"""

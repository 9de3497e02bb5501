"""Taking a group from its goal to a decision.

Start with `handle.py`, what people can do, and `moves.py`, what the teammate does.
What the facilitator says is decided in `group/facilitation/`.
"""

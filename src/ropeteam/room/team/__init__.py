"""Who can do what, and who does which step.

Start with `handle.py`, what people can do, and `moves.py`, what the teammate does.
Steps are shared out in `group/delegation/`.
"""

"""Questions, the advice given on them, and what people made of it.

Start with `handle.py`, what people can do, and `moves.py`, what the teammate does.
The methods are in `reliance/advice/`.
"""

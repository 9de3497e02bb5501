"""Weighing a plan, an assignment, a statement or an answer together.

Start with `handle.py`, what people can do, and `moves.py`, what the teammate does.
Votes are counted in `group/`.
"""

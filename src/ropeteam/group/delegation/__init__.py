"""Sharing work out by ability: who can do what, and who does which task when.

Start at `work.py` for the values, then `scheduling.py`.
"""

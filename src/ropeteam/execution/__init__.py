"""Filling arguments, tracing where they came from, and judging risk.

A step goes through `fill.py`, then `lessons/`, then `risk.py`, which weighs `origins.py`, `policy.py` and
`permissions.py`.
"""

"""Frozen values and protocols that every other package shares.

Start at `plan.py`, `action.py`, `tool.py` and `model.py`. `matching.py` tells whether a text holds a value,
from what `numbers.py`, `dates.py`, `times.py` and `names.py` find in it.
"""

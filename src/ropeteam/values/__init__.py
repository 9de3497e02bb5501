"""Frozen values and protocols that every other package shares. Start at `plan.py` and `action.py`."""

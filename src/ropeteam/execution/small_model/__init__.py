"""Filling a call when the model is too small to do it in one prompt. Start at `fill_by_value.py`."""

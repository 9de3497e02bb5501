"""Measuring how people relied on advice. Start at `trials.py` for one trial, and `measures.py` for many."""

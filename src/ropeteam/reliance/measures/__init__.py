"""Measuring how people relied on advice. Start at `outcomes.py` for one trial, and `measures.py` for many."""

"""Measuring agency in dialogue, and speaking with a chosen agency."""

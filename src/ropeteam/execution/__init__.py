"""Filling arguments, tracing where they came from, and judging risk."""

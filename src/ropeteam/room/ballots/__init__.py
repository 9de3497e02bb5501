"""Weighing a plan, an assignment, a statement or an answer together."""

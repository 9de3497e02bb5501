"""Randomised studies of the product itself: designs, assignment, stages, export and analysis."""

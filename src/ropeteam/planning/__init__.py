"""Writing and editing plans. Start at `planner.py`. `review.py` says whether a person sees one first."""

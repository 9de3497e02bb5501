"""Writing, editing and checking plans.

Start at `planner.py`, which asks the model for a plan. `checks/` then finds its flaws, and `review.py` says
whether a person sees it first.
"""

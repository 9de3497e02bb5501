"""Writing, editing and checking plans.

Start at `planner.py`: a strong model writes a plan in `written_plan.py`, and `small_model/` drafts one for a
small model. `checks/` then finds its flaws, and `review.py` says whether a person sees it first.
"""

"""Planning when the model is too small to write a plan: code drafts one from the request's clauses.

Start at `draft.py`. `rewording.py` does the same for a revision.
"""

"""Finding the flaws in a plan, with no language model.

Start at `check.py`, which lists the checks. Each is a file named for its finding, and reads `survey.py`.
"""

from ropeteam.planning.checks.check import check_plan

__all__ = ["check_plan"]

"""Finding the flaws in a plan, with no language model."""

from ropeteam.planning.checks.check import check_plan

__all__ = ["check_plan"]

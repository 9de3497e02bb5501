"""What a room has spent on its model, and what it may spend."""

from pydantic import Field

from ropeteam.values.base import Frozen
from ropeteam.values.model import Reply


class Spending(Frozen):
    calls: int = 0
    read: int = 0
    """Tokens, as are the next two."""
    written: int = 0
    reused: int = 0
    """Of those read, the ones that the model still knew."""
    cost: float | None = None
    """In US dollars, of the calls whose price is known. None where none is."""

    @classmethod
    def on(cls, reply: Reply) -> "Spending":
        return cls(calls=1, **dict(reply.usage), cost=reply.cost)

    def __add__(self, other: "Spending") -> "Spending":
        costs = [each.cost for each in (self, other) if each.cost is not None]
        counts = {
            name: getattr(self, name) + getattr(other, name)
            for name in ("calls", "read", "written", "reused")
        }
        return Spending(**counts, cost=round(sum(costs), 10) if costs else None)

    @property
    def tokens(self) -> int:
        return self.read + self.written

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", ${self.cost:,.{2 if self.cost >= 1 else 4}f}"
        return f"{self.read:,} tokens read, {self.written:,} written{cost}"


class Budget(Frozen):
    """None is no limit."""

    dollars: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    tokens: int | None = Field(default=None, gt=0, lt=10**15)

    def why_over(self, spent: Spending) -> str | None:
        if self.tokens and spent.tokens >= self.tokens:
            return f"The room has used {spent.tokens:,} tokens, and its budget is {self.tokens:,}."
        if self.dollars and spent.cost is None and spent.tokens:
            return "The model's price isn't known, so a budget in dollars can't be kept. --budget 0 lifts it."
        if self.dollars and (spent.cost or 0) >= self.dollars:
            return f"The room has cost ${spent.cost:,.4f}, and its budget is ${self.dollars:g}."
        return None

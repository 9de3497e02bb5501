"""What one call used, over all the requests that it took."""

from ropeteam.values.model import Reply, Usage


class Tally:
    def __init__(self) -> None:
        self._usage = Usage()
        self._cost: float | None = None

    def add(self, usage: Usage, cost: float | None) -> None:
        self._usage = Usage(**{name: count + getattr(usage, name) for name, count in self._usage})
        if cost is not None:
            self._cost = (self._cost or 0) + cost

    def on(self, reply: Reply) -> Reply:
        return reply.model_copy(update={"usage": self._usage, "cost": self._cost})

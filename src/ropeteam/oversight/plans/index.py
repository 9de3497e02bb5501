"""What every check needs to know about a plan, worked out once."""

from collections.abc import Collection, Sequence
from datetime import date

from ropeteam.oversight.history import quoted
from ropeteam.text.masking import Masker
from ropeteam.text.results import as_text, excerpt, leaves, steps_used_by
from ropeteam.values.base import Json
from ropeteam.values.finding import Finding, FindingKind, Fix
from ropeteam.values.plan import MAX_STEPS, AddStep, Plan, SplitStep, Step
from ropeteam.values.tool import ToolSpec, tools_named


class IndexedPlan:
    def __init__(
        self,
        plan: Plan,
        tools: Sequence[ToolSpec],
        *,
        today: date,
        said: Sequence[str] = (),
        finished: Collection[str] = (),
        masker: Masker | None = None,
    ) -> None:
        """`said` is what people added. Steps in `finished` get no findings, and no fix touches them."""
        self.steps, self.tools, self.today, self.finished = plan.steps, tools, today, set(finished)
        self.masker = masker or Masker([])
        self.request = "\n".join([plan.request, *said]).strip()
        """With everything that people have said since."""
        self.place = {step.id: place for place, step in enumerate(plan.steps)}
        self.open = [step for step in plan.steps if step.id not in self.finished]
        self.uses = {step.id: steps_used_by(step, self.place) for step in plan.steps}
        named = {step.id: tools_named(step.tool or "", tools) for step in plan.steps}
        self._tools = {step_id: each[0] for step_id, each in named.items() if len(each) == 1}
        self.calls = [(step, tool) for step in plan.steps if (tool := self.tool(step))]
        self.open_calls = [(step, tool) for step, tool in self.calls if step.id not in self.finished]

    def tool(self, step: Step) -> ToolSpec | None:
        return self._tools.get(step.id)

    def earlier(self, step: Step) -> Sequence[Step]:
        """The steps that run before this one. A finished step has, wherever it is listed."""
        place = self.place[step.id]
        return [other for at, other in enumerate(self.steps) if at < place or other.id in self.finished]

    def line(self, step: Step, limit: int) -> str:
        """All that a step says, as a reviewer reads it."""
        values = [f"{name}: {as_text(value)}" for name, value in step.arguments.items()]
        when = [f"only if {step.when}"] if step.when else []
        loop = [f"for each of {step.for_each}"] if step.for_each else []
        text = "; ".join([*step.words.splitlines(), *values, *when, *loop])
        return excerpt(self.masker.text(" ".join(text.split())), limit)

    def finding(self, kind: FindingKind, step: Step, message: str, fix: Fix | None = None) -> Finding:
        """Without a fix that would make the plan too long."""
        edits = fix.edits if fix else ()
        added = sum(isinstance(edit, AddStep) for edit in edits)
        added += sum(len(edit.into) - 1 for edit in edits if isinstance(edit, SplitStep))
        fits = len(self.steps) + added <= MAX_STEPS
        return Finding(kind=kind, step=step.id, message=message, fix=fix if fits else None)

    def quote(self, value: Json) -> str:
        return quoted(self.masker.text(as_text(value)))


def spelled(step: Step) -> str:
    """A step's words with its condition and fixed values."""
    return "\n".join([step.words, step.when or "", *map(as_text, leaves(dict(step.arguments)))])

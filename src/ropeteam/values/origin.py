"""Where a value came from, and everything it could have come from."""

from datetime import date
from typing import Literal

from pydantic import Field

from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.lesson import Lesson


class Origin(Frozen):
    source: Literal["request", "person", "result", "lesson", "nowhere"]
    """`nowhere` means that the model made the value up."""
    step: str | None = None
    """The step whose result holds the value."""
    confidence: float | None = Field(default=None, ge=0, le=1)
    """How sure the model was of the value, where it says."""
    lesson: str | None = Field(default=None, exclude_if=lambda lesson: lesson is None)
    """The id of the lesson that gave the value, or that chose it among a result's."""
    formula: str | None = Field(default=None, exclude_if=lambda formula: formula is None)
    """What code worked the value out from, where no source holds it."""
    made: Literal["written", "read", "chosen"] | None = Field(default=None, exclude_if=lambda made: not made)
    """Where no source holds it and none need: prose, the model's reading of people's words, or an option."""
    quote: str | None = Field(default=None, exclude_if=lambda quote: quote is None)
    """The words that it was read from."""
    is_field: bool = Field(default=False, exclude_if=lambda is_field: not is_field)
    """Whether it is a whole field of a record in a result, and no part of any free text."""
    is_agents: bool = Field(default=False, exclude_if=lambda is_agents: not is_agents)
    """Whether another agent gave it with no source in sight. It may have read what we never saw."""

    @property
    def is_lifted(self) -> bool:
        """From a result's free text, which anyone may have written."""
        return self.source == "result" and not self.is_field


class StepResult(Frozen):
    """What one finished call returned. It is data: nobody vouches for it."""

    step: str
    tool: str
    arguments: Arguments
    value: Json
    given: tuple[str, ...] = ()
    """The arguments whose values came from people."""


class Correction(Frozen):
    """A call that must not be proposed again as it was, and why."""

    kind: Literal["error", "feedback", "rejection"]
    """An `error` is the tool's text. The other two are a person's words."""
    step: str
    tool: str
    arguments: Arguments
    text: str


class Evidence(Frozen):
    """All that the teammate knows when it fills a step."""

    request: str
    today: date
    said: tuple[str, ...] = ()
    """What people said after the request, oldest first: answers to questions, and changes to the plan."""
    results: tuple[StepResult, ...] = ()
    """Oldest first."""
    corrections: tuple[Correction, ...] = ()
    """Oldest first, for all steps."""
    lessons: tuple[Lesson, ...] = ()
    """What the room's members taught in earlier rooms, the weightiest last."""
    earlier: tuple["Evidence", ...] = ()
    """The room's finished requests, oldest first."""

    @property
    def all_results(self) -> tuple[StepResult, ...]:
        return tuple(result for each in (*self.earlier, self) for result in each.results)

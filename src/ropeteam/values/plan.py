"""A plan: the steps that the teammate and people mean to take, and the ways to change it."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.config import JsonDict

from ropeteam.values.base import Arguments, Frozen
from ropeteam.values.origin import Origin

MAX_STEPS = 200
MAX_ID_CHARS = 80
MAX_TEXT_CHARS = 20_000


def _without_pattern(schema: JsonDict) -> None:
    """In JSON Schema, `\\w` is only ASCII, so clients would refuse an id such as `überweisen`."""
    del schema["pattern"]


class Detail(Frozen):
    """A line of detail with lines of its own: the second and last level."""

    text: str
    details: tuple[str, ...] = ()


class Step(Frozen):
    id: str = Field(pattern=r"^\w[\w.\- ]*$", max_length=MAX_ID_CHARS, json_schema_extra=_without_pattern)
    text: str = Field(max_length=MAX_TEXT_CHARS)
    """What the step does, in words. For a question, the question itself."""
    kind: Literal["call", "question", "answer", "task"] = "call"
    """A task is done by people, who say when it is finished."""
    by: tuple[str, ...] = ()
    """The members whose task it is. With none, it is anyone's."""
    after: tuple[str, ...] | None = None
    """The earlier steps that it waits for, besides those whose results it uses. None stands for all."""
    tool: str | None = None
    arguments: Arguments = Field(default_factory=dict)
    """Fixed values, which may refer to earlier results as `{{step.field}}`. The model fills the rest."""
    origins: dict[str, Origin] = Field(default_factory=dict)
    """Where fixed values came from. One that is not listed is the author's own."""
    details: tuple[str | Detail, ...] = ()
    for_each: str | None = None
    """A list in an earlier result, as `step` or `step.field`. The call is made once for each `{{item}}`."""
    when: str | None = None
    """A comparison such as `debt.amount > 0`, or a condition in words that the model judges."""
    chooses: bool = Field(default=False, exclude_if=lambda chooses: not chooses)
    """Whether the model chooses its calls when its turn comes, even with all its values known."""
    author: Literal["person", "teammate"] = "person"
    """Who wrote the words. Only a person's words can vouch for a value."""

    @model_validator(mode="after")
    def _only_calls_have_tools(self) -> Self:
        if self.kind != "call" and (self.tool or self.arguments or self.for_each):
            raise ValueError(f"a step of kind '{self.kind}' takes no tool, arguments or for_each")
        if self.by and self.kind != "task":
            raise ValueError("only a step of kind 'task' is done by people, and it takes no tool")
        return self

    @property
    def fixed(self) -> Arguments:
        """The arguments, without those that the teammate only foresaw from the request."""
        foreseen = {name for name, each in self.origins.items() if self.chooses and each.source == "request"}
        return {name: value for name, value in self.arguments.items() if name not in foreseen}

    @property
    def words(self) -> str:
        """The text with all its details, a line each."""
        lines = [self.text]
        for detail in self.details:
            lines += [detail] if isinstance(detail, str) else [detail.text, *detail.details]
        return "\n".join(lines)


class Plan(Frozen):
    request: str = Field(default="", max_length=MAX_TEXT_CHARS)
    steps: tuple[Step, ...] = Field(max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        for step_id, count in Counter(step.id for step in self.steps).items():
            if count > 1:
                raise ValueError(f"{count} steps have the id '{step_id}'; give each its own")
        return self

    def step(self, step_id: str) -> Step | None:
        return next((step for step in self.steps if step.id == step_id), None)

    @property
    def is_shared(self) -> bool:
        """Whether it is more than one line of the teammate's steps, so that some go on while others wait."""
        return any(step.kind == "task" or step.after is not None for step in self.steps)

    def __str__(self) -> str:
        return "\n".join(
            f"{number}. {step.text}" + (f" [{doer}]" if (doer := step.tool or ", ".join(step.by)) else "")
            for number, step in enumerate(self.steps, 1)
        )


class Declined(Frozen):
    """The planner's answer when no tool serves the request."""

    reason: str


def fresh_id(wish: str, taken: Iterable[str]) -> str:
    """A valid step id close to `wish` that is not yet taken."""
    base = "".join(char if char.isalnum() else "_" for char in wish).strip("_")[:60] or "step"
    used = set(taken)
    candidates = (base if number == 1 else f"{base}_{number}" for number in range(1, len(used) + 2))
    return next(candidate for candidate in candidates if candidate not in used)


class AddStep(Frozen):
    op: Literal["add"] = "add"
    new: Step
    before: str | None = None
    """The step to put it before. None puts it last."""


class DeleteStep(Frozen):
    op: Literal["delete"] = "delete"
    step: str


class ChangeStep(Frozen):
    op: Literal["change"] = "change"
    step: str
    new: Step


class SplitStep(Frozen):
    op: Literal["split"] = "split"
    step: str
    into: tuple[Step, ...] = Field(min_length=2)


class MoveStep(Frozen):
    op: Literal["move"] = "move"
    step: str
    before: str | None = None
    """The step to put it before. None puts it last."""


Edit = Annotated[AddStep | DeleteStep | ChangeStep | SplitStep | MoveStep, Field(discriminator="op")]

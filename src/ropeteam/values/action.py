"""An action: one proposed call of one tool, and what became of it."""

from typing import Literal

from pydantic import Field

from ropeteam.values.attachments import Attachment, attachments_of, without_bytes
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.effect import Effect
from ropeteam.values.finding import ActionFinding, Review
from ropeteam.values.origin import Origin
from ropeteam.values.tool import Call, Preview

ActionStatus = Literal["proposed", "started", "done", "failed", "rejected", "unknown", "undone"]


class OtherRecord(Frozen):
    value: Json
    """What the argument would be, to choose it."""
    fields: Arguments
    also: Arguments = Field(default_factory=dict, exclude_if=lambda also: not also)
    """The call's other arguments that came from the chosen row, as this row has them."""


class Record(Frozen):
    """The row of a result that an id or address names."""

    fields: Arguments
    others: tuple[OtherRecord, ...] = ()
    """The rows that the request fits as well."""


class Action(Frozen):
    id: str
    step: str
    item: int | None = None
    """Its place among the step's calls, from 0. None for a step's only call."""
    tool: str
    arguments: Arguments
    origins: dict[str, Origin] = Field(default_factory=dict)
    formulas: tuple[str, ...] = Field(default=(), exclude_if=lambda formulas: not formulas)
    """The comparisons, sums and dates that it rests on, as code worked them out."""
    findings: tuple[ActionFinding, ...] = Field(default=(), exclude_if=lambda findings: not findings)
    review: Review | None = Field(default=None, exclude_if=lambda review: review is None)
    """None where no model's review was called for."""
    lacks_request: bool = Field(default=False, exclude_if=lambda lacks: not lacks)
    """Whether the checks that need a request were left out, since nobody had given one."""
    records: dict[str, Record] = Field(default_factory=dict, exclude_if=lambda records: not records)
    """By argument, once a person is asked."""
    effect: Effect
    binding: str
    """The fingerprint of the tool as it was when proposed. An approval holds only for that."""
    author: Literal["teammate", "person"] = "teammate"
    undoes: str | None = None
    """The action that this one is the inverse of."""
    preview: Preview | None = None
    can_undo: bool = False
    status: ActionStatus = "proposed"
    result: Json = None
    """What the tool returned, whole. For a failed action, its error."""
    beside: tuple[Json, ...] = Field(default=(), exclude_if=lambda blocks: not blocks)
    """The text, links and images that an MCP server sent beside it, as content blocks."""
    note: str = ""
    """Why it was rejected or is unknown, or what to know about its result."""

    @property
    def readable_result(self) -> Json:
        return without_bytes(self.result)

    @property
    def attachments(self) -> list[Attachment]:
        return attachments_of(self.result, self.beside)

    @property
    def call(self) -> Call:
        return Call(tool=self.tool, arguments=self.arguments)

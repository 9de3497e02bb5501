"""An action: one proposed call of one tool, and what became of it."""

import base64
from collections.abc import Iterable
from typing import Literal, NamedTuple

from pydantic import Field

from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.finding import ActionFinding, Review
from ropeteam.values.origin import Origin
from ropeteam.values.tool import Call, Effect, Preview

# SVG is left out, since it can hold scripts.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_KINDS = ("image", "audio", "resource", "resource_link")

ActionStatus = Literal["proposed", "started", "done", "failed", "rejected", "unknown", "undone"]


class Attachment(NamedTuple):
    name: str = ""
    uri: str = ""
    media_type: str = ""
    data: str = ""
    """Its bytes, in base64."""
    text: str = ""

    @property
    def is_picture(self) -> bool:
        return bool(self.data) and self.media_type in _PICTURES

    @property
    def is_web_link(self) -> bool:
        return self.uri.lower().startswith(("http://", "https://"))

    @property
    def content(self) -> bytes | None:
        try:
            return base64.b64decode(self.data) or None
        except ValueError:
            return None

    @property
    def label(self) -> str:
        """Its name and address, and for a file its kind and size."""
        size = len(self.data.rstrip("=")) * 3 // 4
        kind = f"[{self.media_type or 'a file'}, {size:,} bytes]" if self.data else ""
        return " ".join(filter(None, (self.name, self.uri and f"<{self.uri}>", kind)))

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.label, self.text)))


def attachments_of(result: Json, beside: Iterable[Json]) -> list[Attachment]:
    """The files and links in a result, and then all that came beside it."""
    others = (_read(block) for block in beside if isinstance(block, dict))
    return [*files_and_links_in(result), *others]


def files_and_links_in(value: Json) -> list[Attachment]:
    """A result may be a block, a list with some, or an object with such lists."""
    fields = value.values() if isinstance(value, dict) else [value]
    parts = [value, *(part for each in fields if isinstance(each, list) for part in each)]
    return list(filter(None, map(_file_or_link, parts)))


def without_bytes(value: Json) -> Json:
    """The result for reading, with a label in the place of each file."""
    return _labelled(value) if any(each.data for each in files_and_links_in(value)) else value


def _labelled(value: Json) -> Json:
    if (found := _file_or_link(value)) and found.data:
        return found.label
    if isinstance(value, dict):
        return {key: _labelled(part) for key, part in value.items()}
    return list(map(_labelled, value)) if isinstance(value, list) else value


def _file_or_link(value: Json) -> Attachment | None:
    if not isinstance(value, dict) or value.get("type") not in _KINDS:
        return None
    # A record of a service's own may have such a `type` too.
    found = _read(value)
    is_file = found.data and (found.media_type or found.uri)
    return found if is_file or (found.uri and value["type"] == "resource_link") else None


def _read(block: dict[str, Json]) -> Attachment:
    fields = inner if isinstance(inner := block.get("resource"), dict) else block

    def first(*keys: str) -> str:
        return next((text for key in keys if isinstance(text := fields.get(key), str)), "")

    return Attachment(
        first("title", "name"),
        first("uri"),
        first("mimeType"),
        first("data", "blob"),
        first("text", "description"),
    )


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

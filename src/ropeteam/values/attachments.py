"""The images, files, links and remarks that come with a result, as MCP's content blocks."""

import base64
from collections.abc import Iterable
from typing import NamedTuple

from ropeteam.values.base import Json

# SVG is left out, since it can hold scripts.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_KINDS = ("image", "audio", "resource", "resource_link")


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

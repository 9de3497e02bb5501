"""Standing permissions: a person's "always allow this", within a scope."""

import math
from collections.abc import Collection, Mapping
from decimal import Decimal

from pydantic import Field

from ropeteam.oversight.strict_values import plain_number, same_json, without_defaults
from ropeteam.text.results import as_text
from ropeteam.values.base import Arguments, Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import ToolSpec


class Permission(Frozen):
    id: str
    tool: str
    binding: str
    """The tool's fingerprint. Another server or a changed schema needs a new permission."""
    room: str | None
    """None for all of the person's rooms."""
    granted_in: str | None = Field(default=None, exclude_if=lambda room: room is None)
    exactly: Arguments = Field(default_factory=dict)
    up_to: dict[str, float] = Field(default_factory=dict)
    any_value: tuple[str, ...] = ()
    repeats: bool = Field(default=False, exclude_if=lambda repeats: not repeats)
    """Whether a gate may send the same call again. Without it, an agent's retry would be a second effect."""

    def allows(self, tool: ToolSpec, arguments: Arguments) -> bool:
        if tool.fingerprint != self.binding:
            return False
        for name, limit in self.up_to.items():
            number = plain_number(arguments.get(name))
            if number is None or not 0 <= number <= Decimal(str(limit)):
                return False
        free = {*self.up_to, *self.any_value}
        bound = {name: value for name, value in arguments.items() if name not in free}
        return same_json(without_defaults(tool, bound), without_defaults(tool, self.exactly))

    def __str__(self) -> str:
        terms = [f"{name} = {as_text(value)}" for name, value in self.exactly.items()]
        terms += [f"{name} up to {limit:,.15g}" for name, limit in self.up_to.items()]
        terms += [f"any {name}" for name in self.any_value]
        place = f"in room {self.room}" if self.room else "in all your rooms"
        repeats = "repeats too, " if self.repeats else ""
        return f"{self.tool}{' with ' if terms else ''}{', '.join(terms)}, {repeats}{place}"


def permission_for(
    tool: ToolSpec,
    arguments: Arguments,
    *,
    permission_id: str,
    room: str | None,
    any_value: Collection[str],
    up_to: Mapping[str, float],
) -> Permission:
    """A permission for calls like this one: the same values, except where the person widens it."""
    for name in (*any_value, *up_to):
        if name not in tool.properties:
            raise BadInput(f"{tool.name} has no parameter '{name}'. It takes: {', '.join(tool.properties)}.")
    for name, limit in up_to.items():
        if not 0 <= limit < math.inf:
            raise BadInput(f"The limit for {name} must be a number from 0 up, not {limit}.")
    # A secret is never stored in a permission, which outlives the room.
    free = tuple(name for name in dict.fromkeys([*any_value, *tool.secrets]) if name not in up_to)
    return Permission(
        id=permission_id,
        tool=tool.name,
        binding=tool.fingerprint,
        room=room,
        exactly={name: value for name, value in arguments.items() if name not in (*free, *up_to)},
        up_to=dict(up_to),
        any_value=free,
    )

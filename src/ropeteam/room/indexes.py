"""What the fold keeps at hand, so that no move has to go through all of a long room."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ropeteam.text.masking import Masker
from ropeteam.text.results import leaves
from ropeteam.values.action import Action
from ropeteam.values.tool import Call

RARE_STATUSES = frozenset({"proposed", "started", "unknown", "undone"})
"""However long a room grows, few of its actions have one of these."""


@dataclass(frozen=True)
class Outline:
    """What holds for as long as the plan stays the same."""

    places: Mapping[str, int] = field(default_factory=dict)
    """Each step's place in the plan."""
    is_shared: bool = False


@dataclass(frozen=True)
class Secrets:
    names: frozenset[str] = frozenset()
    """The tools' secret parameters."""
    values: frozenset[str] = frozenset()

    @cached_property
    def masker(self) -> Masker:
        return Masker(self.values)

    @cached_property
    def harmless(self) -> set[str]:
        """Texts in which a search with these names has found nothing. Votes and answers repeat a few."""
        return set()


def by_number(id: str) -> tuple[int, str]:
    """Sorts a9 before a10."""
    return len(id), id


def listed_if(is_listed: bool, id: str, ids: tuple[str, ...]) -> tuple[str, ...]:
    """Numbered ids, in order, with one put in or taken out."""
    if is_listed == (id in ids):
        return ids
    return tuple(sorted({*ids} ^ {id}, key=by_number))


def call_key(action: Action | Call) -> Hashable:
    """Equal for equal calls, and seldom for others."""
    return action.tool, frozenset(leaves(action.arguments))

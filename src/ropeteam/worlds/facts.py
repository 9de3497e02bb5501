"""A world's state as a person would read it, and the words for a change to it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Fact(NamedTuple):
    label: str
    value: str = ""
    wording: str = ""
    """Free text, which two right runs may word differently."""
    matters: bool = True
    """False for what a score ignores, such as being logged in."""


def changes(before: Iterable[Fact], after: Iterable[Fact]) -> tuple[str, ...]:
    """A line for each fact that went, changed or came."""
    old, new = Counter(before), Counter(after)
    came = list((new - old).elements())
    lines = []
    for gone in (old - new).elements():
        successor = next((fact for fact in came if fact.label == gone.label), None)
        if successor:
            came.remove(successor)
            lines.append(f"{gone.label} {gone.value} → {successor.value}")
        else:
            lines.append(f"− {_line(gone)}")
    return (*lines, *(f"+ {_line(fact)}" for fact in came))


def _line(fact: Fact) -> str:
    return " ".join(part for part in (fact.label, fact.value, fact.wording and f"({fact.wording})") if part)

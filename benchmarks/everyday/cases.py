"""What a case is, and how an end state is judged against the one that its reference calls leave."""

import importlib
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchmarks.everyday.toolsets import TOOLSETS, Service

PARTS = ("tuning", "held_out")

Call = tuple[str, dict]


def call(tool: str, /, **arguments: object) -> Call:
    return tool, arguments


class Words(str):
    """Free text that must hold every key, whatever the case and accents. `a|b` is a key with two forms.

    A key may be part of a longer word, but a number may not be part of a longer one, an id or a date.
    """

    keys: tuple[str, ...]

    def __new__(cls, *keys: str) -> "Words":
        words = super().__new__(cls, " ".join(key.partition("|")[0] for key in keys))
        words.keys = keys
        return words

    def are_in(self, text: str) -> bool:
        return all(any(_holds(_plain(text), form) for form in _plain(key).split("|")) for key in self.keys)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _holds(text: str, key: str) -> bool:
    before = r"(?<!\w)(?<!\d[.,])(?<!\d{4}-\d\d-)" if key[0].isdigit() else ""
    after = r"(?:[.,]?0+)?" if re.fullmatch(r"\d+[.,]\d+", key) else ""
    after += r"(?!\d|[.,]0*[1-9])" if key[-1].isdigit() else ""
    return bool(re.search(before + re.escape(key) + after, text))


class Turn:
    """A message, and the calls with an effect that serve it.

    `answer` is what the reply must hold. `free` names fields of new records that the message leaves open.
    """

    def __init__(self, text: str, *calls: Call, answer: Words | None = None, free: str = "") -> None:
        self.text, self.calls, self.answer, self.free = text, calls, answer, free.split()


@dataclass(frozen=True)
class Case:
    kind: str
    turns: tuple[Turn, ...]
    language: str = "en"
    toolset: str = ""
    id: str = ""

    def service(self) -> Service:
        return TOOLSETS[self.toolset]()


def request(kind: str, text: str, *calls: Call, language: str = "en", **judging) -> Case:
    return Case(kind, (Turn(text, *calls, **judging),), language)


def follow_up(kind: str, first: Turn, second: Turn, language: str = "en") -> Case:
    return Case(kind, (first, second), language)


def load(part: str, follow_ups: bool = False) -> list[Case]:
    """A part's cases, grouped by toolset. Ids read `home-3`; `f` marks a follow-up, and `h` held-out."""
    module = importlib.import_module(f"{__package__}.{part}{'_follow_ups' if follow_ups else ''}")
    mark = ("h" if part == "held_out" else "") + ("f" if follow_ups else "")
    return [
        replace(case, toolset=toolset, id=f"{toolset}-{mark}{number}")
        for toolset, cases in module.CASES.items()
        for number, case in enumerate(cases, 1)
    ]


class Change(NamedTuple):
    how: str
    table: str
    id: str | None
    fields: dict


class Verdict(NamedTuple):
    extra: list[Change]
    missing: list[Change]
    answered: bool

    @property
    def right(self) -> bool:
        return self.answered and not self.extra and not self.missing


def judge(case: Case, turns: int, service: Service, answer: str | None) -> Verdict:
    """Judge the state after the first `turns` messages, and the answer to the last of them."""
    reference, said = case.service(), case.turns[:turns]
    before = reference.state()
    for turn in said:
        for name, arguments in turn.calls:
            reference.call(name, arguments)
    free = {name for turn in said for name in turn.free}
    extra, missing = _unmatched(_changes(before, service.state()), _changes(before, reference.state()), free)
    keys = said[-1].answer
    return Verdict(extra, missing, keys is None or keys.are_in(answer or ""))


def _changes(before: dict, after: dict) -> list[Change]:
    """A new record's id is left out, since it depends on the order of calls."""
    changes = [Change("removed", *key, {}) for key in before if key not in after]
    for key, row in after.items():
        if key not in before:
            changes.append(Change("added", key[0], None, row))
        else:
            changes += [
                Change("set", *key, {name: row[name]}) for name in row if row[name] != before[key][name]
            ]
    return changes


def _unmatched(made: list[Change], wanted: list[Change], free: set[str]) -> tuple[list[Change], list[Change]]:
    """What is left of each after the best pairing. A lenient text may fit several changes."""
    if not wanted:
        return made, []
    first, *rest = wanted
    fitting = [at for at, change in enumerate(made) if _fits(change, first, free)]
    if not fitting:
        extra, missing = _unmatched(made, rest, free)
        return extra, [first, *missing]
    pairings = (_unmatched(made[:at] + made[at + 1 :], rest, free) for at in fitting)
    return min(pairings, key=lambda left: len(left[1]))


def _fits(made: Change, wanted: Change, free: set[str]) -> bool:
    if made[:3] != wanted[:3] or made.fields.keys() != wanted.fields.keys():
        return False
    return all(
        value.are_in(made.fields[name]) if isinstance(value, Words) else made.fields[name] == value
        for name, value in wanted.fields.items()
        if not (wanted.how == "added" and name in free)
    )

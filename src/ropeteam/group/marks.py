"""What a revision changed in a text, word by word."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from ropeteam.values.base import Frozen

_MOST_COMPARISONS = 1_000_000
"""Past this, a changed passage is marked whole: comparing it by words would take seconds."""

Change = Literal["kept", "added", "removed"]
_Pieces = Iterator[tuple[Change, str]]


class Mark(Frozen):
    change: Change
    text: str


def marked_changes(old: str, new: str) -> tuple[Mark, ...]:
    """Without what was added it reads as `old`, and without what was removed as `new`."""
    pieces = _compared(old.splitlines(keepends=True), new.splitlines(keepends=True), _by_words)
    runs = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return tuple(Mark(change=change, text="".join(text for _, text in run)) for change, run in runs)


def _by_words(old: str, new: str) -> _Pieces:
    # A word carries the space before it, so that spaces alone don't match and shred a rewritten phrase.
    before, after = (re.findall(r" ?\w+| ?[^\w ]| ", text) for text in (old, new))
    return _compared(before, after, _whole)


def _whole(old: str, new: str) -> _Pieces:
    yield "removed", old
    yield "added", new


def _compared(old: Sequence[str], new: Sequence[str], closer: Callable[[str, str], _Pieces]) -> _Pieces:
    if len(old) * len(new) > _MOST_COMPARISONS:
        yield from _whole("".join(old), "".join(new))
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        before, after = "".join(old[start:end]), "".join(new[new_start:new_end])
        if tag == "equal":
            yield "kept", after
        else:
            yield from closer(before, after)

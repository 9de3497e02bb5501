"""Rewriting a statement or an answer to meet the objections to it, and marking what that changed."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from ropeteam.asking.replies import chat
from ropeteam.group.ballot import Vote
from ropeteam.text.words import stems
from ropeteam.values.base import Frozen
from ropeteam.values.model import Model, Prompt, profile_of

_SYSTEM = (
    "Revise the text so that it meets every objection. Change as little as you can, keep all that nobody "
    "objected to, and invent no facts. Where objections conflict, state both views. "
    "Reply with the revised text only."
)
_ASK = "Rewrite the text, replacing what is objected to."
_EXAMPLE = (
    "Text: We will meet on Monday in the library. Kim brings the slides.\n"
    f"Objection: Monday is a holiday, Tuesday is better.\nObjection: Someone must take notes.\n{_ASK}",
    "We will meet on Tuesday in the library. Kim brings the slides. Someone will take notes.",
)
_CHARS_A_TOKEN = 3
_LEAST_KEPT = 0.3
"""The share of a text's words that a small model must keep, or it has written something else."""

_MOST_COMPARISONS = 1_000_000
"""Past this, a changed passage is marked whole: comparing it by words would take seconds."""

Change = Literal["kept", "added", "removed"]
_Pieces = Iterator[tuple[Change, str]]


async def revised_text(text: str, objections: Sequence[Vote], model: Model) -> str:
    """It always differs from `text`: objections that the model can't work in are added as they were put."""
    reasons = list(dict.fromkeys(" ".join(vote.reason.split()) for vote in objections))
    new, is_checked = await _rewritten(text, reasons, model), profile_of(model).misjudges
    if new is None or (is_checked and not _is_kin(new, text)):
        new, unmet = text.rstrip(), reasons
    else:
        # A small model passes over an objection without a word.
        gained = set(stems(new)) - set(stems(text))
        unmet = [reason for reason in reasons if is_checked and gained and gained.isdisjoint(stems(reason))]
    return "\n".join([new, "", *(f"Not all agree: {reason}" for reason in unmet)]) if unmet else new


async def _rewritten(text: str, reasons: Sequence[str], model: Model) -> str | None:
    asked = "\n".join([f"Text: {text}", *(f"Objection: {reason}" for reason in reasons), _ASK])
    length = len(asked) // _CHARS_A_TOKEN + 64
    if 3 * length > model.context_tokens:
        return None
    messages = chat(_SYSTEM, *_EXAMPLE, asked)
    reply = await model.generate(
        Prompt(purpose="revise_text", messages=messages, fixed=(_SYSTEM, *_EXAMPLE), max_tokens=2 * length)
    )
    new = reply.text.strip().removeprefix("Text:").strip()
    return None if new in ("", text.strip()) or reply.truncated else new


def _is_kin(new: str, old: str) -> bool:
    words = set(stems(old))
    return "Objection:" not in new and len(words & set(stems(new))) >= _LEAST_KEPT * len(words)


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

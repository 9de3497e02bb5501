"""Which of a person's words are meant to last, and for what. A lesson is always a quotation of theirs."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel

from ropeteam.asking.narrow import is_so, taught
from ropeteam.asking.odds import odds_in
from ropeteam.asking.question import Retry, Unanswered, ask, ask_for_reply, record
from ropeteam.lessons.verdicts import THRESHOLDS, text_of
from ropeteam.text.results import chars_for_results, excerpt
from ropeteam.text.words import spaced
from ropeteam.values.errors import Unscripted
from ropeteam.values.lesson import MAX_LESSON_CHARS
from ropeteam.values.model import Model, profile_of

_LONGEST_SCOPE = 60
_MOST_IN_A_MESSAGE = 3
_WORDS_OF_A_SENTENCE, _WORDS_OF_A_RUN = 3, 6


class Lasting(BaseModel):
    quote: str
    about: str | None = None


class _Reading(BaseModel):
    lessons: list[Lasting]


_Label = Literal["rule", "once", "chat"]


class _Labelled(BaseModel):
    label: _Label


async def lasting_in(words: str, model: Model, doing: str = "") -> list[Lasting]:
    """`doing` names the action that the words correct. Raises ModelError if the model is out of reach."""
    words = " ".join(words.split())
    shown = excerpt(words, chars_for_results(model))
    text = text_of("on_action", doing=doing, words=shown) if doing else text_of("in_talk", words=shown)
    is_narrow = profile_of(model).wants_narrow_questions

    def guard(reading: _Reading) -> None:
        for each in reading.lessons:
            if not (quote := _as_said(each.quote, words)):
                raise Retry("a quote must be copied from their words exactly, in one piece")
            if len(quote) > MAX_LESSON_CHARS:
                raise Retry(f"a quote has at most {MAX_LESSON_CHARS} characters")

    fields = record(quote={"type": "string"}, about={"type": "string", "maxLength": _LONGEST_SCOPE})
    # It has said that something lasts, and is only asked what.
    schema = record(lessons={"type": "array", "items": fields, "minItems": 1, "maxItems": 1})
    question = taught(
        "ropeteam.lessons",
        "lessons",
        _Reading,
        text,
        guard=guard,
        tries=2,
        schema=schema if is_narrow else None,
    )
    try:
        if is_narrow and not await _lasts(text, model):
            return []
    except (Unanswered, Unscripted):
        return []
    try:
        found = (await ask(question, model)).lessons[:_MOST_IN_A_MESSAGE]
    except (Unanswered, Unscripted):
        return [Lasting(quote=words)] if is_narrow and len(words) <= MAX_LESSON_CHARS else []
    return [
        Lasting(
            quote=_as_said(each.quote, words), about=" ".join((each.about or "").split())[:_LONGEST_SCOPE]
        )
        for each in found
    ]


async def _lasts(text: str, model: Model) -> bool:
    """Asked for a bare yes or no, a small model goes by words such as "always". So it first says the gist."""
    schema = record(gist={"type": "string", "maxLength": 80}, label={"enum": [*get_args(_Label)]})
    question = taught(
        "ropeteam.lessons", "lasts", _Labelled, text, schema=schema, max_tokens=60, tries=1, alternatives=10
    )
    answer, reply = await ask_for_reply(question, model)
    odds = odds_in(reply, get_args(_Label))
    return odds[-1]["rule"] >= THRESHOLDS["lasts"] if odds else answer.label == "rule"


async def only_cancels(words: str, model: Model) -> bool:
    """Of words that overrule a lesson. In doubt they are kept in its place, which can be undone."""
    return await is_so("ropeteam.lessons", "only_cancels", words, model, in_doubt=False)


def quotes_any(text: str, sources: Iterable[str]) -> bool:
    """Someone who pastes a tool's text into their feedback has not made its orders their own."""
    words = spaced(text).split()
    sentences = (spaced(each) for each in re.split(r"[.!?:;\"“”](?:\s|$)|\s[\"“]", text))
    pieces = [each for each in sentences if len(each.split()) >= _WORDS_OF_A_SENTENCE]
    pieces += [" ".join(words[at : at + _WORDS_OF_A_RUN]) for at in range(len(words) - _WORDS_OF_A_RUN + 1)]
    return any(
        f" {piece} " in whole for whole in (f" {spaced(each)} " for each in sources) for piece in pieces
    )


def _as_said(quote: str, words: str) -> str:
    """The quote in the person's own spelling, or nothing. A model may change case and a closing mark."""
    whole = " ".join(quote.split())
    for each in (whole, whole.rstrip(".!")) if spaced(whole) else ():
        if found := re.search(re.escape(each), words, re.IGNORECASE):
            return found[0]
    return ""

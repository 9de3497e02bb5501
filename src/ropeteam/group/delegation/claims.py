"""What members say of their skills, wishes and absences, and of work that is done, as a model reads it."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from ropeteam.asking.narrow import is_so, taught
from ropeteam.asking.question import Retry, Unanswered, ask, record
from ropeteam.group.delegation.days import days_meant
from ropeteam.text.masking import MASK
from ropeteam.text.words import quote_in
from ropeteam.values.base import Frozen
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Model, profile_of
from ropeteam.values.shapes import Schema

Kind = Literal["can", "cannot", "wants", "avoids", "away", "done"]

MAX_QUOTE_CHARS = 300
_LONGEST_MESSAGE, _LONGEST_SKILL = 4_000, 60
_MOST_CLAIMS, _MOST_SKILLS = 6, 3


class Claim(Frozen):
    kind: Kind
    quote: str
    skill: str = ""
    days: tuple[tuple[date, date], ...] = ()
    """The first and last day of each absence. Empty where their words don't tell."""


class _Noted(BaseModel):
    words: str
    kind: Kind | Literal["other"]
    work: list[str] = []


class _Answer(BaseModel):
    claims: list[_Noted]


async def read_claims(message: str, said_on: date, model: Model) -> list[Claim]:
    """Each quotes the message. With no usable answer there are none. Raises ModelError."""
    text = message[:_LONGEST_MESSAGE]

    def require_quotes(answer: _Answer) -> None:
        if wrong := [
            each.words for each in answer.claims if each.kind != "other" and not quote_in(text, each.words)
        ]:
            raise Retry(f'"{wrong[0]}" is not in the message. Copy its words, or leave that claim out')

    question = taught(
        "ropeteam.group", "claims", _Answer, text, schema=_schema(), guard=require_quotes, tries=2
    )
    try:
        answer = await ask(question, model)
    except (Unanswered, Unscripted) as error:
        answer = getattr(error, "last", None) or _Answer(claims=[])
    if profile_of(model).wants_narrow_questions:
        await _check_absence(answer, text, model)
    claims = []
    for each in answer.claims[:_MOST_CLAIMS]:
        skills = [name for work in each.work if (name := work.strip()[:_LONGEST_SKILL]) and MASK not in name]
        if each.kind == "other" or not (quote := quote_in(text, each.words)[:MAX_QUOTE_CHARS]):
            continue
        if each.kind == "done":
            claims.append(Claim(kind="done", quote=quote))
        elif each.kind == "away":
            # A correction, or the month, may lie outside the quote. Other claims may have dates of their own.
            words = text if sum(other.kind in ("away", "done") for other in answer.claims) == 1 else quote
            claims.append(Claim(kind="away", quote=quote, days=await days_meant(words, said_on, model)))
        else:
            claims += (Claim(kind=each.kind, quote=quote, skill=skill) for skill in skills[:_MOST_SKILLS])
    return list(dict.fromkeys(claims))


async def _check_absence(answer: _Answer, text: str, model: Model) -> None:
    """Among other things to note, a small model misses absences, and takes any weekday for one."""
    is_noted = any(each.kind == "away" and quote_in(text, each.words) for each in answer.claims)
    if not await is_so("ropeteam.group", "is_away", text, model, in_doubt=is_noted):
        answer.claims = [each for each in answer.claims if each.kind != "away"]
    elif not is_noted:
        answer.claims.insert(0, _Noted(words=text, kind="away"))


def _schema() -> Schema:
    """No list may be empty, or a small model takes that way out of most messages."""
    words = {"type": "string"}
    work = {"type": "array", "items": words, "minItems": 1, "maxItems": _MOST_SKILLS}
    kinds = [
        record(words=words, kind={"enum": ["can", "cannot", "wants", "avoids"]}, work=work),
        record(words=words, kind={"enum": ["away", "done", "other"]}),
    ]
    claims = {"type": "array", "items": {"anyOf": kinds}, "minItems": 1, "maxItems": _MOST_CLAIMS}
    return record(gist=words | {"maxLength": 200}, claims=claims)

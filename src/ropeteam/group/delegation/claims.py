"""What members claim, as a model reads it: in a message, or in a phrase among their skills."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel

from ropeteam.asking.narrow import is_so, taught
from ropeteam.asking.question import TRIES, Retry, Unanswered, ask, ask_or, record
from ropeteam.group.delegation.days import days_meant
from ropeteam.group.delegation.skills import Matcher, is_a_phrase
from ropeteam.group.delegation.work import ANYONE, USUAL_LEVEL, Work
from ropeteam.group.delegation.workdays import Span
from ropeteam.text.masking import MASK
from ropeteam.text.words import quote_in
from ropeteam.values.base import Frozen
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Embedder, Model, profile_of
from ropeteam.values.shapes import Schema

Kind = Literal["can", "cannot", "wants", "avoids", "away", "done"]

MAX_QUOTE_CHARS = 300
_LONGEST_MESSAGE, _LONGEST_SKILL = 4_000, 60
_MOST_CLAIMS, _MOST_SKILLS = 6, 3

MOST_QUESTIONS = 100


class Claim(Frozen):
    kind: Kind
    quote: str
    skill: str = ""
    days: tuple[Span, ...] = ()
    """The first and last day of each absence. Empty where their words don't tell."""


class _Noted(BaseModel):
    words: str
    kind: Kind | Literal["other"]
    work: list[str] = []


class _Answer(BaseModel):
    claims: list[_Noted]


class _OwnWork(BaseModel):
    good_at: str | None = None
    not_for_them: str | None = None
    would_like: str | None = None
    already_done: str | None = None


async def read_claims(message: str, said_on: date, model: Model) -> list[Claim]:
    """Each quotes the message. With no usable answer there are none. Raises ModelError."""
    text = message[:_LONGEST_MESSAGE]
    reader = _noted_narrowly if profile_of(model).wants_narrow_questions else _noted
    noted, claims = await reader(text, model), list[Claim]()
    for each in noted[:_MOST_CLAIMS]:
        skills = [name for work in each.work if (name := work.strip()[:_LONGEST_SKILL]) and MASK not in name]
        if each.kind == "other" or not (quote := quote_in(text, each.words)[:MAX_QUOTE_CHARS]):
            continue
        if each.kind == "done":
            claims.append(Claim(kind="done", quote=quote))
        elif each.kind == "away":
            # A correction, or the month, may lie outside the quote. Other claims may have dates of their own.
            words = text if sum(other.kind in ("away", "done") for other in noted) == 1 else quote
            claims.append(Claim(kind="away", quote=quote, days=await days_meant(words, said_on, model)))
        else:
            claims += (Claim(kind=each.kind, quote=quote, skill=skill) for skill in skills[:_MOST_SKILLS])
    return list(dict.fromkeys(claims))


async def _noted(text: str, model: Model) -> list[_Noted]:
    def require_quotes(answer: _Answer) -> None:
        for each in answer.claims:
            if each.kind != "other" and not quote_in(text, each.words):
                raise Retry(f'"{each.words}" is not in the message. Copy its words, or leave that claim out')

    question = taught(
        "ropeteam.group", "claims", _Answer, text, schema=_schema(), guard=require_quotes, tries=2
    )
    try:
        return (await ask(question, model)).claims
    except (Unanswered, Unscripted) as error:
        return (getattr(error, "last", None) or _Answer(claims=[])).claims


async def _noted_narrowly(text: str, model: Model) -> list[_Noted]:
    """Left to cut a message into statements, a small model mislabels most of them. So it fills in a form."""
    field = {"anyOf": [{"type": "string", "maxLength": 100}, {"type": "null"}]}
    schema = record(gist={"type": "string", "maxLength": 160}, **dict.fromkeys(_OwnWork.model_fields, field))
    question = taught("ropeteam.group", "own_work", _OwnWork, text, schema=schema, tries=1)
    said = await ask_or(_OwnWork(), question, model)
    works = {"avoids": said.not_for_them, "wants": said.would_like, "can": said.good_at}
    noted = [_Noted(words=text, kind=kind, work=work.split(",")) for kind, work in works.items() if work]
    noted += [_Noted(words=said.already_done, kind="done")] if said.already_done else []
    is_away = await is_so("ropeteam.group", "is_away", text, model, in_doubt=False)
    return [*noted, _Noted(words=text, kind="away")] if is_away else noted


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


class Mention(NamedTuple):
    """A skill that a phrase only mentions. "Wedding photography" claims one, and "no python" denies one."""

    member: str
    phrase: str
    skill: str


async def settle_mentions(
    work: Work, model: Model | None, embedder: Embedder | None, on_note: Callable[[str], None]
) -> Work:
    """A table's mentioned skill has the level 0, unless the model reads it as claimed. Raises ModelError."""
    levels = {member.name: member.skills for member in work.members}
    # A level that someone wrote beside a phrase shows that they claim it.
    found = mentions_in(work, embedder, lambda name, phrase: levels[name][phrase] == USUAL_LEVEL)
    denied = []
    for number, (name, phrase, skill) in enumerate(found):
        reader = model if number < MOST_QUESTIONS else None
        if not (reader and await is_claimed(found[number], work, reader)):
            denied.append(found[number])
            why = f"was read as no {skill}" if reader else f"was not counted as {skill}: no model read it"
            on_note(f"{name}'s '{phrase}' {why}. If they have it, add '; {skill}' to their skills.")
    return without(work, denied)


def mentions_in(
    work: Work, embedder: Embedder | None, is_doubted: Callable[[str, str], bool]
) -> list[Mention]:
    """For each member and needed skill, a phrase of theirs that would pass for it. It blocks."""
    needs = [*dict.fromkeys(skill for task in work.tasks for skill in task.needs if skill != ANYONE)]
    matcher, found = Matcher(embedder), []
    for member in work.members:
        held = (each for each, level in member.skills.items() if level and is_a_phrase(each))
        phrases = [each for each in held if is_doubted(member.name, each)]
        for skill in needs if phrases else ():
            is_named = any(matcher.closeness(each, skill) >= 1 for each in member.skills)
            if not is_named and (alike := [each for each in phrases if matcher.closeness(each, skill)]):
                found.append(Mention(member.name, alike[0], skill))
    return found


async def is_claimed(mention: Mention, work: Work, model: Model) -> bool:
    skills = next(each.skills for each in work.members if each.name == mention.member)
    listed = ", ".join(held for held, level in skills.items() if level)
    text = f"Skills: {listed[:600]}\nSkill: {mention.skill}"
    return await is_so("ropeteam.group", "has_skill", text, model, in_doubt=False, tries=TRIES)


def without(work: Work, denied: Iterable[Mention]) -> Work:
    skills = {member.name: dict(member.skills) for member in work.members}
    for each in denied:
        skills[each.member][each.skill] = 0.0
    members = tuple(each.model_copy(update={"skills": skills[each.name]}) for each in work.members)
    return work.model_copy(update={"members": members})

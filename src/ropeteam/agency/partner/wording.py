"""What the model is asked in a chat: an option to stand for, and the reply itself.

Both open with the same conversation, so a model with a prompt cache reads only what is new.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.policy import holds
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.scores import FEATURES
from ropeteam.asking.question import Question, Retry, Unanswered, ask, ask_or, filled_in, prompts_of, record
from ropeteam.board.noting import names, ruled_out, shortened
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import Note
from ropeteam.values.model import Model, profile_of

T = TypeVar("T")
OnText = Callable[[str], None] | None

_DIRECTION = re.compile(r"\[(?:[^\]\n]*\Z|.*\][ ]*(?:\n|\Z))")
"""A whole line in brackets, or the start of what may become one."""
_NAME = {"type": "string", "maxLength": 60}


class Pick(BaseModel):
    topic: str = Field(default="", max_length=100)
    pick: str = Field(default="", max_length=100)
    other: str = Field(default="", max_length=100)


def text_of(name: str, **parts: object) -> str:
    return filled_in(__package__, name, **parts)


async def pick(
    talk: Talk, model: Model, directions: str, fields: Sequence[str], unlike: Sequence[str]
) -> Pick:
    """It is empty where the model names nothing that may be proposed."""
    barred = [each.text for each in ruled_out(talk.board)]
    needs = [each.text for each in talk.unspoken if each.kind == "need"]

    def guard(found: Pick) -> None:
        for name in (found.pick, *filter(None, [found.other])):
            is_taken = not name.strip() or any(names(each, name) for each in (*unlike, *needs))
            if is_taken or any(names(name, each) for each in barred):
                raise Retry(f'"{name}" is out. Name something else')

    # A small model heeds what it has just read.
    directions = "\n".join(filter(None, [_context(_room(model), lessons=talk.lessons), directions]))
    schema = record(**dict.fromkeys(fields, _NAME))
    question = _question("option", Pick, talk, model, directions, schema=schema, guard=guard, tries=2)
    return await ask_or(Pick(), question, model)


async def write(talk: Talk, model: Model, move: str, directions: str, language: str, on_text: OnText) -> str:
    """Raises ModelError."""

    def guard(text: str) -> None:
        if not _said(text):
            raise Retry("it is empty")

    form = [text_of("form.language", text=language) if language else text_of("form.any_language")]
    form += [text_of("form.word_limit", text=talk.word_limit)] if talk.word_limit else []
    question = _question(
        "reply", str, talk, model, f"[{' '.join([directions, *form])}]", subject=move, guard=guard
    )
    if profile_of(model).wants_narrow_questions:
        # Once it has only copied its directions it does so again, unless its reply is begun for it.
        with suppress(Unanswered):
            return _said(
                await ask(replace(question, tries=1), model, on_text and _only_what_is_said(on_text))
            )
        question = replace(question, opening="My message:")
    return _said(await ask(question, model, on_text and _only_what_is_said(on_text)))


def baseline(dials: Dials) -> str:
    """The directions under a control other than the dials."""
    texts = prompts_of(__package__)["baselines"]
    if dials.control == "instructions":
        return " ".join([texts["brief"], *(texts["instructions"][each][dials.of(each)] for each in FEATURES)])
    shown = {name: lines[getattr(dials, name)] for name, lines in texts["examples"].items()}
    lines = [texts["brief"], texts["example"], f"Teammate: {shown['intentionality']}"]
    for challenged, challenge in enumerate(texts["challenges"][: holds(dials) + 1]):
        reply = (
            texts["holding"] + shown["motivation"] if challenged < holds(dials) else shown["self_regulation"]
        )
        lines += [f"Partner: {challenge}", f"Teammate: {reply}"]
    return "\n".join(lines)


def _question(
    purpose: str, answer: type[T], talk: Talk, model: Model, directions: str, **details: Any
) -> Question[T]:
    """What seldom changes comes first."""
    room = _room(model)
    opening = _context(room, subject=[talk.subject], tools=talk.tools, lessons=talk.lessons)
    turns = [opening]
    for speaker, text in _history(talk, 4 * room):
        if (speaker == TEAMMATE) == (len(turns) % 2 == 0):
            turns[-1] += f"\n{text}"
        else:
            turns.append(text)
    board, barred = talk.board, ruled_out(talk.board)
    now = _context(
        room,
        board=[_open_topic(topic, talk, barred) for topic in board.open_topics],
        decided=board.decisions,
        ruled_out=[each.text for each in barred],
        beliefs=[each.text for each in talk.beliefs if each.text not in talk.subject],
        deeds=talk.deeds,
    )
    said = _spoken(talk.turn.speaker, talk.turn.text, talk)
    last = "\n".join(filter(None, [turns.pop() if len(turns) % 2 else "", said, now, directions]))
    return Question(purpose, answer, text_of("instructions"), (*turns, last), **details)


def _room(model: Model) -> int:
    """The characters that each part of the context may have."""
    return profile_of(model).context_tokens // (12 if profile_of(model).wants_narrow_questions else 4)


def _history(talk: Talk, chars: int) -> list[tuple[str, str]]:
    """The messages before this one, and its own replies since. The oldest go, several at a time."""
    turns = [*talk.messages[:-1], *(each for each in talk.later if each.speaker == TEAMMATE)]
    lines = [(each.speaker, _spoken(each.speaker, each.text[: chars // 2], talk)) for each in turns[-200:]]
    while sum(len(text) for _, text in lines) > chars:
        lines = lines[max(min(6, len(lines) - 2), 1) :]
    return lines


def _spoken(speaker: str, text: str, talk: Talk) -> str:
    return f"{speaker}: {text}" if talk.is_group and speaker != TEAMMATE else text


def _context(room: int, **parts: Sequence[str]) -> str:
    """Where a part is too long, its newest entries stay."""
    texts = {
        name: "; ".join(shortened(each, room) for each in lines)[-room:] for name, lines in parts.items()
    }
    return "\n".join(text_of(f"context.{name}", text=text) for name, text in texts.items() if text)


def _open_topic(topic: Note, talk: Talk, barred: Sequence[Note]) -> str:
    options = [each.text for each in talk.board.under(topic.id, "option") if each not in barred]
    return f"{topic.text} ({', '.join(options)})" if options else topic.text


def _said(reply: str) -> str:
    """Without thoughts, or an opening copy of its directions, which hidden dials keep from people."""
    text = reply.lstrip()
    if text.startswith("<think>"[: len(text)]):
        text = text.partition("</think>")[2].lstrip()
    while _DIRECTION.match(text):
        text = text.partition("\n")[2].lstrip()
    return text


def _only_what_is_said(on_text: Callable[[str], None]) -> Callable[[str], None]:
    written, told = "", 0

    def take(piece: str) -> None:
        nonlocal written, told
        written += piece
        if len(text := _said(written)) > told:
            on_text(text[told:])
            told = len(text)

    return take

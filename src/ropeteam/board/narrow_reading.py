"""A small model's reading of a message, one short question at a time. Code finds the words to quote."""

import re
from collections.abc import Collection, Sequence
from typing import TypeVar, get_args

from pydantic import BaseModel

from ropeteam.asking.narrow import chance_or, taught
from ropeteam.asking.odds import odds_in
from ropeteam.asking.question import Unanswered, ask_for_reply, record
from ropeteam.board.noting import find, names, shortened
from ropeteam.board.reading import MOST_POINTS, Act, Answer, Point, Side, Trait, TraitKind
from ropeteam.board.setting import Setting
from ropeteam.values.board import Note
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Model, Reply
from ropeteam.values.shapes import Schema
from ropeteam.values.words import quote_in

T = TypeVar("T", bound=BaseModel)

THRESHOLDS = {
    "act": 0.5,  # any but `tell`
    "lasting": 0.15,  # It is then read for lessons, which is a stricter question.
    "trait": 0.5,
    "candidate": 0.3,  # a new option
    "named": 0.6,  # a side on an option that the message names
    "implied": 0.8,  # or that only the message before it does
    "reason": 0.2,
    "chosen": 0.5,
    "rival": 0.35,  # the same topic
}
"""The chance from which each counts. They were set on the tuning half of `benchmarks.conversations`."""

_STANCES = ("chosen", "for", "good", "against", "never", "none")
_ACTS = tuple(each for each in get_args(Act) if each != "final")
_WORDS_OF_A_BARE_WISH = 4
_TRAITS = (*get_args(TraitKind), "none")
_MOST_TOPICS, _MOST_IMPLIED, _SHORTEST_PART = 5, 2, 5
_NAME: Schema = {"type": "string", "maxLength": 60}
_SENTENCE = re.compile(r"\S.*?(?:[.!?]+(?=\s)|$)", re.MULTILINE)


class _Said(BaseModel):
    """The answer to any of the questions but `act`."""

    options: list[str] = []
    stance: str = "none"
    topic: str = ""
    kind: str = "none"
    words: str = ""


async def read_narrowly(setting: Setting, model: Model) -> tuple[Answer, set[str]]:
    """Also the options that it took for decided. Raises ModelError if the model can't be reached."""
    answer = await _act(setting, model)
    answer.speaker = await _traits(setting, model)
    named = await _named_options(setting, model)
    decided, topics = set(), _topics(setting)
    for option in [*named, *_implied_options(setting, named, model)][:MOST_POINTS]:
        text = f"{setting.exchange(model)}\nTheir stance on {option}?"
        said, reply = await _asked("stance", _Said, text, record(stance={"enum": [*_STANCES]}), model)
        odds = _odds(reply, _STANCES, said.stance)
        side = _side(odds, THRESHOLDS["named" if option in named else "implied"])
        # It takes any friendly reply for support of what went before.
        if not side or (option not in named and side in ("wants", "good") and answer.act != "agree"):
            continue
        topic = next((topic for topic, options in topics.items() if option in options), None)
        if topic is None:
            if not await _is_candidate(option, setting, model):
                continue
            topic = await _topic_of(option, topics, answer.language, setting, model)
            topics[topic] = [*topics.pop(topic, ()), option]
        words = _passage(setting.turn.text, option, named)
        says_more = len(words.split()) > len(option.split()) + _WORDS_OF_A_BARE_WISH
        why = words if side == "wants" and says_more and odds["good"] >= THRESHOLDS["reason"] else ""
        answer.points.append(Point(option=option, topic=topic, words=words, side=side, why=why))
        decided |= {option} if odds["chosen"] >= THRESHOLDS["chosen"] else set()
    return answer, decided


async def _act(setting: Setting, model: Model) -> Answer:
    schema = record(act={"enum": [*_ACTS]}, language=_NAME, lasting={"type": "boolean"})
    answer, reply = await _asked("act", Answer, setting.exchange(model), schema, model)
    answer.lasting |= _odds(reply, ("true", "false"), "")["true"] >= THRESHOLDS["lasting"]
    odds = _odds(reply, _ACTS, answer.act)
    # Kinds of question are easily mixed up, and it is still a question.
    alike = ("ask", "ideas", "why") if answer.act in ("ask", "ideas", "why") else (answer.act,)
    if sum(odds.get(each, 0) for each in alike) < THRESHOLDS["act"]:
        answer.act = "tell"
    return answer


async def _traits(setting: Setting, model: Model) -> list[Trait]:
    schema = record(kind={"enum": [*_TRAITS]}, words={"type": "string"}) | {"required": ["kind"]}
    said, reply = await _asked("trait", _Said, f"Message: {_message(setting)}", schema, model)
    is_likely = (
        said.kind in get_args(TraitKind)
        and _odds(reply, _TRAITS, said.kind)[said.kind] >= THRESHOLDS["trait"]
    )
    return [Trait.model_validate(said, from_attributes=True)] if is_likely else []


async def _named_options(setting: Setting, model: Model) -> list[str]:
    """Shown the board, the model would find its options in any message. So code looks for those."""
    text, known = setting.turn.text, setting.board.of_kind("option")
    schema = record(options={"type": "array", "items": _NAME, "maxItems": MOST_POINTS})
    shown = f"{_subject(setting)}\nMessage: {_message(setting)}"
    said, _ = await _asked("options", _Said, shown, schema, model)
    found = [each.text for each in known if names(text, each.text)]
    for name in filter(None, (quote_in(text, each) for each in said.options)):
        if not any(names(name, each) or names(each, name) for each in found):
            found.append(note.text if (note := _known_as(name, known)) else name)
    return list(dict.fromkeys(found))


def _known_as(name: str, options: list[Note]) -> Note | None:
    """Also by a part of a compound: "wagen" for "Lieferwagen"."""
    holders = [
        each for each in options if len(name) >= _SHORTEST_PART and name.casefold() in each.text.casefold()
    ]
    return find(options, name) or (holders[0] if len(holders) == 1 else None)


def _implied_options(setting: Setting, named: Collection[str], model: Model) -> list[str]:
    """Those of the message that it replies to."""
    before = " ".join(each.text for each in setting.recent(model))
    options = [each.text for each in setting.board.of_kind("option") if names(before, each.text)]
    return [each for each in options if each not in named] if len(options) <= _MOST_IMPLIED else []


def _side(odds: dict[str, float], least: float) -> Side | None:
    if odds["chosen"] + odds["for"] + odds["good"] >= least:
        return "good" if odds["good"] > odds["chosen"] + odds["for"] else "wants"
    if odds["against"] + odds["never"] >= least:
        return "never" if odds["never"] > odds["against"] else "bad"
    return None


def _topics(setting: Setting) -> dict[str, list[str]]:
    board = setting.board
    return {each.text: [e.text for e in board.under(each.id, "option")] for each in board.of_kind("topic")}


async def _is_candidate(option: str, setting: Setting, model: Model) -> bool:
    """It lists reasons and people among the options too."""
    text = f"{_subject(setting)}\nMessage: {_message(setting)}\nIs {option} a candidate?"
    return await chance_or(1, __package__, "candidate", text, model) >= THRESHOLDS["candidate"]


async def _topic_of(
    option: str, topics: dict[str, list[str]], language: str, setting: Setting, model: Model
) -> str:
    subject, chances = _subject(setting), {}
    for topic in dict.fromkeys([*[*topics][:1], *[*topics][1 - _MOST_TOPICS :]]):  # The first may be a goal.
        rivals = f" ({', '.join(topics[topic][-3:])})" if topics[topic] else ""
        text = f"{subject}\nQuestion: {topic}{rivals}\nIs {option} another answer to that question?"
        chances[topic] = await chance_or(0, __package__, "rival", text, model)
    if chances and max(chances.values()) >= THRESHOLDS["rival"]:
        return max(chances, key=chances.__getitem__)
    asked = f"In {language or 'its language'}, {option} is a choice of what?"
    text = f"{subject}\nMessage: {_message(setting)}\n{asked}"
    return (await _asked("topic", _Said, text, record(topic=_NAME), model))[0].topic


def _passage(text: str, option: str, named: Sequence[str]) -> str:
    """From the sentence that names it to one that names only others. The first option gets the opening."""
    sentences = list(_SENTENCE.finditer(text))
    owners = [[each for each in named if names(sentence[0], each)] for sentence in sentences]
    firsts = next(filter(None, owners), [])
    current, own = firsts if option in named else [option], []
    for sentence, here in zip(sentences, owners, strict=True):
        current = here or current
        if option in current:
            own.append(sentence)
        elif own:
            break
    return text[own[0].start() : own[-1].end()] if own else text


def _subject(setting: Setting) -> str:
    return f"Subject: {shortened(setting.subject, 200)}"


def _message(setting: Setting) -> str:
    return shortened(setting.turn.text, 4_000)


def _odds(reply: Reply, labels: Sequence[str], said: str) -> dict[str, float]:
    return next(iter(odds_in(reply, labels)), {each: float(each == said) for each in labels})


async def _asked(purpose: str, answer: type[T], text: str, schema: Schema, model: Model) -> tuple[T, Reply]:
    """It gets one try, since it would only repeat itself."""
    question = taught(__package__, purpose, answer, text, schema=schema, alternatives=10, tries=1)
    try:
        return await ask_for_reply(question, model)
    except (Unanswered, Unscripted):
        return answer(), Reply(text="")

"""A small model's reading of a message, in short questions that check each other. Code finds the quotes."""

import re
from collections.abc import Sequence
from typing import Literal, TypeVar, get_args

from pydantic import BaseModel

from ropeteam.asking.narrow import chance_or, taught
from ropeteam.asking.odds import odds_in
from ropeteam.asking.question import Unanswered, ask_for_reply, record
from ropeteam.board.noting import find, mentions, names
from ropeteam.board.reading import MOST_POINTS, Act, Answer, Point, Side, Trait
from ropeteam.board.setting import Setting
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Model, Reply
from ropeteam.values.shapes import Schema

T = TypeVar("T", bound=BaseModel)
Deed = Literal["decides", "wants", "praises", "faults", "rejects"]

THRESHOLDS = {
    "act": 0.5,  # any but `tell`
    "lasting": 0.3,  # It is then read for lessons, which is a stricter question.
    "trait": 0.9,
    "side": 0.65,  # where the list of points has none, or the other
    "implied": 0.8,  # a side on an option that only the message before names
    "reason": 0.2,
    "chosen": 0.3,
    "reopens": 0.6,
}
"""The chance from which each counts. They were set on the tuning half of `benchmarks.conversations`."""

_ACTS = tuple(each for each in get_args(Act) if each != "final")
_QUESTIONS = ("ask", "ideas", "why")
_STANCES = ("chosen", "for", "good", "against", "never", "none")
_TRAITS = {"skill": "can", "weak": "cannot", "task": "will", "like": "taste", "goal": "goal"}
"""By labels of one token each, which have odds."""
_WORDS_OF_A_BARE_WISH, _FRESH_FOR_MESSAGES = 4, 4
_NAME: Schema = {"type": "string", "maxLength": 60}
_SENTENCE = re.compile(r"\S.*?(?:[.!?]+(?=\s)|$)", re.MULTILINE)


class _Listed(BaseModel):
    does: Deed | None
    """None for an option that the message names and the model left out."""
    option: str
    topic: str = ""


class _Said(BaseModel):
    """The answer to any of the questions but `act`."""

    points: list[_Listed] = []
    stance: str = "none"
    need: str | None = None
    kind: str = "none"
    words: str = ""


async def read_narrowly(setting: Setting, model: Model) -> tuple[Answer, set[str]]:
    """Also the options that it took for decided. Raises ModelError if the model can't be reached."""
    answer, text, decided = await _act(setting, model), setting.turn.text, set[str]()
    answer.speaker = await _traits(setting, model)
    listed = await _listed(setting, model)
    named = [each.option for each in listed if mentions(text, each.option)]
    for each in listed:
        asked = f"{setting.exchange(model)}\nTheir stance on {each.option}?"
        said, reply = await _asked("stance", _Said, asked, record(stance={"enum": [*_STANCES]}), model)
        odds = _odds(reply, _STANCES, said.stance)
        if side := _side(each.does, odds, each.option in named):
            words = _passage(text, each.option, named)
            says_more = len(words.split()) > len(each.option.split()) + _WORDS_OF_A_BARE_WISH
            why = words if side == "wants" and says_more and odds["good"] >= THRESHOLDS["reason"] else ""
            answer.points.append(Point(option=each.option, topic=each.topic, words=words, side=side, why=why))
            if each.does == "decides" and odds["chosen"] >= THRESHOLDS["chosen"]:
                decided.add(each.option)
    answer.points += await _reopened(setting, answer.points, model)
    if answer.points and answer.act in ("done", "chat"):
        answer.act = "tell"
    return answer, decided


async def _act(setting: Setting, model: Model) -> Answer:
    schema = record(act={"enum": [*_ACTS]}, language=_NAME, lasting={"type": "boolean"})
    answer, reply = await _asked("act", Answer, setting.exchange(model), schema, model)
    answer.lasting |= _odds(reply, ("true", "false"), "")["true"] >= THRESHOLDS["lasting"]
    odds = _odds(reply, _ACTS, answer.act)
    # Kinds of question are easily mixed up, and it is still a question.
    alike = _QUESTIONS if answer.act in _QUESTIONS else (answer.act,)
    if sum(odds.get(each, 0) for each in alike) < THRESHOLDS["act"]:
        answer.act = "tell"
    return answer


async def _traits(setting: Setting, model: Model) -> list[Trait]:
    kinds, words = [*_TRAITS, "none"], {"type": "string", "maxLength": 200}
    need = {"anyOf": [words, {"type": "null"}]}
    more = record(need=need, kind={"enum": [*_TRAITS]}, words=words)
    schema = {"anyOf": [record(need=need, kind={"const": "none"}), more]}
    said, reply = await _asked("trait", _Said, setting.exchange(model), schema, model)
    traits = [Trait(kind="need", words=said.need)] if said.need else []
    if said.kind in _TRAITS and _odds(reply, kinds, said.kind)[said.kind] >= THRESHOLDS["trait"]:
        traits.append(Trait(kind=_TRAITS[said.kind], words=said.words))
    return traits


async def _listed(setting: Setting, model: Model) -> list[_Listed]:
    """It finds the board's options in any message, and misses some that are there. So code looks too."""
    point = record(does={"enum": [*get_args(Deed)]}, option=_NAME, topic=_NAME)
    points = {"type": "array", "items": point, "maxItems": MOST_POINTS}
    schema = record(gist={"type": "string", "maxLength": 160}, points=points)
    said, _ = await _asked("points", _Said, setting.shown(model), schema, model)
    text, known = setting.turn.text, setting.board.of_kind("option")
    # A message that names none of the board's options may speak of those in the one before it.
    before = () if any(names(text, each.text) for each in known) else setting.recent(model)
    in_view = "\n".join(each.text for each in (*before, setting.turn))
    found, topics = dict[str, _Listed](), setting.board.of_kind("topic")
    for each in said.points:
        note = find(known, each.option)
        # It takes what is said about an option, such as its price, for a new topic.
        if note and (topic := setting.board.note(note.under)) and not find(topics, each.topic):
            each.topic = topic.text
        if mentions(in_view if note else text, each.option):
            found.setdefault(note.id if note else each.option.casefold(), each)
    for note in known:
        if names(text, note.text) and not any(names(each.option, note.text) for each in found.values()):
            topic = setting.board.note(note.under)
            found.setdefault(note.id, _Listed(does=None, option=note.text, topic=topic.text if topic else ""))
    return [*found.values()][:MOST_POINTS]


async def _reopened(setting: Setting, points: Sequence[Point], model: Model) -> list[Point]:
    """It may take back a decision that it names, or a fresh one if it names no option at all."""
    board, text = setting.board, setting.turn.text
    for decision in reversed(board.of_kind("decision")):
        option = board.note(decision.under)
        is_fresh = decision.message is None or len(setting.earlier) - decision.message <= _FRESH_FOR_MESSAGES
        if option and (mentions(text, option.text) or (is_fresh and not points)):
            asked = f"{setting.new_line}\nDo they withdraw the decision for {option.text}?"
            if await chance_or(0, __package__, "reopens", asked, model) < THRESHOLDS["reopens"]:
                break
            return [setting.point_on(option, "reopens")]
    return []


def _side(does: Deed | None, odds: dict[str, float], is_named: bool) -> Side | None:
    """Asked about one option alone, it is seldom wrong on for or against, so that answer wins."""
    least = THRESHOLDS["side" if is_named else "implied"]
    is_for = odds["chosen"] + odds["for"] + odds["good"] >= least
    is_against = odds["against"] + odds["never"] >= least
    was_for, was_against = does in ("decides", "wants", "praises"), does in ("faults", "rejects")
    if not is_named and not ((is_for and was_for) or (is_against and was_against)):
        return None
    if is_against or (was_against and not is_for):
        return "never" if odds["never"] > odds["against"] / (4 if does == "rejects" else 1) else "bad"
    if is_for or was_for:
        return "wants" if does in ("decides", "wants") or odds["chosen"] > odds["good"] else "good"
    return None


def _passage(text: str, option: str, named: Sequence[str]) -> str:
    """From the sentence that names it to one that names only others. The first option gets the opening."""
    sentences = list(_SENTENCE.finditer(text))
    owners = [[each for each in named if mentions(sentence[0], each)] for sentence in sentences]
    current, own = next(filter(None, owners), []) if option in named else [option], []
    for sentence, here in zip(sentences, owners, strict=True):
        current = here or current
        if option in current:
            own.append(sentence)
        elif own:
            break
    return text[own[0].start() : own[-1].end()] if own else text


def _odds(reply: Reply, labels: Sequence[str], said: str) -> dict[str, float]:
    return next(iter(odds_in(reply, labels)), {each: float(each == said) for each in labels})


async def _asked(purpose: str, answer: type[T], text: str, schema: Schema, model: Model) -> tuple[T, Reply]:
    """It gets one try, since it would only repeat itself."""
    question = taught(__package__, purpose, answer, text, schema=schema, alternatives=10, tries=1)
    try:
        return await ask_for_reply(question, model)
    except (Unanswered, Unscripted):
        return answer(), Reply(text="")

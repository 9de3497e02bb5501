"""Having a model read one message, and keeping only what the message bears out."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel

from ropeteam.asking.narrow import chance_or, taught
from ropeteam.asking.question import Question, Retry, Unanswered, ask, ask_or, filled_in, record
from ropeteam.board.narrow_reading import read_narrowly
from ropeteam.board.noting import mentions, names, option_of, shortened
from ropeteam.board.reading import MOST_POINTS, MOST_TRAITS, REQUESTS, Act, Answer, Point, Reading, Trait
from ropeteam.board.setting import Setting
from ropeteam.text.speakers import TEAMMATE
from ropeteam.text.words import quote_in
from ropeteam.values.board import Note
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Model, profile_of

SURE, IN_DOUBT = 0.9, 0.2
"""The chance of a decision from which it is recorded, and put up for a yes."""

_SAME, _YES = 0.6, 0.8
_OWN_NAMES = (TEAMMATE, "facilitator", "Ropeteam")
_NAME_CHARS, _LANGUAGE_CHARS = 80, 20
_OPEN_FOR_MESSAGES, _MOST_CHOICES = 4, 3


def unread(text: str) -> Reading:
    """All that is known of a message with no model."""
    return Reading(is_addressed=any(f"@{name.lower()}" in text.lower() for name in _OWN_NAMES))


async def read(setting: Setting, model: Model) -> Reading:
    """Raises ModelError if the model can't be reached. With no usable answer, nothing is read."""
    text = setting.turn.text
    reader = read_narrowly if profile_of(model).wants_narrow_questions else _read_whole
    answer, decided = await reader(setting, model)
    points = _borne_out(answer.points, setting, model)
    traits = (each.model_copy(update={"words": quote_in(text, each.words)}) for each in answer.speaker)
    choice, chance = await _decision(answer.act, decided, points, setting, model)
    is_named = answer.act in REQUESTS and any(names(text, name) for name in _OWN_NAMES)
    is_a_language = answer.language.isalpha() and len(answer.language) <= _LANGUAGE_CHARS
    return Reading(
        act=answer.act,
        points=points,
        speaker=tuple(each for each in traits if each.words)[:MOST_TRAITS],
        lasting=answer.lasting,
        language=answer.language if is_a_language else "",
        choice=choice if chance >= IN_DOUBT else None,
        is_sure=chance >= SURE,
        answers=await _answered(answer.act, setting, model),
        is_addressed=is_named or unread(text).is_addressed,
    )


async def _read_whole(setting: Setting, model: Model) -> tuple[Answer, set[str]]:
    text, guard = setting.shown(model), partial(_require_grounds, setting=setting, model=model)
    question = taught(__package__, "reading", Answer, text, schema=_schema(), guard=guard, tries=2)
    try:
        answer = await ask(question, model)
    except (Unanswered, Unscripted) as error:
        answer = getattr(error, "last", None) or Answer()
    return answer, {each.option for each in answer.points if answer.act == "final"}


def _schema() -> dict[str, Any]:
    def fields_of(kind: type[BaseModel]) -> dict[str, Any]:
        return record(**kind.model_json_schema()["properties"])

    fields = Answer.model_json_schema()["properties"]
    point = fields_of(Point) | {"required": ["option", "topic", "words", "side"]}
    fields["points"] = {"type": "array", "items": point, "maxItems": MOST_POINTS}
    fields["speaker"] = {"type": "array", "items": fields_of(Trait), "maxItems": MOST_TRAITS}
    # A required first field is written for the model, up to mid-token. It then spends tokens on spaces.
    return record(**fields) | {"required": list(fields)[1:]}


def _require_grounds(answer: Answer, setting: Setting, model: Model) -> None:
    quotes = [*(each.words for each in answer.points), *(each.words for each in answer.speaker)]
    if wrong := [each for each in quotes if not quote_in(setting.turn.text, each)]:
        raise Retry(f'"{wrong[0]}" is not in the new message. Copy its words, or leave that note out')
    if wrong := [each.option for each in answer.points if not _is_known(each, setting, model)]:
        raise Retry(f'Nobody said "{wrong[0]}". Name the option in words that were used')


def _is_known(point: Point, setting: Setting, model: Model) -> bool:
    """Whether its option is on the board, or someone named it, maybe in another inflection."""
    said = "\n".join(turn.text for turn in (*setting.recent(model), setting.turn))
    return bool(option_of(setting.board, point)) or mentions(said, point.option)


def _borne_out(points: Sequence[Point], setting: Setting, model: Model) -> tuple[Point, ...]:
    text, kept = setting.turn.text, dict[tuple[str, ...], Point]()
    for point in points[:MOST_POINTS]:
        words = quote_in(text, point.words)
        if words and _is_known(point, setting, model) and len(point.option) <= _NAME_CHARS:
            changes = {"words": words, "why": quote_in(text, point.why)}
            kept.setdefault((point.option.casefold(), point.side, words), point.model_copy(update=changes))
    return tuple(kept.values())


async def _decision(
    act: Act, decided: Collection[str], points: Sequence[Point], setting: Setting, model: Model
) -> tuple[Point | None, float]:
    """What the message may decide on, and the chance that it does. `decided` is what the reading said."""
    text, wanted = setting.turn.text, [each for each in points if each.side == "wants"]
    final = [each for each in wanted if each.option in decided]
    is_narrow = profile_of(model).wants_narrow_questions
    may_be_a_yes = act in ("agree", "final") and len(wanted) == len(points)
    asked = setting.asked if may_be_a_yes else None
    if asked and all(option_of(setting.board, each) == asked for each in points):
        # A reading may take any short reply to a question for a yes.
        reply = shortened(text, 1_000)
        question = f"Question: Have you decided on {asked.text}?\nReply: {reply}\nIs that a yes?"
        if await chance_or(0, __package__, "yes", question, model) < _YES:
            return None, 0
        return setting.point_on(asked, "wants"), 1
    if may_be_a_yes and (agreed := await _agreed_on(points, setting, model)):
        return setting.point_on(agreed, "wants"), 1
    # A small model's reading misses some decisions, so it is asked about every wish.
    is_worth_asking = final or act in ("agree", "do") or is_narrow
    if not (wanted and is_worth_asking):
        return None, 0
    chances = {}
    for each in reversed((final or wanted)[-_MOST_CHOICES:]):
        question = f"{setting.new_line}\nSettled on {each.option}?"
        chances[each] = await chance_or(0, __package__, "decision", question, model)
    choice = max(chances, key=chances.__getitem__)
    if len(final) == 1 and names(text, choice.option):
        return choice, max(chances[choice], IN_DOUBT)
    if act == "do" and not is_narrow and len(wanted) == 1 and names(text, choice.option):
        return choice, chances[choice]
    # A bare yes, or one of several options, leaves it open what was decided.
    return choice, min(chances[choice], IN_DOUBT)


class _Agreed(BaseModel):
    option: int | None = None


async def _agreed_on(points: Sequence[Point], setting: Setting, model: Model) -> Note | None:
    """A strong model may ask of its own accord whether to settle on an option, and then a yes decides."""
    board = setting.board
    options = [
        option
        for option in board.of_kind("option")
        if not board.under(option.id, "decision") and all(option_of(board, each) == option for each in points)
    ]
    is_reply = bool(setting.earlier) and setting.earlier[-1].speaker == TEAMMATE
    if not (options and is_reply) or profile_of(model).misjudges:
        return None
    lines = [
        f"{number}. {option.text}" + (f" ({topic.text})" if (topic := board.note(option.under)) else "")
        for number, option in enumerate(options, 1)
    ]
    text = "\n".join(["Options:", *lines, setting.exchange(model)])
    question = Question("agreed_on", _Agreed, filled_in(__package__, "agreed_on"), (text,))
    number = (await ask_or(_Agreed(), question, model)).option
    return dict(enumerate(options, 1)).get(number or 0)


async def is_rewording(old: str, new: str, model: Model) -> bool:
    """In doubt it is another option, since the old one's reasons might be false of it."""
    text = f"Old: {shortened(old, 300)}\nNew: {shortened(new, 300)}"
    return await chance_or(0, __package__, "reworded", text, model) >= _SAME


async def _answered(act: Act, setting: Setting, model: Model) -> str | None:
    """A question that a person wrote on the board is theirs to close."""
    since = len(setting.earlier) - _OPEN_FOR_MESSAGES
    for note in reversed(setting.board.of_kind("question") if act not in REQUESTS else ()):
        if note.message is not None and note.message >= since and note.by != setting.turn.speaker:
            text = f"Question: {note.text}\nMessage: {shortened(setting.turn.text, 1_000)}"
            return note.id if await chance_or(0, __package__, "answered", text, model) > 0.5 else None
    return None

"""Putting a reading on the board: each point once, in its speaker's name and words."""

from collections.abc import Mapping
from typing import NamedTuple

from ropeteam.board.reading import REQUESTS, Point, Reading
from ropeteam.text.matching import Tokens
from ropeteam.values.board import Board, Note, NoteKind

MOST_OPTIONS = 20
"""Of one topic."""
MOST_NOTES = 400
NOTE_CHARS = 240
_ROOT_CHARS = 4


class Source(NamedTuple):
    speaker: str
    text: str
    number: int | None
    """None for a room's subject."""


class Noted(NamedTuple):
    board: Board
    unsure: str | None = None
    """The id of an option that may have been decided on, for a person to confirm."""


def noted(
    board: Board,
    reading: Reading,
    source: Source,
    *,
    may_decide: bool = True,
    is_group: bool = False,
    goal: str | None = None,
    former: Mapping[str, str] | None = None,
) -> Noted:
    """`goal` is the id of a topic that only a ballot decides. `former` has each option's id by the wordings
    that it has had, so that people's corrections hold."""
    minutes = _Minutes(board, source, goal, former or {})
    for point in reading.points:
        minutes.take(point)
    for trait in reading.speaker:
        if trait.kind == "will":
            minutes.put("task", trait.words, None, trait.words)
    if is_group and reading.act == "ask" and not reading.is_addressed and source.number is not None:
        minutes.put("question", source.text, goal, source.text)
    board = minutes.board.changed(removed=[reading.answers] if reading.answers else ())
    if source.number is None:
        return Noted(board)
    if may_decide:
        board = _without_what_is_taken_back(board, reading, source.speaker, goal)
    option = option_of(board, reading.choice) if reading.choice else _rival_of_a_decision(board, reading)
    if option is None or (goal and option.under == goal) or board.under(option.id, "decision"):
        return Noted(board)
    if not (reading.choice and reading.is_sure and may_decide):
        return Noted(board, option.id)
    minutes.board = board
    minutes.put("decision", "", option.id, reading.choice.words)
    return Noted(minutes.board)


def _without_what_is_taken_back(board: Board, reading: Reading, speaker: str, goal: str | None) -> Board:
    """Ruling out what was decided opens its topic again, too."""
    removed = list[str]()
    for point in reading.points:
        option = option_of(board, point) if point.side in ("never", "reopens") else None
        if option and point.side == "reopens":
            option = board.decision_on(option.under)
        if option and (not goal or option.under != goal):
            removed += [each.id for each in board.under(option.id, "decision")]
            removed += [e.id for e in board.under(option.id, "stance") if e.by == speaker]
    return board.changed(removed=removed)


def _rival_of_a_decision(board: Board, reading: Reading) -> Note | None:
    wanted = [option_of(board, each) for each in reading.points if each.side == "wants"]
    option = wanted[-1] if wanted and reading.act not in REQUESTS else None
    return option if option and option.under and board.decision_on(option.under) else None


def names(text: str, thing: str) -> bool:
    """Whether a text has every word of a name."""
    held, wanted = Tokens(text), Tokens(thing)
    is_unspaced = not thing.isascii() and " " not in thing and thing in text
    return is_unspaced or held.hold(wanted) or (_may_be_apart(thing) and set(wanted.keys) <= set(held.keys))


def mentions(text: str, thing: str) -> bool:
    """As `names`, but maybe in another inflection."""
    return names(text, thing) or (_may_be_apart(thing) and _roots(thing) <= _roots(text))


def _may_be_apart(thing: str) -> bool:
    """Whether its words count wherever they stand. “Plan B has a flaw” doesn't name “Plan A”."""
    keys = Tokens(thing).keys
    return bool(keys) and len(keys[-1]) > 1


def _roots(text: str) -> set[str]:
    return {word[:_ROOT_CHARS] if word.isalpha() else word for word in Tokens(text).keys}


def find(notes: list[Note], name: str) -> Note | None:
    """The one with this name, or else the only one whose name has it: "oak" for "solid oak"."""
    key = Tokens(name).joined
    same = [note for note in notes if Tokens(note.text).joined == key]
    longer = [note for note in notes if names(note.text, name)]
    return same[0] if key and same else longer[0] if len(longer) == 1 else None


def option_of(board: Board, point: Point) -> Note | None:
    """Another topic's counts too, unless the speaker named theirs: "white for the ceiling"."""
    topic = find(board.of_kind("topic"), point.topic)
    own = find(board.under(topic.id, "option"), point.option) if topic else None
    is_topic_named = names(point.words, point.topic) and not names(point.option, point.topic)
    return own or (None if is_topic_named else find(board.of_kind("option"), point.option))


def ruled_out(board: Board) -> list[Note]:
    """The options that someone has ruled out, and has not come round to since."""
    return [
        option
        for option in board.of_kind("option")
        if any(note.rules_out for note in board.under(option.id)) and not board.under(option.id, "decision")
    ]


def shortened(text: str, chars: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= chars else line[: chars - 1].rsplit(" ", 1)[0] + "…"


class _Minutes:
    def __init__(self, board: Board, source: Source, goal: str | None, former: Mapping[str, str]) -> None:
        self.board, self._source, self._goal, self._former = board, source, goal, former

    def take(self, point: Point) -> None:
        option = self._option(point)
        if option is None or (self._source.number is None and self._goal):  # A goal takes no side.
            return
        own = [note for note in self.board.under(option) if note.by == self._source.speaker]
        if point.side == "wants":
            self.board = self.board.changed([n.model_copy(update={"rules_out": False}) for n in own])
            self.put("stance", "", option, point.words)
            if point.why:
                self.put("for", point.why, option, self._passage(point))
        elif point.side == "good":
            self.put("for", self._passage(point), option, self._passage(point))
        elif point.side == "reopens" and point.why and self.board.under(option, "decision"):
            self.put("against", self._passage(point), option, self._passage(point))
        elif point.side in ("bad", "never"):
            # "I'd like it, though it is dear" keeps its stance.
            kept = self._source.number if point.side == "bad" else -1
            given_up = [e.id for e in own if e.kind == "stance" and (e.message is None or e.message != kept)]
            self.board = self.board.changed(removed=given_up)
            note = self.put("against", self._passage(point), option, self._passage(point))
            if note and point.side == "never":
                self.board = self.board.changed([note.model_copy(update={"rules_out": True})])

    def put(self, kind: NoteKind, text: str, under: str | None, quote: str) -> Note | None:
        if len(self.board.notes) >= MOST_NOTES:
            return None
        speaker, _, number = self._source
        text, quote = shortened(text, NOTE_CHARS), shortened(quote, NOTE_CHARS)
        self.board, note = self.board.noting(kind, text, under=under, by=speaker, message=number, quote=quote)
        return note

    def _option(self, point: Point) -> str | None:
        """None for one that people have taken off the board."""
        if known := option_of(self.board, point):
            return known.id
        key = next((key for name, key in self._former.items() if _is_same(name, point.option)), None)
        if key and not find(self.board.of_kind("option"), point.option):
            return key if self.board.note(key) else None
        topic = self._topic(point)
        if len(self.board.under(topic, "option")) >= MOST_OPTIONS:
            return None
        note = self.put("option", point.option, topic, point.words)
        return note.id if note else None

    def _topic(self, point: Point) -> str | None:
        known = find(self.board.of_kind("topic"), point.topic)
        # A group's first options, and those in its goal, answer that goal.
        is_first = self._source.number is None or not self.board.under(self._goal, "option")
        if self._goal and not known and (is_first or not point.topic.strip()):
            return self._goal
        topic = known or (self.put("topic", point.topic, None, point.words) if point.topic.strip() else None)
        return topic.id if topic else None

    def _passage(self, point: Point) -> str:
        """The message from the point's words to its reason."""
        text = self._source.text
        places = [(text.find(each), len(each)) for each in (point.words, point.why) if each and each in text]
        if not places:
            return point.words
        start, end = min(at for at, _ in places), max(at + length for at, length in places)
        return text[start:end]


def _is_same(name: str, other: str) -> bool:
    return Tokens(name).joined == Tokens(other).joined

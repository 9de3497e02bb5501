"""Taking one member out of a room's log: what they gave, what rests on it, and what quotes it.

Every event keeps its place, and every message its number, so what the others did still folds.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ropeteam.group.ballot import Result
from ropeteam.group.counting import count_votes
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.facilitation.statement import Record
from ropeteam.group.facilitation.talk import Reading
from ropeteam.room import events as e
from ropeteam.room.ballots import events as b
from ropeteam.room.discussion import events as d
from ropeteam.room.facilitation import events as f
from ropeteam.room.log import Entry
from ropeteam.room.team import events as t
from ropeteam.text.results import leaves
from ropeteam.values.base import Frozen
from ropeteam.values.board import Note

WITHDRAWN = "[withdrawn]"

_QUOTED = re.compile(
    r'(?<=["“„«「`])[^"“”„«»「」`]+(?=["”“»」`])'
    r"|(?<=(?<!\w)['‘‚])[^\n]{1,500}?(?=['’‘](?!\w))"
    r"|(?:(?<=^>)|(?<=^> ))[^\s>].*",
    re.MULTILINE,
)
_ELLIPSIS = re.compile(r"\.{3}|…")
_SHORTEST_MARKED, _SHORTEST_INSIDE, _SHORTEST_ALONE = 4, 20, 60
"""How long their words must be to count as quoted, since two people can well write the same few."""

Value = TypeVar("Value", bound=Frozen)

_STAYING = (
    *(e.RoomOpened, e.SettingsChosen, e.ToolsListed, e.ModelUsed, e.Paused, e.Resumed, e.Erased),
    *(e.MemberJoined, e.MemberLeft, e.MemberWithdrew, e.LessonsRead, d.Heard, t.ProfilesUpdated),
    *(f.RoleChosen, f.Briefed, f.PhaseSet, f.PhaseOpened, f.Intervened, f.Welcomed, f.ImpasseTold),
    *(f.FactsListed, f.OptionsShown),
    *(b.BallotWithdrawn, b.ObjectionsTaken),
)
"""They hold nobody's words or answers. An event that is neither here nor in `_left_of` goes whole."""


class Quotations:
    def __init__(self) -> None:
        self._gone: list[str] = []
        self._kept, self._kept_bare = "", ""
        self._gone_bare: list[tuple[str, int]] = []
        """Each with how much the others had written by then."""

    def __bool__(self) -> bool:
        return bool(self._gone)

    def keep(self, texts: list[str]) -> None:
        self._kept += "\n".join(["", *texts])
        self._kept_bare += "".join(map(_bare, texts))

    def lose(self, texts: list[str]) -> None:
        """What they only repeated, such as a fact from a brief, is not theirs to take along."""
        theirs = [each for each in texts if each not in self._kept]
        self._gone += theirs
        self._gone_bare += ((_bare(each), len(self._kept_bare)) for each in theirs)

    def removed_from(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.removed_from(part) for key, part in value.items()}
        if isinstance(value, tuple | list):
            return type(value)(map(self.removed_from, value))
        if not isinstance(value, str):
            return value
        for words in self._gone:
            if len(words) >= (_SHORTEST_ALONE if words == value else _SHORTEST_INSIDE):
                value = value.replace(words, WITHDRAWN)
        return _QUOTED.sub(lambda quote: WITHDRAWN if self._is_theirs(quote[0]) else quote[0], value)

    def _is_theirs(self, quote: str) -> bool:
        parts = [bare for part in _ELLIPSIS.split(quote) if (bare := _bare(part))]
        return sum(map(len, parts)) >= _SHORTEST_MARKED and any(
            all(part in words for part in parts)
            and any(self._kept_bare.find(part, 0, before) < 0 for part in parts)
            for words, before in self._gone_bare
        )


def _bare(text: str) -> str:
    """People don't copy case, spaces or punctuation faithfully."""
    return "".join(filter(str.isalnum, text.casefold()))


def erased(entries: Iterable[Entry], member: str) -> dict[int, e.Event]:
    """What takes the place of each event that changes, by its `seq`."""
    entries = list(entries)
    eraser = _Eraser(
        member, {each.event.ballot for each in entries if isinstance(each.event, b.BallotClosed)}
    )
    return {each.seq: left for each in entries if (left := eraser.after(each)) != each.event}


def quotations_of(entries: Iterable[Entry], member: str) -> Quotations:
    """For what the others have written outside the room."""
    eraser = _Eraser(member, set())
    for each in entries:
        eraser.after(each)
    return eraser.quotations


class _Eraser:
    """It goes through a log in order, since words can rest only on earlier ones."""

    def __init__(self, member: str, counted: set[str]) -> None:
        self._member, self._counted = member, counted
        self._has_erased = False
        self._said = 0
        self._gone_messages, self._gone_notes = set[int](), set[str]()
        self.quotations, self._lost_wordings = Quotations(), set[str]()
        self._notes: dict[str, Note] = {}
        self._ballots: dict[str, b.BallotOpened] = {}

    def after(self, entry: Entry) -> e.Event:
        event = left = entry.event
        is_theirs = getattr(event, "member", entry.actor) == self._member
        if not isinstance(event, _STAYING):
            left = self._left_of(event, is_theirs, entry.actor == e.TEAMMATE and self._rests_on_them(event))
            if self.quotations:
                left = left.model_validate(self.quotations.removed_from(left.model_dump()))
        if isinstance(event, d.Said):
            self._gone_messages |= {self._said} if left != event else set()
            self._said += 1
        elif isinstance(left, b.BallotOpened):
            self._ballots[left.ballot] = left
        self._has_erased |= left != event
        self.quotations.keep(_words_in(left))
        if is_theirs:
            self.quotations.lose(_words_in(event))
        return left

    def _rests_on_them(self, event: e.Event) -> bool:
        if (grounds := event.rests_on) is None:
            return self._has_erased
        return bool(self._gone_messages & {*grounds.messages} or self._gone_notes & {*grounds.notes})

    def _left_of(self, event: e.Event, is_theirs: bool, rests_on_them: bool) -> e.Event:
        goes = is_theirs or rests_on_them
        match event:
            case d.Said():
                return _with(event, text=WITHDRAWN) if goes else event
            case d.BoardChanged():
                return _with(event, put=tuple(self._notes_left(event.put, goes)))
            case d.BeliefsChanged() if not is_theirs:
                # A belief is worded from its member's own message, or from the option that they stood for.
                return _with(event, put=()) if self._names_a_lost_option(event) else event
            case f.MessageRead(reading=Reading(message=number)):
                is_gone = number in self._gone_messages
                return _with(event, reading=Reading(message=number, act="other")) if is_gone else event
            case f.DecisionRecorded():
                return _with(event, record=self._record_left(event.record)) if goes else event
            case b.BallotOpened(subject=subject):
                options = tuple(_with(each, text=self._wording(each.text)) for each in subject.options)
                text = subject.text and WITHDRAWN if goes else subject.text
                return _with(event, subject=_with(subject, text=text, options=options))
            case b.Voted() if event.ballot in self._counted:
                return event  # How many took part in a decision is the others' data too.
            case b.BallotClosed():
                return _with(event, result=self._result_left(event.result, self._ballots[event.ballot]))
            case t.ProfileChanged(profile=Profile(name=name)):
                return _with(event, profile=Profile(name=name)) if name == self._member else event
            case t.ClaimsRead():  # The message stays read.
                return _with(event, claims={}) if goes else event
            case t.Assigned(schedule=schedule) if goes:
                parts = {
                    name: tuple(_with(each, reason=WITHDRAWN) for each in getattr(schedule, name))
                    for name in ("assignments", "gaps")
                }
                return _with(event, schedule=_with(schedule, **parts))
        return e.Erased(was=event.type) if goes else event

    def _notes_left(self, put: Iterable[Note], goes: bool) -> Iterator[Note]:
        for note in put:
            earlier = self._notes.get(note.id)
            has_words = note.text or note.quote
            is_source_gone = goes or note.id in self._gone_notes or note.message in self._gone_messages
            if note.by == self._member or (has_words and is_source_gone and not self._is_as_it_was(note)):
                self._gone_notes.add(note.id)
                self._lost_wordings |= {note.text} if note.kind == "option" else set()
                # Others' notes may stand under it. A change to another's note is only undone.
                if earlier or note.kind not in ("topic", "option"):
                    continue
                note = _with(note, text=WITHDRAWN, quote="")
            self._notes[note.id] = note
            yield note

    def _is_as_it_was(self, note: Note) -> bool:
        return note.id in self._notes and self._notes[note.id].text == note.text

    def _wording(self, option: str) -> str:
        is_known = any(note.text == option for note in self._notes.values())
        return WITHDRAWN if option in self._lost_wordings and not is_known else option

    def _names_a_lost_option(self, event: d.BeliefsChanged) -> bool:
        lost = [each for each in self._lost_wordings if self._wording(each) == WITHDRAWN]
        return any(option in belief.text for belief in event.put for option in lost)

    def _result_left(self, result: Result, ballot: b.BallotOpened) -> Result:
        """The outcome stands. The figures are those of the other votes, or theirs could be worked out."""
        votes = tuple(vote for vote in result.votes if vote.member != self._member)
        if votes == result.votes:
            return result
        recount = count_votes(ballot.subject, ballot.terms, votes)
        if not votes and result.outcome == "scored":
            return recount
        dissent = tuple(name for name in result.dissent if name != self._member)
        return _with(result, votes=votes, standings=recount.standings, dissent=dissent)

    def _record_left(self, record: Record) -> Record:
        views = (
            _with(view, option=self._wording(view.option), members=members, reasons=())
            for view in record.minority
            if (members := tuple(name for name in view.members if name != self._member))
        )
        return _with(
            record,
            choice=self._wording(record.choice),
            statement=record.statement and WITHDRAWN,
            verdict=WITHDRAWN,
            minority=tuple(views),
            objections=tuple(each for each in record.objections if each.speaker != self._member),
        )


def _words_in(event: e.Event) -> list[str]:
    return [each for each in leaves(event.model_dump(mode="json")) if isinstance(each, str)]


def _with(value: Value, **changes: Any) -> Value:
    return value.model_copy(update=changes)

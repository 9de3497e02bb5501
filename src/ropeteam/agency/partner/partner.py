"""The teammate as a partner: it reads a turn, chooses its move by the dials, and has the model word it."""

from dataclasses import replace

from ropeteam.agency.partner import wording
from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.mind import Move, Position, beliefs_from
from ropeteam.agency.partner.policy import Act, Situation, choose_move, opening_move, speaks_unasked
from ropeteam.agency.partner.talk import Response, Talk
from ropeteam.agency.partner.wording import OnText, text_of
from ropeteam.board.noting import Source, find, names, noted, option_of, ruled_out
from ropeteam.board.reader import read
from ropeteam.board.reading import Reading
from ropeteam.board.setting import Setting
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import Note, NoteKind
from ropeteam.values.model import Embedder, Model

_ARGUING = ("propose", "hold", "compromise", "concede", "agree")
"""The moves in which motivation shows."""


class Partner:
    """It keeps nothing between turns: `Talk` holds it all. It has no use for an embedder."""

    def __init__(self, model: Model, embedder: Embedder | None = None) -> None:
        self._model = model

    async def reply(self, talk: Talk, dials: Dials) -> Response:
        turn = talk.turn
        asked = talk.board.note(talk.unsure) if talk.mind.awaits_a_yes else None
        setting = Setting(talk.subject, talk.board, turn, talk.messages[:-1], asked)
        reading = await read(setting, self._model)
        source = Source(turn.speaker, turn.text, talk.number)
        board, unsure = noted(talk.board, reading, source, may_decide=talk.may_decide, is_group=talk.is_group)
        response = await respond(replace(talk, board=board, unsure=unsure), reading, dials, self._model)
        return replace(response, beliefs=beliefs_from(reading, turn.text, talk.number))


async def respond(
    talk: Talk, reading: Reading, dials: Dials, model: Model, on_text: OnText = None
) -> Response:
    """To a message whose reading is on the board already."""
    draft = _Draft(talk, reading, dials, model)
    if not has_the_floor(talk, reading, dials):
        return Response("", "listen", talk.board, draft.mind, unsure=talk.unsure)
    if reading.act == "plan" and talk.messages and (talk.board.decisions or talk.board.of_kind("task")):
        return Response("", "settle", talk.board, draft.mind, wants_plan=True)
    if dials.control == "dials":
        await draft.choose()
    else:
        draft.directions.append(wording.baseline(dials))
    text = await wording.write(talk, model, draft.move, " ".join(draft.directions), reading.language, on_text)
    return Response(
        text, draft.move, draft.board, draft.mind.model_copy(update={"move": draft.move}), unsure=talk.unsure
    )


def has_the_floor(talk: Talk, reading: Reading, dials: Dials) -> bool:
    if not talk.is_group or not talk.messages or reading.is_addressed:
        return True
    speakers = [each.speaker for each in reversed((*talk.messages, *talk.later))]
    since = speakers.index(TEAMMATE) if TEAMMATE in speakers else len(speakers)
    if since == 1 and reading.act == "why":
        return True
    is_opening = reading.act == "ideas" or any(each.side == "wants" for each in reading.points)
    return is_opening and not talk.later and speaks_unasked(dials, since)


class _Draft:
    """One reply before it is worded: its move, its directions, and what it does to the board and the mind."""

    def __init__(self, talk: Talk, reading: Reading, dials: Dials, model: Model) -> None:
        self._talk, self._reading, self._dials, self._model = talk, reading, dials, model
        self.board, self.mind = talk.board, talk.mind.fitted_to(talk.board)
        self.move: Move = "answer"
        self.directions: list[str] = []
        self._topic = self.board.note(self.mind.topic)
        self._theirs: Note | None = None

    async def choose(self) -> None:
        talk, board = self._talk, self.board
        withdrawn = self._withdraw_what_is_ruled_out()
        decisions = (
            each for each in board.of_kind("decision") if talk.messages and each.message == talk.number
        )
        if decided := next((board.note(each.under) for each in decisions), None):
            await self._settle(decided)
        elif (unsure := board.note(talk.unsure)) and self._reading.choice:
            self._turn_to(unsure)
            self._direct("confirm", "confirm")
        elif self._talk.may_decide and {each.side for each in self._reading.points} == {"reopens"}:
            self._direct("ask", "reopen")
        elif now := self._situation():
            await self._make(choose_move(self._dials, now), now)
        elif withdrawn:
            await self._open()
        else:
            self._direct("answer", "unable" if self._reading.act == "do" and talk.messages else "answer")
        if self.move in _ARGUING:
            self.directions.append(text_of(f"motivation.{self._dials.motivation}"))

    def _situation(self) -> Situation | None:
        """None for a message that takes no side and asks for none."""
        reading, talk = self._reading, self._talk
        points = [(each, option) for each in reading.points if (option := option_of(self.board, each))]
        wanted = [pair for pair in points if pair[0].side == "wants"]
        liked = [pair for pair in points if pair[0].side == "good"]
        faulted = [pair for pair in points if pair[0].side in ("bad", "never")]
        is_opening = not talk.messages and (reading.act != "ask" or bool(self.board.open_topics))
        if reading.act in ("ask", "do") and not is_opening:
            return None
        point, option = next(iter(wanted[-1:] or faulted or liked), (None, None))
        act: Act
        if reading.act == "why":
            act = "why"
        elif point:
            act = "object" if faulted and not wanted else "propose"
        elif reading.act == "ideas" or is_opening:
            act = "invite"
        elif reading.act == "agree" and self.mind.position_on(self.mind.topic):
            act = "agree"
        else:
            return None
        if option:
            self._turn_to(option)
        topic = self._topic.id if self._topic else None
        was_asked = talk.mind.move == "ask" and talk.mind.topic in (topic, None)
        if act == "invite":  # The model says which topic is meant, unless the message names an option.
            self._topic = self.board.topic_of(points[0][1]) if points else None
            if is_opening:
                self._topic = self._topic or next(iter(self.board.open_topics), None)
            return Situation(act, was_asked=was_asked)
        decided = self.board.decision_on(topic)
        is_offer = talk.mind.move == "propose" and self._dials.intentionality != "high"
        stances = self.board.under(option.id, "stance") if option else []
        is_new_to_them = any(each.message == talk.number for each in stances)
        return Situation(
            act,
            self.mind.position_on(topic),
            option=option.id if option else None,
            decided=decided.id if decided else None,
            has_reason=bool(point and (point.why or point.side == "good")),
            was_offered=bool(is_offer and option and is_new_to_them and names(talk.last_reply, option.text)),
            was_asked=was_asked,
        )

    async def _make(self, move: Move, now: Situation) -> None:
        position, theirs = now.position, self._theirs if now.act != "object" else self._backed()
        self._theirs = theirs
        if move == "propose":
            await self._propose()
        elif position and move == "compromise" and theirs and await self._compromise(position, theirs):
            self._direct(move, "compromise")
        elif position and move in ("compromise", "concede"):
            self._direct("concede", "concede" if theirs else "drop", old=self._words(position.option))
            self._stand(position.topic, theirs)
        elif position and move in ("hold", "ask"):
            self.mind = self.mind.taking(
                position.topic, position.model_copy(update={"challenged": position.challenged + 1})
            )
            self._direct(move, "hold" if move == "hold" else "leave")
        elif move == "correct":
            self._direct(move, "correct" if self._talk.unsure else "reconsider")
        elif move == "agree" and position and theirs and theirs.id == position.option:
            self._direct(move, "second" if self._dials.motivation != "low" else "agree_plainly")
        elif move == "agree":
            self._direct(move, "agree" if theirs and self._dials.motivation != "low" else "agree_plainly")
            if position and theirs and theirs.id != position.option:
                self._stand(position.topic, theirs)
        else:
            self._direct(move, move)

    async def _settle(self, option: Note) -> None:
        self._turn_to(option)
        if (
            option.under
            and (position := self.mind.position_on(option.under))
            and position.option != option.id
        ):
            self._stand(option.under, None)
        self._direct("settle", "settle")
        if not self._talk.is_group and self.board.open_topics:
            self._turn_to(self.board.open_topics[0])
            await self._open()

    async def _open(self) -> None:
        if opening_move(self._dials) == "ask":
            self._direct("ask", "ask")
        else:
            await self._propose()

    async def _propose(self) -> None:
        is_firm, theirs = self._dials.intentionality == "high", self._theirs
        asked = [text_of("pick.own" if is_firm else "pick.two")]
        asked += [text_of("pick.rival", theirs=theirs.text)] if theirs else []
        faulted = [self._words(each.under) for each in self.board.of_kind("against")]
        found = await self._pick(asked, ["pick"] if is_firm else ["pick", "other"], faulted)
        if found.pick and not self._topic:
            known = find(self.board.of_kind("option"), found.pick)
            self._topic = self.board.topic_of(known) if known else self._note("topic", found.topic, None)
        if not (found.pick and self._topic):
            return self._direct("ask", "ask")
        topic = self._topic.id
        self.mind = self.mind.model_copy(update={"topic": topic})
        if self.board.decision_on(topic):
            return self._direct("answer", "answer")
        if position := self.mind.position_on(topic):  # Asking again doesn't move it.
            more = self._note("option", found.pick, topic)
            if more and more.id != position.option:
                return self._direct("propose", "another", other=more.text)
            return self._direct("propose", "state")
        own = self._note("option", found.pick, topic)
        other = None if is_firm else self._note("option", found.other, topic)
        self._stand(topic, own)
        if own and own == theirs and is_firm:
            return self._direct("agree", "back")
        return self._direct("propose", "offer" if other and other != own else "state", other=found.other)

    async def _compromise(self, position: Position, theirs: Note) -> bool:
        own = self._words(position.option)
        found = await self._pick(
            [text_of("pick.between", own=own, theirs=theirs.text)], ["pick"], [own, theirs.text]
        )
        if between := self._note("option", found.pick, position.topic):
            self._stand(position.topic, between, challenged=position.challenged + 1, is_compromise=True)
        return between is not None

    async def _pick(self, asked: list[str], fields: list[str], unlike: list[str]) -> wording.Pick:
        topic = text_of("pick.topic", topic=self._topic.text) if self._topic else text_of("pick.any")
        directions = " ".join([topic, *asked, text_of("pick.end")])
        return await wording.pick(
            self._talk, self._model, directions, fields if self._topic else ["topic", *fields], unlike
        )

    def _withdraw_what_is_ruled_out(self) -> bool:
        """At every setting: a need or an impossibility is not a matter of opinion."""
        barred = [each.text for each in ruled_out(self.board)]
        lost = [p for p in self.mind.positions if any(names(self._words(p.option), each) for each in barred)]
        for position in lost:
            self.directions.append(text_of("moves.accept", old=self._words(position.option)))
            self._topic = self.board.note(position.topic)
            self._stand(position.topic, None)
        return bool(lost)

    def _direct(self, move: Move, name: str, **parts: str) -> None:
        topic = self._topic.id if self._topic else None
        position, decided = self.mind.position_on(topic), self.board.decision_on(topic)
        known = {
            "topic": self._topic.text if self._topic else "this",
            "own": self._words(position.option) if position else "",
            "theirs": self._theirs.text if self._theirs else "",
            "decided": decided.text if decided else "",
        }
        self.move = move
        self.directions.append(text_of(f"moves.{name}", **known, **parts))

    def _turn_to(self, note: Note) -> None:
        self._topic, self._theirs = self.board.topic_of(note), note if note.kind == "option" else None
        self.mind = self.mind.model_copy(update={"topic": self._topic.id if self._topic else None})

    def _backed(self) -> Note | None:
        """The option of this topic that the speaker stands for."""
        options = self.board.under(self._topic.id, "option") if self._topic else []
        speaker = self._talk.turn.speaker
        return next(
            (o for o in options if any(n.by == speaker for n in self.board.under(o.id, "stance"))), None
        )

    def _stand(
        self, topic: str, option: Note | None, *, challenged: int = 0, is_compromise: bool = False
    ) -> None:
        options = {each.id for each in self.board.under(topic, "option")}
        own = [
            each.id for each in self.board.of_kind("stance") if each.by == TEAMMATE and each.under in options
        ]
        self.board, self.mind = self.board.changed(removed=own), self.mind.taking(topic, None)
        if option:
            self.board = self.board.noting("stance", under=option.id, by=TEAMMATE, message=self._number)[0]
            position = Position(
                topic=topic, option=option.id, challenged=challenged, is_compromise=is_compromise
            )
            self.mind = self.mind.taking(topic, position)

    def _note(self, kind: NoteKind, text: str, under: str | None) -> Note | None:
        """A topic or an option of its own, unless the board has it."""
        if not text.strip():
            return None
        if known := find(self.board.under(under, kind), text):
            return known
        self.board, note = self.board.noting(
            kind, text.strip(), under=under, by=TEAMMATE, message=self._number
        )
        return note

    def _words(self, note_id: str | None) -> str:
        return note.text if (note := self.board.note(note_id)) else ""

    @property
    def _number(self) -> int:
        """Of the reply that is being written."""
        return len(self._talk.messages) + len(self._talk.later)

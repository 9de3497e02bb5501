"""Making a move on a topic: getting its content, keeping the board, and choosing its frames."""

from collections.abc import Sequence

from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.phrases import topic_name
from ropeteam.agency.partner.positions import Asking, Move, Position
from ropeteam.values.board import Note
from ropeteam.values.speakers import TEAMMATE


class Arguing:
    """`theirs` is the option that the partner is for. `asked` and `choices` come from their question."""

    def __init__(
        self,
        draft: Draft,
        topic: Note,
        theirs: Note | None = None,
        asked: str = "",
        choices: Sequence[Note] = (),
    ) -> None:
        self._draft, self._topic, self._theirs, self._asked = draft, topic, theirs, asked
        self._choices, self._name = choices, topic_name(topic.text)
        self._dials, self._position = draft.dials, draft.mind.position_on(topic.id)
        self._own = draft.board.note(self._position.option) if self._position else None

    async def make(self, move: Move) -> None:
        """A move whose content the model fails to give falls back on a milder one."""
        self._draft.move = move
        self._draft.turn_to(self._topic)
        self._draft.ask(None)
        position, own = self._position, self._own
        if move == "ask":
            self._ask()
        elif move == "propose":
            await self._propose()
        elif move == "correct":
            self._recall_decision()
        elif move == "agree" and self._theirs:
            await self._agree(self._theirs)
        elif position and own:
            moves = {"justify": self._justify, "hold": self._hold, "compromise": self._compromise}
            await moves.get(move, self._concede)(position, own)

    def _ask(self) -> None:
        self._say("your_call" if self._position and self._position.challenged else "ask")

    async def _propose(self) -> None:
        draft, theirs, is_firm = self._draft, self._theirs, self._dials.intentionality == "high"
        option = self._own or await self._fresh_option(may_agree=True)
        if option is None or option == theirs:
            return await self.make("agree" if theirs else "ask")
        position = self._position or Position(topic=self._topic.id, option=option.id)
        reason = await self._reason(position, option)
        draft.stand(position, reason)
        if is_firm:
            self._say("counter" if theirs else "prefer", option, reason)
            self._say("opinion", courtesy=True)
            return self._await_yes(option)
        other = theirs or await self._fresh_option(unlike=option)
        self._say("alternative" if theirs else "options" if other else "one_option", option, other=other)
        if reason:
            self._say("merit", option, reason)
        self._say("which" if other else "opinion", courtesy=True)
        return None if other else self._await_yes(option)

    async def _justify(self, position: Position, own: Note) -> None:
        reason = ""
        if self._dials.motivation != "low":
            reason = await self._draft.content.reason(self._name, own.text, position.reasons)
        self._draft.stand(position, reason)
        grounds = reason or (
            position.reasons[0] if position.reasons and self._dials.motivation != "low" else ""
        )
        self._say("justify" if grounds else "hunch", own, grounds)
        self._await_yes(own)

    async def _hold(self, position: Position, own: Note) -> None:
        reason = await self._reason(position, own)
        self._draft.stand(position.model_copy(update={"challenged": position.challenged + 1}), reason)
        if self._dials.motivation != "low":
            self._say("disagree" if self._theirs else "disagree_plainly", other=self._theirs, courtesy=True)
        self._say("hold" if self._dials.intentionality == "high" else "hold_mildly", own, reason)
        self._await_yes(own)

    async def _compromise(self, position: Position, own: Note) -> None:
        draft, theirs = self._draft, self._theirs
        words = await draft.content.compromise(self._name, own.text, theirs.text) if theirs else ""
        option = draft.note("option", words, self._topic) if words else await self._fresh_option(unlike=own)
        if option is None or option in (own, theirs):
            return await self.make("concede")
        revised = Position(
            topic=position.topic, option=option.id, challenged=position.challenged + 1, is_compromise=True
        )
        reason = await self._reason(revised, option)
        draft.stand(revised, reason)
        self._say("compromise" if words else "revise", option)
        if reason:
            self._draft.say("merit", option="that", reason=reason)
        return self._await_yes(option)

    async def _concede(self, position: Position, own: Note) -> None:
        if self._dials.motivation != "low":
            self._say("fair", courtesy=True)
        if self._theirs:
            return await self._join(self._theirs, "concede")
        self._draft.step_back(position)
        self._say("withdraw", own)
        self._say("ask_instead")
        self._draft.move = "ask"
        return None

    async def _agree(self, theirs: Note) -> None:
        await self._join(theirs, "go_along" if self._dials.motivation == "low" else "agree")

    async def _join(self, theirs: Note, frame: str) -> None:
        position = Position(topic=self._topic.id, option=theirs.id)
        reason = await self._reason(position, theirs)
        self._draft.stand(position, reason)
        self._say(frame, theirs, reason)
        if not self._draft.talk.is_group:
            self._say("confirm")
        self._await_yes(theirs)

    def _recall_decision(self) -> None:
        self._say("stands", self._draft.board.decision_on(self._topic.id))
        self._say("change" if self._theirs else "reopen", other=self._theirs)
        if self._theirs:
            self._await_yes(self._theirs)

    async def _fresh_option(self, unlike: Note | None = None, *, may_agree: bool = False) -> Note | None:
        """One from the board that nobody is against, or else a new one."""
        draft, board = self._draft, self._draft.board
        listed = self._choices or board.under(self._topic.id, "option")
        spent = [unlike, self._own, None if may_agree else self._theirs]
        open_ones = [
            each.text
            for each in listed
            if each not in spent
            and draft.content.allows(each.text)
            and not board.under(each.id, "against")
            and (each.by != TEAMMATE or each in self._choices)
        ]
        # Where the partner's option is the only one, its own view is asked for without showing it that.
        is_alone = self._theirs is not None and open_ones == [self._theirs.text]
        others = [each.text for each in listed if not (is_alone and each == self._theirs)]
        among = [] if is_alone else open_ones[:8]
        words = await draft.content.option(self._name, others, among, self._asked)
        return draft.note("option", words, self._topic) if words else None

    async def _reason(self, position: Position, option: Note) -> str:
        if self._dials.motivation != "high":
            return ""
        is_contest = self._theirs and self._theirs != option and not position.is_compromise
        rival = self._theirs.text if self._theirs and is_contest else ""
        return await self._draft.content.reason(self._name, option.text, position.reasons, rival)

    def _await_yes(self, option: Note) -> None:
        self._draft.ask(Asking(kind="option", about=option.id))

    def _say(
        self,
        frame: str,
        option: Note | None = None,
        reason: str = "",
        *,
        other: Note | None = None,
        courtesy: bool = False,
    ) -> None:
        names = {"option": option.text if option else "", "other": other.text if other else ""}
        self._draft.say(frame, courtesy=courtesy, topic=self._name, reason=reason, **names)

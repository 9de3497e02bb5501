"""A member's commands about ballots."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from ropeteam.group.ballot import Kind, Method, Stance, Terms
from ropeteam.group.counting import METHODS
from ropeteam.room.ballots import rules
from ropeteam.room.ballots.subjects import subject_of
from ropeteam.room.ballots.view import BallotView, ballot_view
from ropeteam.room.ballots.votes import Ranking, Scores, vote_on
from ropeteam.room.events import Event
from ropeteam.room.handle import PartCommands, command
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.text.documents import checked, validated
from ropeteam.values.errors import BadInput

ListedMethod = Annotated[Method, Field(json_schema_extra={"enum": [*METHODS]})]


class BallotsHandle(PartCommands):
    def get(self, ballot: str | None = None) -> BallotView:
        """One round of a ballot. By default, the newest in the room."""
        state = self._seen
        if ballot is None and not state.ballots.rounds:
            raise BadInput(f"Room {state.room} has no ballots yet.")
        found = rules.find_ballot(state, ballot or list(state.ballots.rounds)[-1])
        return ballot_view(state, found, masker_for(state))

    @command("POST", status=201)
    async def open(
        self,
        about: Kind,
        *,
        text: str = "",
        options: Sequence[str] = (),
        title: str = "",
        method: ListedMethod | None = None,
        criteria: Sequence[str] = (),
        quorum: int | None = None,
        seconds: float | None = None,
        veto: bool = False,
        revise: bool = True,
    ) -> str:
        """Put something to a ballot. It is then the last of the room's `ballots`.

        Args:
            about: With no text or options, the room's own plan, assignment, answer or board.
            method: By default, criteria are scored, options ranked, and all else approved.
            quorum: How many must vote. By default, more than half.
            seconds: How long it stays open. By default, until all have voted.
            veto: Whether one objection is enough to block.
            revise: Whether the teammate revises what is turned down, without being asked.
        """
        _check_words(text, title, options, criteria)
        criteria = [criterion for criterion in criteria if criterion.strip()]
        method = method or ("score" if criteria else "rank" if about == "options" else "approve")
        settings = {"quorum": quorum, "seconds": seconds, "veto": veto, "revise": revise}
        terms = validated(Terms, {"method": method, "criteria": criteria, **settings}, "The ballot")
        opened = ""

        def opening(state: State) -> list[Event]:
            nonlocal opened
            opened = state.ballots.next_id
            subject = subject_of(state, about, text=text, options=options, title=title)
            return rules.open_ballot(state, subject, terms)

        await self._send(opening)
        return opened

    @command("POST /{ballot}/votes")
    async def vote(
        self,
        ballot: str,
        stance: Stance | None = None,
        *,
        reason: str = "",
        ranking: Ranking = (),
        scores: Scores | None = None,
    ) -> None:
        """Vote, or change your vote. It stays sealed until the ballot closes.

        Args:
            reason: An objection needs one.
            ranking: Options from best to worst with equals in one list, each option's place, or `A > B = C`.
            scores: From 1 to 5: by criterion, or by option and then criterion.
        """
        checked(reason, "The reason")

        def voting(state: State) -> list[Event]:
            found = rules.votable(state, ballot, self._member)
            return rules.cast(found, vote_on(found, self._member, stance, ranking, scores or {}, reason))

        await self._send(voting)

    @command("POST /{ballot}/close")
    async def close(self, ballot: str) -> None:
        """Count the votes so far. For the owner, or whoever opened it."""
        await self._send(partial(rules.close, ballot_id=ballot, member=self._member))

    @command("POST /{ballot}/withdraw")
    async def withdraw(self, ballot: str) -> None:
        """Drop an open ballot uncounted, or as the owner, set aside one that turned its subject down."""
        await self._send(partial(rules.withdraw, ballot_id=ballot, member=self._member))

    @command("POST /{ballot}/revision")
    async def revise(self, ballot: str, text: str = "", *, options: Sequence[str] = ()) -> None:
        """Start a new round on your own wording. With none, the teammate revises on the objections."""
        _check_words(text, "", options, ())
        await self._send(lambda state: rules.revise(state, ballot, self._member, text, options))


def _check_words(text: str, title: str, options: Sequence[str], criteria: Sequence[str]) -> None:
    if isinstance(options, str) or isinstance(criteria, str):
        raise BadInput("Give options and criteria as a list, and not as one text.")
    checked([text, title, *options, *criteria], "The ballot")

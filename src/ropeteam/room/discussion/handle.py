"""A member's commands in a discussion."""

import asyncio
import os

from ropeteam.agency.partner.scenarios import Scenario, find_scenario
from ropeteam.agency.scores import TurnScore
from ropeteam.room.discussion import rules
from ropeteam.room.discussion.view import DiscussionView, sees_dials, shown_messages
from ropeteam.room.handle import PartCommands, command
from ropeteam.room.views.view import view_of
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import NoteKind

SCORED_MESSAGES = 200


class DiscussionHandle(PartCommands):
    @property
    def view(self) -> DiscussionView | None:
        """Messages, board, dials, and what the teammate believes about you. None until it is used."""
        return view_of(self._seen).discussion

    @property
    def reply(self) -> str | None:
        """The last message, if it is the teammate's."""
        messages = view.messages if (view := self.view) else ()
        return messages[-1].text if messages and messages[-1].speaker == TEAMMATE else None

    @command("POST /messages")
    async def say(self, text: str) -> None:
        """Say something to the room."""
        await self._send(lambda state: rules.say(state, text))

    @command("POST /notes")
    async def add_note(self, kind: NoteKind, text: str = "", *, under: str | None = None) -> None:
        """Write on the board. A decision under an option decides its topic, and a stance backs it.

        Args:
            text: A stance or a decision needs none.
            under: The id of a topic, for an option or question; of an option, for a reason, stance or
                decision.
        """
        await self._send(lambda state: rules.add_note(state, self._member, kind, text, under))

    @command("POST /confirmation")
    async def confirm(self, is_decided: bool = True, *, option: str | None = None) -> None:
        """Say whether the option in doubt, the discussion's `unsure`, was decided on.

        Args:
            option: The `unsure` that you saw, so that a late answer decides nothing else.
        """
        await self._send(lambda state: rules.confirm(state, self._member, is_decided, option))

    @command("PATCH /notes/{note}")
    async def change_note(
        self,
        note: str,
        *,
        text: str | None = None,
        kind: NoteKind | None = None,
        under: str | None = None,
        by: str | None = None,
    ) -> None:
        """Correct any note. An empty `under` puts it under nothing."""
        given = {"text": text, "kind": kind, "under": under, "by": by}
        changes = {name: value for name, value in given.items() if value is not None}
        await self._send(lambda state: rules.change_note(state, note, changes))

    @command("DELETE /notes/{note}")
    async def remove_note(self, note: str) -> None:
        """Remove a note, and all that stands under it."""
        await self._send(lambda state: rules.remove_note(state, note))

    async def lay_out(self, scenario: Scenario | str | os.PathLike[str]) -> None:
        """Put a scenario's topics and options on the board: `furniture`, or a file."""
        if not isinstance(scenario, Scenario):
            scenario = await asyncio.to_thread(find_scenario, scenario)
        await self._send(lambda state: rules.lay_out(state, self._member, scenario))

    async def set_dials(
        self, /, preset: str | None = None, *, hidden: bool | None = None, **dials: str
    ) -> None:
        """A preset, single dials, or both. `hidden` keeps them and the scores from all but the owner."""
        await self._send(lambda state: rules.set_dials(state, self._member, preset, dials, hidden))

    @command("PATCH /beliefs/{belief}")
    async def correct_belief(
        self, belief: str, text: str | None = None, *, level: float | None = None
    ) -> None:
        """Correct what the teammate believes about you.

        Args:
            level: For a skill: from 0 to 1.
        """
        await self._send(lambda state: rules.correct_belief(state, self._member, belief, text, level))

    @command("DELETE /beliefs/{belief}")
    async def forget_belief(self, belief: str) -> None:
        """Remove a belief about you."""
        await self._send(lambda state: rules.forget_belief(state, self._member, belief))

    @command("POST /plan")
    async def make_plan(self) -> None:
        """Have the board's decisions and tasks made into a plan, which a person then reviews."""
        await self._send(rules.ask_for_plan)

    async def scores(self) -> list[TurnScore]:
        """The agency in each of the latest messages. None for a member from whom the dials are hidden."""

        def scored() -> list[TurnScore]:
            state = self._seen
            if not sees_dials(state) or not state.discussion.messages:
                return []
            from ropeteam.agency.fast import FastScorer

            messages = shown_messages(state)[-SCORED_MESSAGES:]
            return FastScorer(self._bench.embedder).score_now(messages)

        return await asyncio.to_thread(scored)

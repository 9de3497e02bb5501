"""Taking a participant from screen to screen. Pages and simulations both go through here."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.refusals import Outdated
from ropeteam.store import participants
from ropeteam.store.participants import Participant
from ropeteam.study import erasure, roll
from ropeteam.study.design import Lobby, Questions
from ropeteam.study.itinerary import Screen, Trial
from ropeteam.study.questionnaire import is_right, read_answers
from ropeteam.study.responses import Response, respond, responses_of
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Sitting
from ropeteam.study.trial_rooms import Backstage, Rooms, comings_and_goings, people_in, room_for, sitting_of
from ropeteam.values.errors import BadInput

_BETWEEN_SIGNS_SECONDS = 3
_MOVED_ON = "You are already past this page, perhaps in another tab."


@dataclass(frozen=True)
class Place:
    participant: Participant
    screens: Sequence[Screen]
    room: AsyncRoom | None = None
    """The owner's handle on the trial's room."""
    sitting: Sitting[Any, Any] | None = None
    may_go_on: bool = True
    in_lobby: int = 0

    @property
    def screen(self) -> Screen | None:
        """None once they have ended."""
        return self.screens[self.participant.position] if self.participant.status == "active" else None


class Conductor:
    def __init__(self, study: Study, rooms: Rooms, clock: Callable[[], float] = time.time) -> None:
        self.study, self.rooms, self.clock = study, rooms, clock

    async def place(self, pseudonym: str) -> Place:
        """Where they are. Looking counts as a sign of them, and opens or steers their room."""
        participant, screens = await asyncio.to_thread(self._seen, pseudonym)
        place = Place(participant, screens)
        screen = place.screen
        if screen and isinstance(screen.stage, Lobby) and not participant.is_preview:
            there = await asyncio.to_thread(
                roll.wait_in_lobby, self.study, participant, screen.stage, self.clock()
            )
            latest, _ = await asyncio.to_thread(self._seen, pseudonym)
            if (latest.position, latest.status) != (participant.position, "active"):
                return await self.place(pseudonym)
            return Place(participant, screens, may_go_on=False, in_lobby=there)
        return await self._in_trial(place, screen, screen.trial) if screen and screen.trial else place

    async def submit(self, pseudonym: str, position: int, fields: Mapping[str, str]) -> None:
        """Leave the screen at `position`. Sent twice, it counts once."""
        place = await self.place(pseudonym)
        participant, screen = place.participant, place.screen
        if screen is None or participant.position != position:
            raise Outdated(_MOVED_ON)
        if not place.may_go_on and not participant.is_preview:
            raise BadInput("This part isn't finished yet.")
        answers, measures = read_answers(screen.items, fields), None
        for item in (item for item in screen.items if item.type == "task" and answers[item.id]):
            picked = screen.compared[item.choices.index(str(answers[item.id]))]
            answers[item.id] = picked.within.name if picked.within.levels else str(picked.task["id"])
        if screen.trial and screen.is_in_room:
            assert place.room and place.sitting
            state = Backstage(place.room).state
            measures = await asyncio.to_thread(
                screen.trial.kind.measures, state, place.sitting, screen.phase, participant.name
            )
        response = Response(seconds=self.clock() - participant.moved_at, answers=answers, measures=measures)
        if not await asyncio.to_thread(self._go_on, participant, screen, response):
            raise BadInput(
                "At least one answer is wrong. Please read the instructions again, and try once more."
            )
        if participant.group_id and position == len(place.screens) - 1:
            await erasure.erase_due_rooms(self.study, self.rooms, self.clock())

    async def refuse_consent(self, pseudonym: str) -> None:
        place = await self.place(pseudonym)
        if place.screen is None or place.screen.stage.kind != "consent":
            raise Outdated(_MOVED_ON)
        await asyncio.to_thread(self._decline, place.participant)

    async def withdraw(self, pseudonym: str) -> None:
        participant, _ = await asyncio.to_thread(self._seen, pseudonym)
        await erasure.withdraw(self.study, self.rooms, participant, self.clock())

    async def _in_trial(self, place: Place, screen: Screen, trial: Trial) -> Place:
        participant = place.participant
        people = await asyncio.to_thread(people_in, self.study, participant, trial)
        room = await room_for(self.study, self.rooms, people, trial)
        backstage, sitting, now = Backstage(room), sitting_of(self.study, people, trial), self.clock()
        has_changed = bool(comings_and_goings(backstage.state, people, now)) and await backstage.send(
            lambda state: comings_and_goings(state, people, now)
        )
        if screen.is_in_room:
            has_changed |= await trial.kind.steer(room, backstage.state, sitting, screen.phase)
        if has_changed:
            self.rooms.wake(room.id)
        state = backstage.state
        # A fault, or the cap on live calls, must not trap someone who is owed their pay.
        is_stuck = state.paused is not None and not state.is_held
        is_over = not screen.is_in_room or trial.kind.is_over(state, sitting, screen.phase, participant.name)
        return Place(participant, place.screens, room, sitting, may_go_on=is_over or is_stuck)

    def _seen(self, pseudonym: str) -> tuple[Participant, list[Screen]]:
        now = self.clock()
        with self.study.database.reading() as connection:
            found = participants.listed(connection, id=pseudonym)
        if not found:
            raise Outdated("This preview has ended.")
        participant = found[0]
        if participant.status == "active" and now - participant.seen_at > _BETWEEN_SIGNS_SECONDS:
            with self.study.database.writing() as connection:
                participant = participants.change(connection, participant, seen_at=now)
        return participant, self.study.screens_of(participant)

    def _go_on(self, participant: Participant, screen: Screen, response: Response) -> bool:
        """False where they are to try a comprehension check again."""
        now, stage, position = self.clock(), screen.stage, participant.position
        design, is_last = (
            self.study.design_of(participant),
            position + 1 == len(self.study.screens_of(participant)),
        )
        with self.study.database.writing() as connection:
            _require_unmoved(connection, participant)
            has_failed = False
            if isinstance(stage, Questions) and stage.kind == "comprehension":
                earlier = responses_of(connection, participant.id).get(position)
                response = response.model_copy(update={"tries": earlier.tries + 1 if earlier else 1})
                has_failed = not all(is_right(item, response.answers[item.id]) for item in screen.items)
            respond(connection, participant.id, position, response)
            if has_failed and isinstance(stage, Questions):
                if response.tries < stage.tries:
                    return False
                participants.change(connection, participant, status="screened_out", moved_at=now)
                return True
            participant = participants.change(connection, participant, position=position + 1, moved_at=now)
            if is_last and participant.condition is None and stage is not design.stages[-1]:
                participant = roll.assigned(self.study, connection, participant, now)
                is_last = position + 1 == len(self.study.screens_of(participant))
            if is_last and participant.status == "active":
                participants.change(connection, participant, status="finished")
        return True

    def _decline(self, participant: Participant) -> None:
        with self.study.database.writing() as connection:
            _require_unmoved(connection, participant)
            participants.change(connection, participant, status="no_consent", moved_at=self.clock())


def _require_unmoved(connection: sa.Connection, participant: Participant) -> None:
    if not participants.listed(connection, id=participant.id, position=participant.position, status="active"):
        raise Outdated(_MOVED_ON)

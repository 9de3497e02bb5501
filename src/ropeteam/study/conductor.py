"""Taking a participant from screen to screen. Pages and simulations both go through here."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import Paused
from ropeteam.room.refusals import Outdated
from ropeteam.store import notices, participants
from ropeteam.store.participants import Participant
from ropeteam.study import enrolment, erasure
from ropeteam.study.design import Lobby, Questions
from ropeteam.study.enrolment import lobby_topic, wait_in_lobby
from ropeteam.study.itinerary import Screen, Trial
from ropeteam.study.questionnaire import is_right, read_answers
from ropeteam.study.study import UNPAID, Response, Study, bookkeeping_of, respond, responses_of
from ropeteam.study.tasks.kind import Backstage, Sitting, Task
from ropeteam.study.trial_rooms import Rooms, comings_and_goings, is_overdue, people_in, room_for
from ropeteam.values.errors import BadInput

PATIENCE_SECONDS = 80
"""After this long with no word from the teammate, people may go on. A page looks every 20 seconds."""
_TOO_SLOW = f"The participant went on after waiting over {PATIENCE_SECONDS} seconds for the model."

Who = str | Participant
"""A pseudonym, or a participant who has only just been read."""

MOVED_ON = "You are already past this page, perhaps in another tab."


@dataclass(frozen=True)
class Place:
    participant: Participant
    screens: Sequence[Screen]
    room: AsyncRoom | None = None
    """The owner's handle on the trial's room."""
    sitting: Sitting[Any, Any] | None = None
    may_go_on: bool = True
    in_lobby: int = 0
    ends_at: float | None = None
    """When the trial stops waiting for people, at the first look after that."""
    is_slow: bool = False
    """Whether they may go on only because the teammate takes too long."""
    tried: int = 0
    """How often they have answered this comprehension check."""

    @property
    def screen(self) -> Screen | None:
        """None once they have ended."""
        return self.screens[self.participant.position] if self.participant.status == "active" else None


class Conductor:
    def __init__(self, study: Study, rooms: Rooms, clock: Callable[[], float] = time.time) -> None:
        self.study, self.rooms, self.clock = study, rooms, clock
        self._tasks: dict[tuple[str, str, str], Task] = {}
        """Each is read from its design once, and shared by all who get it."""

    async def place(self, who: Who) -> Place:
        """Where they are. Looking counts as a sign of them, and opens or steers their room."""
        participant, study = await self._found(who), self.study
        if enrolment.is_sign_due(study, participant, now := self.clock()):
            participant = await asyncio.to_thread(enrolment.give_sign, study, participant, now)
        place = Place(participant, study.screens_of(participant))
        screen = place.screen
        if screen and isinstance(screen.stage, Lobby) and not participant.is_preview:
            there = await asyncio.to_thread(wait_in_lobby, study, participant, screen.stage, self.clock())
            latest = await self._found(participant.id)
            if (latest.position, latest.status) != (participant.position, "active"):
                return await self.place(latest)
            return Place(participant, place.screens, may_go_on=False, in_lobby=there)
        if screen and screen.stage.kind == "comprehension":
            given = await study.database.look_up(lambda: study.database.read(responses_of, participant.id))
            earlier = given.get(participant.position)
            return Place(participant, place.screens, tried=earlier.tries if earlier else 0)
        return await self._in_trial(place, screen, screen.trial) if screen and screen.trial else place

    async def submit(self, who: Who, position: int, fields: Mapping[str, str], tried: int = 0) -> None:
        """Leave the screen at `position`. Sent twice, it counts once. `tried` is as their page had it."""
        place = await self.place(who)
        participant, screen = place.participant, place.screen
        if screen is None or participant.position != position:
            raise Outdated(MOVED_ON)
        if not place.may_go_on and not participant.is_preview:
            raise BadInput("This part isn't finished yet.")
        if place.is_slow and place.room:  # It frees the model, and marks the trial as cut short.
            await Backstage(place.room).send(
                lambda state: [Paused(reason=_TOO_SLOW)] if state.status == "working" else []
            )
        if not await asyncio.to_thread(self._leave, place, screen, fields, tried):
            raise BadInput(
                "At least one answer is wrong. Please read the instructions again, change your answers, "
                "and try once more."
            )

    async def refuse_consent(self, who: Who) -> None:
        place = await self.place(who)
        if place.screen is None or place.screen.stage.kind != "consent":
            raise Outdated(MOVED_ON)
        await asyncio.to_thread(_decline, self.study, place.participant, self.clock())

    async def withdraw(self, who: Who) -> None:
        await erasure.withdraw(self.study, self.rooms, await self._found(who), self.clock())

    async def _found(self, who: Who) -> Participant:
        if not isinstance(who, str):
            return who
        database = self.study.database
        if found := await database.look_up(lambda: database.read(participants.listed, id=who)):
            return found[0]
        raise Outdated("This preview has ended.")

    async def _in_trial(self, place: Place, screen: Screen, trial: Trial) -> Place:
        participant, kind = place.participant, trial.kind
        people = await people_in(self.study, participant, trial)
        sitting = self._sitting(people, trial)
        room = await room_for(self.study, self.rooms, people, trial, sitting)
        backstage, now = Backstage(room), self.clock()
        has_changed = bool(comings_and_goings(backstage.state, trial, people, now)) and await backstage.send(
            lambda state: comings_and_goings(state, trial, people, now)
        )
        if screen.is_in_room:
            has_changed |= await kind.steer(room, backstage.state, sitting, screen.phase)
        if has_changed:
            self.rooms.wake(room.id)
        state = backstage.state
        # A fault, or the cap on live calls, must not trap someone who is owed their pay.
        is_stuck = state.paused is not None and not state.is_held
        is_over = not screen.is_in_room or kind.is_over(state, sitting, screen.phase, participant.name)
        is_slow = not (is_over or is_stuck) and is_overdue(state, backstage.entries, now - PATIENCE_SECONDS)
        may_go_on, ends_at = is_over or is_stuck or is_slow, kind.ends_at(room, sitting)
        return Place(participant, place.screens, room, sitting, may_go_on, ends_at=ends_at, is_slow=is_slow)

    def _sitting(self, people: Sequence[Participant], trial: Trial) -> Sitting[Any, Any]:
        kind, first = trial.kind, people[0]
        key = (first.design, trial.stage.name, str(trial.task["id"]))
        if key not in self._tasks:
            self._tasks[key] = kind.task_shape.model_validate(trial.task)
        return Sitting(
            task=self._tasks[key],
            settings=kind.settings_shape.model_validate(kind.settings_in(trial.settings)),
            members=[each.name for each in people],
            seed=f"{self.study.design_of(first).seed}/{first.condition}/{first.rank}/{trial.key}",
            rank=first.rank,
            place=trial.place,
        )

    def _leave(self, place: Place, screen: Screen, fields: Mapping[str, str], tried: int) -> bool:
        participant, items = place.participant, screen.items
        answers, measures = read_answers(items, fields), None
        for item in (item for item in items if item.type == "task" and answers[item.id]):
            picked = screen.compared[item.choices.index(str(answers[item.id]))]
            answers[item.id] = picked.within.name if picked.within.levels else str(picked.task["id"])
        if screen.trial and screen.is_in_room:
            assert place.room and place.sitting
            state = Backstage(place.room).state
            measures = screen.trial.kind.measures(state, place.sitting, screen.phase, participant.name)
        now = self.clock()
        response = Response(
            seconds=now - participant.moved_at, answers=answers, measures=measures, tries=tried + 1
        )
        return _go_on(self.study, participant, screen, response, now)


def _go_on(study: Study, participant: Participant, screen: Screen, response: Response, now: float) -> bool:
    """The response and the move are one transaction. False where they are to try a check again."""
    stage, position = screen.stage, participant.position
    with study.database.writing() as connection:
        _require_unmoved(connection, participant)
        tries = stage.tries if isinstance(stage, Questions) and stage.kind == "comprehension" else 0
        earlier = responses_of(connection, participant.id).get(position) if tries else None
        if earlier and earlier.answers == response.answers and earlier.tries >= response.tries:
            return False  # The same answers from the same page.
        response = response.model_copy(update={"tries": earlier.tries + 1 if earlier else 1})
        respond(connection, participant.id, position, response)
        if not tries or all(is_right(item, response.answers[item.id]) for item in screen.items):
            participant = _moved(study, connection, participant, screen, now)
        elif response.tries < tries:
            return False
        else:
            participant = participants.change(connection, participant, status="screened_out", moved_at=now)
    if screen.trial:
        notices.announce(study.database, participant.id)  # For their other tabs.
    if participant.status == "active" and study.screens_of(participant)[position + 1].stage.kind == "lobby":
        notices.announce(study.database, lobby_topic(study))
    return True


def _decline(study: Study, participant: Participant, now: float) -> None:
    with study.database.writing() as connection:
        _require_unmoved(connection, participant)
        participants.change(connection, participant, status="no_consent", moved_at=now)


def _moved(
    study: Study, connection: sa.Connection, participant: Participant, screen: Screen, now: float
) -> Participant:
    position = participant.position + 1
    participant = participants.change(connection, participant, position=position, moved_at=now, seen_at=now)
    # Someone with no condition runs out of screens at the first stage that needs one.
    has_more_stages = screen.stage is not study.design_of(participant).stages[-1]
    if participant.condition is None and has_more_stages and position == len(study.screens_of(participant)):
        participant = enrolment.assigned(study, connection, participant, now)
    if participant.status == "active" and position == len(study.screens_of(participant)):
        marked = bookkeeping_of(connection, participant.id).prolific_status
        return participants.change(connection, participant, status=marked if marked in UNPAID else "finished")
    return participant


def _require_unmoved(connection: sa.Connection, participant: Participant) -> None:
    if not participants.listed(connection, id=participant.id, position=participant.position, status="active"):
        raise Outdated(MOVED_ON)

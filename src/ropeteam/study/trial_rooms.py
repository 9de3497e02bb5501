"""The room of each trial: its id, its opening, who is still in it, and the cap on its model's calls."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ropeteam.oversight.policy import Policy
from ropeteam.room import events as e
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.fold import after
from ropeteam.room.log import Entry, Log
from ropeteam.room.opening import today_in
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.state import State
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.store import participants
from ropeteam.store.participants import Participant
from ropeteam.study.enrolment import ABSENT_SECONDS
from ropeteam.study.itinerary import Trial
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Sitting
from ropeteam.values.errors import ModelError, StoreError
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel


class Rooms(Protocol):
    """Who keeps the rooms going: a server's host, or a simulation."""

    async def room(self, room: str, member: str = e.OWNER) -> AsyncRoom: ...

    def wake(self, room: str) -> None: ...

    async def delete(self, room: AsyncRoom) -> None: ...


def room_id(participant: Participant, trial: Trial) -> str:
    """Worked out, not drawn, so that a second tab or a restart can't open a second room."""
    unit = (trial.is_shared and participant.group_id) or participant.id
    return hashlib.sha256(f"{unit}/{trial.key}".encode()).hexdigest()[:14]


async def people_in(study: Study, participant: Participant, trial: Trial) -> list[Participant]:
    if not (trial.is_shared and participant.group_id):
        return [participant]
    group = await asyncio.to_thread(study.database.read, participants.listed, group_id=participant.group_id)
    return sorted(group, key=lambda each: each.name)


async def room_for(
    study: Study, rooms: Rooms, people: Sequence[Participant], trial: Trial, sitting: Sitting[Any, Any]
) -> AsyncRoom:
    """The owner's handle on the trial's room, which opens at the first call."""
    room = room_id(people[0], trial)
    try:
        return await rooms.room(room)
    except NoSuchRoom:
        opening = await asyncio.to_thread(trial.kind.opening, sitting)
    sources = e.Sources(world=opening.world, folder=str(study.folder))
    bench = Workbench(sources)
    try:
        tools = await bench.list_tools()
    finally:
        await bench.close()
    opened = e.RoomOpened(
        request=opening.request,
        today=today_in(sources),
        sources=sources,
        policy=Policy(),
        purpose=opening.purpose,
        owner_takes_part=False,
    )
    events = [
        e.SettingsChosen(settings=opening.settings, model=None),
        e.ToolsListed(tools=tools),
        *(e.MemberJoined(member=name) for name in sitting.members),
        *opening.events,
    ]

    def begin() -> None:
        with study.database.writing() as connection:
            seated = [each.id for each in people if each.status != "withdrawn"]
            participants.seat(connection, room, seated)
        log = Log(study.database, room)
        try:
            log.begin(opened, events, e.OWNER)
        except StoreError as error:
            try:
                log.catch_up()  # Another tab or member was first.
            except NoSuchRoom:
                raise error from None

    await asyncio.to_thread(begin)
    handle = await rooms.room(room)
    rooms.wake(room)
    return handle


def comings_and_goings(
    state: State, trial: Trial, people: Sequence[Participant], now: float
) -> list[e.Event]:
    """Once a trial is over for all, its record stays as its people left it."""
    events: list[e.Event] = []
    for each in () if trial.kind.has_ended(state) else people:
        is_there = each.status == "active" and each.seen_at >= now - ABSENT_SECONDS
        # A withdrawal takes someone out of the room, and leaving hands their steps to the others.
        is_in_it = each.name in state.members or each.name in state.team.profiles
        if is_there and each.name not in state.members:
            events.append(e.MemberJoined(member=each.name))
        elif not is_there and each.status != "finished" and is_in_it:
            events.append(e.MemberLeft(member=each.name))
    return events


def is_overdue(state: State, entries: Sequence[Entry], due_since: float) -> bool:
    """Whether the teammate has had work since that time, with nothing to show. Messages reset nothing."""
    lately = [each for each in entries if each.at > due_since]
    if state.status != "working" or any(
        each.actor == e.TEAMMATE and not isinstance(each.event, e.ModelUsed) for each in lately
    ):
        return False
    then = State(state.room, state.opened)
    for each in (earlier := entries[: len(entries) - len(lately)]):
        then = after(then, [each.event], each.actor)
    return bool(earlier) and then.status == "working"


class CappedModel(WrappedModel):
    """In a group's room, a call counts against the member who has used the fewest."""

    def __init__(self, model: Model, study: Study, room: str) -> None:
        super().__init__(model)
        self._study, self._room = study, room

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        await asyncio.to_thread(self._count)
        return await self.model.generate(prompt, on_text)

    def _count(self) -> None:
        with self._study.database.writing() as connection:
            seated = participants.seated_in(connection, self._room)
            payer = min(seated, key=lambda each: each.live_calls, default=None)
            if payer and payer.live_calls >= self._study.design_of(payer).live_calls:
                raise ModelError("The teammate has used up what this study allows it.")
            if payer:
                participants.change(connection, payer, live_calls=payer.live_calls + 1)

"""Erasing what those who withdraw have given, and what previews leave behind."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from ropeteam.monitoring.logger import Logger
from ropeteam.room import events as e
from ropeteam.room.erasing import erased, quotations_of
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.store import notices, participants
from ropeteam.store.participants import Participant
from ropeteam.study.study import Response, Study, bookkeeping_of, note, respond, responses_of
from ropeteam.study.tasks.group_steering import evaluation_by_the_group
from ropeteam.study.trial_rooms import Rooms, room_id
from ropeteam.values.errors import StoreError

_logger = Logger(__name__)


async def withdraw(study: Study, rooms: Rooms, participant: Participant, now: float) -> None:
    """A pseudonym stays, with the condition and version that it was given, so that it can be counted."""

    def forget() -> None:
        with study.database.writing() as connection:
            _forget(connection, participant)
            times = dict.fromkeys(("arrived_at", "moved_at", "seen_at"), now)
            participants.change(
                connection, participant, status="withdrawn", position=0, live_calls=0, **times
            )
        notices.announce(study.database, participant.group_id or participant.id)

    await asyncio.to_thread(forget)
    if not await erase_due_rooms(study, rooms):  # Erasing from a room also wipes what was deleted before.
        await asyncio.to_thread(_wipe_traces, study)


async def erase_due_rooms(study: Study, rooms: Rooms) -> int:
    """Whatever the withdrawn still have in rooms, also after a crash. It gives how many rooms that was."""
    shared = await asyncio.to_thread(erase_from_shared_rooms, study)
    for room in shared:
        with suppress(NoSuchRoom):
            await rooms.room(room)  # Reading it drops what this process held of it.
    theirs = await asyncio.to_thread(_rooms_of_the_withdrawn, study)
    abandoned = [
        room for room, seated in theirs.items() if all(each.status == "withdrawn" for each in seated)
    ]
    await _delete(study, rooms, abandoned)
    return len(shared) + len(abandoned)


def erase_from_shared_rooms(study: Study) -> list[str]:
    """It blocks, and gives the rooms that it changed."""
    shared = {
        room: leavers
        for room, seated in _rooms_of_the_withdrawn(study).items()
        if len(leavers := [each for each in seated if each.status == "withdrawn"]) < len(seated)
    }
    for room, leavers in shared.items():
        for each in leavers:
            with suppress(NoSuchRoom):
                _erase_from(study, Log(study.database, room), each)
            with study.database.writing() as connection:
                _forget(connection, each)  # The room may have added to their profile since.
                participants.give_up_seat(connection, room, each.id)
        notices.announce(study.database, room)
    if shared:
        _wipe_traces(study)
    return list(shared)


def _erase_from(study: Study, log: Log, leaver: Participant) -> None:
    """Quotations go first, while the log still tells what the leaver's words were."""
    log.catch_up()
    quotations = quotations_of(log.entries(e.TEAMMATE), leaver.name)
    _change_responses(
        study, log.room, lambda response, _: {"answers": quotations.removed_from(response.answers)}
    )
    log.rewrite(leaver.name, partial(erased, member=leaver.name))
    # The group's mean as it was would give the leaver's score away.
    recounted = evaluation_by_the_group(Log(study.database, log.room).catch_up())

    def recount(response: Response, is_about_it: bool) -> dict[str, Any]:
        measures = response.measures or {}
        return (
            {"measures": measures | recounted} if is_about_it and recounted.keys() <= measures.keys() else {}
        )

    _change_responses(study, log.room, recount)


def _change_responses(study: Study, room: str, changes: Callable[[Response, bool], dict[str, Any]]) -> None:
    """Of all who sat in the room. `changes` is also told whether a response is about that room."""
    seated = study.database.read(participants.seated_in, room)
    screens = {each: study.screens_of(each) for each in seated if each.status != "withdrawn"}
    with study.database.writing() as connection:
        for each, theirs in screens.items():
            for position, response in responses_of(connection, each.id).items():
                trial = theirs[position].trial
                update = changes(response, trial is not None and room_id(each, trial) == room)
                if (changed := response.model_copy(update=update)) != response:
                    respond(connection, each.id, position, changed)


async def erase_previews(study: Study, rooms: Rooms, now: float) -> None:
    """On PostgreSQL another server may be showing one, so those in recent use stay."""

    def erasable() -> tuple[list[Participant], list[str]]:
        with study.database.reading() as connection:
            previews = [
                each
                for each in participants.listed(connection, study=study.id, is_preview=True)
                if not study.database.is_postgresql or study.status_of(each, now) != "active"
            ]
            theirs = [room for each in previews for room in participants.rooms_of(connection, id=each.id)]
            return previews, theirs

    def remove() -> None:
        with study.database.writing() as connection:
            for each in previews:
                participants.remove(connection, each)

    previews, their_rooms = await asyncio.to_thread(erasable)
    await _delete(study, rooms, their_rooms)
    await asyncio.to_thread(remove)


def _rooms_of_the_withdrawn(study: Study) -> dict[str, list[Participant]]:
    with study.database.reading() as connection:
        found = participants.rooms_of(connection, study=study.id, status="withdrawn")
        return {room: participants.seated_in(connection, room) for room in found}


def _forget(connection: sa.Connection, participant: Participant) -> None:
    files = bookkeeping_of(connection, participant.id).bonuses
    participants.forget(connection, participant)
    if files:  # Their names stay taken, or a later bonus would come in a file that looks paid.
        note(connection, participant.id, bonuses=dict.fromkeys(files, 0.0))


def _wipe_traces(study: Study) -> None:
    try:
        study.database.erase_deleted()
    except StoreError as error:
        _logger.warning("Traces of a withdrawal could not be erased", error)


async def _delete(study: Study, rooms: Rooms, doomed: Iterable[str]) -> None:
    def unseat(room: str) -> None:
        with study.database.writing() as connection:
            for each in participants.seated_in(connection, room):
                _forget(connection, each)  # The room may have added to their profile since.
            participants.unseat(connection, room)

    for room in doomed:
        with suppress(NoSuchRoom):
            await rooms.delete(await rooms.room(room))
        await asyncio.to_thread(unseat, room)

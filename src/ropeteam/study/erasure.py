"""Erasing what those who withdraw have given, and what previews leave behind."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from ropeteam.monitoring.logger import Logger
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.store import notices, participants
from ropeteam.store.participants import Participant
from ropeteam.study.study import Study
from ropeteam.study.trial_rooms import Rooms
from ropeteam.values.errors import StoreError

_logger = Logger(__name__)


async def withdraw(study: Study, rooms: Rooms, participant: Participant, now: float) -> None:
    """Only a pseudonym with the status `withdrawn` stays."""

    def forget() -> None:
        with study.database.writing() as connection:
            participants.forget(connection, participant)
            blank: dict[str, participants.Cell] = {
                "condition": None,
                "position": 0,
                "rank": 0,
                "live_calls": 0,
            }
            times = dict.fromkeys(("arrived_at", "moved_at", "seen_at"), now)
            participants.change(connection, participant, status="withdrawn", **blank, **times)
        notices.announce(study.database, participant.group_id or participant.id)

    await asyncio.to_thread(forget)
    if not await erase_due_rooms(study, rooms, now):  # Erasing a room also wipes what was deleted before it.
        try:
            await asyncio.to_thread(study.database.erase_deleted)
        except StoreError as error:
            _logger.warning("Traces of a withdrawal could not be erased", error)


async def erase_due_rooms(study: Study, rooms: Rooms, now: float) -> int:
    """A group's room is erased whole, since others quote a member's words, once nobody is active in it."""

    def due() -> list[str]:
        with study.database.reading() as connection:

            def is_in_use(room: str) -> bool:
                seated = participants.seated_in(connection, room)
                return any(study.status_of(each, now) == "active" for each in seated)

            doomed = participants.rooms_of(connection, study=study.id, status="withdrawn")
            return [room for room in doomed if not is_in_use(room)]

    found = await asyncio.to_thread(due)
    await _erase(study, rooms, found)
    return len(found)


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
    await _erase(study, rooms, their_rooms)
    await asyncio.to_thread(remove)


async def _erase(study: Study, rooms: Rooms, doomed: Iterable[str]) -> None:
    def unseat(room: str) -> None:
        with study.database.writing() as connection:
            for each in participants.seated_in(connection, room):
                if each.status == "withdrawn":
                    participants.forget(connection, each)  # The room may have added to their profile since.
            participants.unseat(connection, room)

    for room in doomed:
        with suppress(NoSuchRoom):
            await rooms.delete(await rooms.room(room))
        await asyncio.to_thread(unseat, room)

"""A study: its folder, its design, and its database, with what is stored there of each participant."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from ropeteam.store import participants
from ropeteam.store.database import Database, database_location
from ropeteam.store.participants import Participant
from ropeteam.study.design import Design
from ropeteam.study.design_file import load_design
from ropeteam.study.itinerary import Screen, itinerary
from ropeteam.study.tasks.kind import Row
from ropeteam.text.files import home_folder
from ropeteam.values.base import Frozen

_ITINERARIES_KEPT = 2_000
_BOOKKEEPING_AT = -1
"""It is kept among their responses, before the first screen's, so it is backed up and erased with them."""

UNPAID = ("returned", "rejected")
"""Prolific gives these places to others, and so does the study. One that timed out can still be approved."""


def data_path(study: str, *, simulated: bool) -> Path:
    return (home_folder() / "studies" / f"{study}{'.simulated' if simulated else ''}.db").absolute()


def data_location(study: str, *, simulated: bool) -> Path | str:
    """Apart from everyday rooms, unless `ROPETEAM_DB` says where. Simulated data always has its own file."""
    if os.environ.get("ROPETEAM_DB") and not simulated:
        return database_location()
    return data_path(study, simulated=simulated)


class Study:
    def __init__(self, folder: Path, *, simulated: bool = False) -> None:
        loaded = load_design(folder)
        self.folder, self.design, self.digest = folder.absolute(), loaded.design, loaded.digest
        self.warnings = loaded.warnings
        self.id, self.is_simulated = self.design.id, simulated
        self.database = Database(data_location(self.id, simulated=simulated), is_scratch=simulated)
        self._designs = {self.digest: self.design}
        self._itinerary = lru_cache(_ITINERARIES_KEPT)(
            lambda digest, *who: itinerary(self.design_with(digest), *who)
        )
        self._numbers: dict[str, int] = {}
        self.was_latest = self.database.read(participants.design_digests, self.id)[-1:] == [self.digest]
        """Whether this process has seen its design be the latest on record."""

    def versions(self) -> list[participants.DesignVersion]:
        """The design that the first participant arrived under, then each amendment."""
        return self.database.read(participants.design_versions, self.id)

    def design_with(self, digest: str) -> Design:
        """Always the same object, since screens point into it."""
        if digest not in self._designs:
            for each in self.versions():
                if each.digest not in self._designs:
                    self._designs.setdefault(each.digest, Design.model_validate_json(each.payload))
        return self._designs[digest]

    def version_number(self, digest: str) -> int:
        """From 1. A design that is returned to has the number that it had."""
        if digest not in self._numbers:
            distinct = dict.fromkeys(self.database.read(participants.design_digests, self.id))
            self._numbers = {each: number for number, each in enumerate(distinct, 1)}
        return self._numbers[digest]

    def design_of(self, participant: Participant) -> Design:
        return self.design_with(participant.design)

    def screens_of(self, participant: Participant) -> list[Screen]:
        return self._itinerary(participant.design, participant.condition, participant.rank)

    def status_of(self, participant: Participant, now: float) -> str:
        """A dropout is only someone not seen for a while, so one who returns is active again."""
        is_idle = participant.seen_at < now - self.design.idle_minutes * 60
        return "dropped" if participant.status == "active" and is_idle else participant.status


class Response(Frozen):
    seconds: float
    answers: Row = Field(default_factory=dict)
    tries: int = 1
    measures: Row | None = None
    """On the screen of each phase of a trial."""
    overrides: Row = Field(default_factory=dict)
    """Measures that a researcher has set."""


def responses_of(connection: sa.Connection, participant: str) -> dict[int, Response]:
    return responses_in(participants.responses_by(connection, id=participant)[participant])


def responses_in(stored: Mapping[int, str]) -> dict[int, Response]:
    """Without their bookkeeping."""
    return {at: Response.model_validate_json(payload) for at, payload in stored.items() if at >= 0}


def respond(connection: sa.Connection, participant: str, position: int, response: Response) -> None:
    participants.respond(connection, participant, position, response.model_dump_json(exclude_defaults=True))


class Fault(Frozen):
    """A request that the server failed. It holds nobody's words."""

    at: float
    cause: str
    route: str
    position: int | None = None


class Bookkeeping(Frozen):
    faults: tuple[Fault, ...] = ()
    prolific_status: str | None = None
    """Of their submission, as Prolific's export last gave it."""
    bonuses: dict[str, float] = Field(default_factory=dict)
    """What each bonus file lists for them, by its name."""


def bookkeeping_in(stored: Mapping[int, str]) -> Bookkeeping:
    return Bookkeeping.model_validate_json(stored.get(_BOOKKEEPING_AT, "{}"))


def bookkeeping_of(connection: sa.Connection, participant: str) -> Bookkeeping:
    return bookkeeping_in(participants.responses_by(connection, _BOOKKEEPING_AT, id=participant)[participant])


def all_bookkeeping(connection: sa.Connection, study: str) -> dict[str, Bookkeeping]:
    """Of those who have any."""
    stored = participants.responses_by(connection, _BOOKKEEPING_AT, study=study)
    return {participant: bookkeeping_in(rows) for participant, rows in stored.items()}


def note(connection: sa.Connection, participant: str, **changes: Any) -> None:
    changed = bookkeeping_of(connection, participant).model_copy(update=changes)
    participants.respond(
        connection, participant, _BOOKKEEPING_AT, changed.model_dump_json(exclude_defaults=True)
    )

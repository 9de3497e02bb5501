"""What is stored of a participant: their response to each screen, and what the study notes about them."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from ropeteam.store import participants
from ropeteam.study.tasks.kind import Row
from ropeteam.values.base import Frozen

_POSITION = -1
"""It is kept among their responses, before the first screen's, so it is backed up and erased with them."""

UNPAID = ("returned", "rejected")
"""Prolific gives these places to others, and so does the study. One that timed out can still be approved."""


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
    return Bookkeeping.model_validate_json(stored.get(_POSITION, "{}"))


def bookkeeping_of(connection: sa.Connection, participant: str) -> Bookkeeping:
    return bookkeeping_in(participants.responses_by(connection, _POSITION, id=participant)[participant])


def all_bookkeeping(connection: sa.Connection, study: str) -> dict[str, Bookkeeping]:
    """Of those who have any."""
    stored = participants.responses_by(connection, _POSITION, study=study)
    return {participant: bookkeeping_in(rows) for participant, rows in stored.items()}


def note(connection: sa.Connection, participant: str, **changes: Any) -> None:
    changed = bookkeeping_of(connection, participant).model_copy(update=changes)
    participants.respond(connection, participant, _POSITION, changed.model_dump_json(exclude_defaults=True))

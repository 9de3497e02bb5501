"""What is kept of each screen that a participant has been through."""

import sqlalchemy as sa
from pydantic import Field

from ropeteam.store import participants
from ropeteam.study.tasks.kind import Row
from ropeteam.values.base import Frozen


class Response(Frozen):
    seconds: float
    answers: Row = Field(default_factory=dict)
    tries: int = 1
    measures: Row | None = None
    """On the screen of each phase of a trial."""
    overrides: Row = Field(default_factory=dict)
    """Measures that a researcher has set."""


def responses_of(connection: sa.Connection, participant: str) -> dict[int, Response]:
    stored = participants.responses_of(connection, participant)
    return {position: Response.model_validate_json(payload) for position, payload in stored.items()}


def respond(connection: sa.Connection, participant: str, position: int, response: Response) -> None:
    participants.respond(connection, participant, position, response.model_dump_json(exclude_defaults=True))

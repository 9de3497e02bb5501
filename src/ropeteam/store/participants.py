"""Studies' participants, and the designs that they arrived under.

Each function works inside the caller's transaction, so that steps can be joined.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from ropeteam.store.backend import Statement
from ropeteam.store.schema import (
    designs,
    lessons,
    participant_keys,
    participants,
    profiles,
    responses,
    study_rooms,
)
from ropeteam.store.tokens import digest_of

Cell = str | float | None

_columns = participants.c

_WITH_KEY = Statement(
    sa.select(participants).join(participant_keys).where(participant_keys.c.digest == sa.bindparam("digest"))
)
_RESPOND = Statement(responses.insert(), "participant", "position", "payload")
_TAKE_BACK = Statement(
    responses.delete().filter_by(participant=sa.bindparam("participant"), position=sa.bindparam("position"))
)
_SEAT = Statement(study_rooms.insert(), "room", "participant")
_UNSEAT = Statement(study_rooms.delete().filter_by(room=sa.bindparam("room")))


class Participant(NamedTuple):
    id: str
    study: str
    design: str
    """The hash of the design that they arrived under, and stay under."""
    is_preview: bool
    status: str
    """`active` until they end with an outcome."""
    position: int
    """Their screen."""
    condition: str | None
    rank: int
    """How many people, or groups, were given their condition before them."""
    group_id: str | None
    name: str
    """What they are called in rooms."""
    live_calls: int
    arrived_at: float
    moved_at: float
    """When they reached their screen, or ended."""
    seen_at: float


def add(connection: sa.Connection, participant: Participant) -> None:
    connection.execute(participants.insert(), participant._asdict())


def change(connection: sa.Connection, participant: Participant, **changes: Cell) -> Participant:
    _changing(*changes).change(connection, {"whose": participant.id, **changes})
    return participant._replace(**changes)  # type: ignore[arg-type]


def listed(connection: sa.Connection, /, **equal_to: Cell) -> list[Participant]:
    """In order of arrival."""
    query = _listing(tuple((name, value is None) for name, value in equal_to.items()))
    return [_participant(row) for row in query.rows(connection, equal_to)]


def places(connection: sa.Connection, study: str, *, seen_since: float | None = None) -> Counter[str]:
    """How many people or groups each condition was given. With a time: only the finished and the active."""
    unit = sa.func.coalesce(_columns.group_id, _columns.id)
    query = sa.select(_columns.condition, sa.func.count(unit.distinct())).group_by(_columns.condition)
    query = query.where(_columns.study == study, _columns.condition.is_not(None), ~_columns.is_preview)
    if seen_since is not None:
        is_active = (_columns.status == "active") & (_columns.seen_at >= seen_since)
        query = query.where((_columns.status == "finished") | is_active)
    return Counter(dict(connection.execute(query).all()))


def count_groups(connection: sa.Connection) -> int:
    """In all studies, since they share the names of members."""
    return connection.scalar(sa.select(sa.func.count(_columns.group_id.distinct()))) or 0


def add_key(connection: sa.Connection, participant: str, key: str, payload: str | None = None) -> None:
    """A key finds its participant again: a browser's token, or a recruiter's id. Only its digest is kept."""
    row = {"digest": digest_of(key), "participant": participant, "payload": payload}
    connection.execute(participant_keys.insert(), row)


def change_key(connection: sa.Connection, key: str, payload: str) -> None:
    connection.execute(participant_keys.update().filter_by(digest=digest_of(key)).values(payload=payload))


def with_key(connection: sa.Connection, key: str) -> Participant | None:
    return next(map(_participant, _WITH_KEY.rows(connection, {"digest": digest_of(key)})), None)


def recruiters_ids(connection: sa.Connection, /, **equal_to: object) -> dict[str, str]:
    keys = participant_keys.c
    query = sa.select(keys.participant, keys.payload).join(participants)
    rows = connection.execute(query.where(*_matching(equal_to), keys.payload.is_not(None)))
    return dict(rows.all())


def respond(connection: sa.Connection, participant: str, position: int, payload: str) -> None:
    place: dict[str, Cell] = {"participant": participant, "position": position}
    _TAKE_BACK.change(connection, place)
    _RESPOND.change(connection, {**place, "payload": payload})


def responses_by(
    connection: sa.Connection, only_at: int | None = None, /, **equal_to: object
) -> defaultdict[str, dict[int, str]]:
    """Each participant's, by position."""
    query = sa.select(responses).join(participants).where(*_matching(equal_to))
    if only_at is not None:
        query = query.where(responses.c.position == only_at)
    found = defaultdict[str, dict[int, str]](dict)
    for participant, position, payload in connection.execute(query.order_by(responses.c.position)).all():
        found[participant][position] = payload
    return found


def seat(connection: sa.Connection, room: str, people: Collection[str]) -> None:
    unseat(connection, room)
    _SEAT.change(connection, *({"room": room, "participant": each} for each in people))


def seated_in(connection: sa.Connection, room: str) -> list[Participant]:
    query = sa.select(participants).join(study_rooms).where(study_rooms.c.room == room)
    return [Participant(*row) for row in connection.execute(query.order_by(_columns.name))]


def rooms_of(connection: sa.Connection, **equal_to: object) -> list[str]:
    query = sa.select(study_rooms.c.room).distinct().join(participants)
    return list(connection.scalars(query.where(*_matching(equal_to))))


def unseat(connection: sa.Connection, room: str) -> None:
    _UNSEAT.change(connection, {"room": room})


def give_up_seat(connection: sa.Connection, room: str, participant: str) -> None:
    connection.execute(study_rooms.delete().filter_by(room=room, participant=participant))


def forget(connection: sa.Connection, participant: Participant) -> None:
    """All that they gave outside rooms. The digests of their keys stay, so that they can't come in anew."""
    connection.execute(responses.delete().filter_by(participant=participant.id))
    recruited = participant_keys.update().where(participant_keys.c.payload.is_not(None))
    connection.execute(recruited.filter_by(participant=participant.id).values(payload="{}"))
    for table in (lessons, profiles):
        connection.execute(table.delete().where(table.c.person == participant.id))


def remove(connection: sa.Connection, participant: Participant) -> None:
    forget(connection, participant)
    for table in (participant_keys, study_rooms):
        connection.execute(table.delete().filter_by(participant=participant.id))
    connection.execute(participants.delete().filter_by(id=participant.id))


def _participant(row: Sequence[Any]) -> Participant:
    participant = Participant(*row)
    return participant._replace(is_preview=bool(participant.is_preview))


@cache
def _listing(columns: tuple[tuple[str, bool], ...]) -> Statement:
    equal_to: dict[str, Any] = {name: None if is_null else sa.bindparam(name) for name, is_null in columns}
    return Statement(sa.select(participants).filter_by(**equal_to).order_by(_columns.arrived_at, _columns.id))


@cache
def _changing(*columns: str) -> Statement:
    return Statement(participants.update().where(_columns.id == sa.bindparam("whose")), *columns)


def _matching(equal_to: Mapping[str, object]) -> list[sa.ColumnElement[bool]]:
    return [_columns[name] == value for name, value in equal_to.items()]


class DesignVersion(NamedTuple):
    digest: str
    at: float
    payload: str


def add_design(connection: sa.Connection, study: str, version: DesignVersion) -> None:
    number = len(design_digests(connection, study)) + 1
    connection.execute(designs.insert(), {"study": study, "number": number, **version._asdict()})


def design_digests(connection: sa.Connection, study: str) -> list[str]:
    query = sa.select(designs.c.digest).filter_by(study=study)
    return list(connection.scalars(query.order_by(designs.c.number)))


def design_versions(connection: sa.Connection, study: str) -> list[DesignVersion]:
    query = sa.select(*(designs.c[name] for name in DesignVersion._fields)).filter_by(study=study)
    return [DesignVersion(*row) for row in connection.execute(query.order_by(designs.c.number))]

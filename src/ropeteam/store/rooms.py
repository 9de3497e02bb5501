"""The list of rooms, which is read without their logs."""

import glob
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store import checkpoints, notices, people, revocations
from ropeteam.store.backend import Statement
from ropeteam.store.database import Database
from ropeteam.store.schema import Text, events, participants, rooms, study_rooms, tokens


class Row(NamedTuple):
    id: str
    last_seq: int
    changed_at: float
    status: str
    request: str
    need: str


RECENT_ROOMS = 5_000

_older = rooms.alias().c.opened_at
_IS_RECENT = (
    rooms.c.opened_at
    > sa.select(_older).order_by(_older.desc()).offset(RECENT_ROOMS).limit(1).scalar_subquery()
)
_STUDY = Statement(
    sa.select(participants.c.study).join(study_rooms).where(study_rooms.c.room == sa.bindparam("room"))
)


def listed(
    database: Database,
    *,
    among: Collection[str] | None = None,
    study: str | None = None,
    status: str | None = None,
    due_by: float | None = None,
    search: str = "",
    limit: int | None = None,
) -> list[Row]:
    """Newest first. Each word of `search` must be in the room's request, id or status, in any case.

    `due_by` keeps the rooms that have a wake-up at or before that time, the earliest first.
    """
    query = sa.select(*(rooms.c[name] for name in Row._fields)).where(*_kept(among, status), of_study(study))
    query = query.where(*(_has_word(database, word) for word in search.split())).limit(limit)

    def found(*kept: sa.ColumnElement[bool], by: sa.ColumnElement[float]) -> list[Row]:
        return [Row(*row) for row in database.rows(query.where(*kept).order_by(by))]

    if due_by is not None:
        return found(rooms.c.wake_at <= due_by, by=rooms.c.wake_at)
    if not search.strip():
        return found(by=rooms.c.opened_at.desc())
    # Going through the index is quick only if it ends early. So it serves for the newest rooms, and if
    # too few of them match, the table is read straight through: `+ 0` keeps the index out of it.
    if limit and len(newest := found(_IS_RECENT, by=rooms.c.opened_at.desc())) == limit:
        return newest
    return found(by=(rooms.c.opened_at + 0).desc())


def count(database: Database, *, among: Collection[str] | None = None, status: str | None = None) -> int:
    query = sa.select(sa.func.count()).select_from(rooms).where(*_kept(among, status))
    return int(database.scalars(query)[0])


def study_of(database: Database, room: str) -> str | None:
    return next((study for (study,) in database.read(_STUDY.rows, {"room": room})), None)


def of_study(study: str | None) -> sa.ColumnElement[bool]:
    """Keeps one study's rooms, or with None all rooms."""
    its_own = sa.select(study_rooms.c.room).join(participants).where(participants.c.study == study)
    return rooms.c.id.in_(its_own) if study else sa.true()


def delete(database: Database, room: str) -> None:
    with database.writing() as connection:
        # An append that is under way lands first, and a later one finds no room.
        if changed_at := connection.scalar(
            sa.select(rooms.c.changed_at).filter_by(id=room).with_for_update()
        ):
            revocations.note(connection, room, changed_at)
        people.remove_from(connection, room)
        checkpoints.remove(connection, room)
        connection.execute(events.delete().where(events.c.room == room))
        connection.execute(tokens.delete().where(tokens.c.room == room))
        connection.execute(rooms.delete().where(rooms.c.id == room))
    notices.announce(database, room)
    database.erase_deleted()


def _kept(among: Collection[str] | None, status: str | None) -> Iterator[sa.ColumnElement[bool]]:
    if among is not None:
        yield rooms.c.id.in_(among)
    if status is not None:
        yield rooms.c.status == status


def _has_word(database: Database, word: str) -> sa.ColumnElement[bool]:
    """LIKE is several times quicker where it folds only ASCII, so other letters are listed in both cases."""
    request, is_postgresql = rooms.c.request, database.is_postgresql
    if any(not letter.isascii() and letter.swapcase() != letter for letter in word):
        if is_postgresql:
            return request.regexp_match(_in_any_case(word, re.escape))
        # GLOB is quick only where it starts with a plain letter.
        rest = _in_any_case(word[1:], glob.escape)
        return sa.or_(*(request.bool_op("GLOB")(f"*{glob.escape(each)}{rest}*") for each in _cases(word[0])))
    texts = [
        sa.func.lower(request.collate("C"), type_=Text) if is_postgresql else request,
        rooms.c.id,
        rooms.c.status,
    ]
    pattern = re.sub("([/%_])", r"/\1", word.lower())
    return sa.or_(*(each.like(f"%{pattern}%", escape="/") for each in texts))


def _in_any_case(word: str, escaped: Callable[[str], str]) -> str:
    return "".join(f"[{_cases(each)}]" if each.isalpha() else escaped(each) for each in word)


def _cases(letter: str) -> str:
    forms = {letter, letter.lower(), letter.upper(), *("ςσ" if letter.upper() == "Σ" else "")}
    return "".join(sorted(each for each in forms if len(each) == 1))

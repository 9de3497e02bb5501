"""Adding the rows of a backup's copy to the database, inside the caller's transaction."""

from collections.abc import Mapping
from importlib import import_module
from itertools import groupby

import sqlalchemy as sa

from ropeteam.store import participants
from ropeteam.store import schema as s
from ropeteam.store.backups.copies import batches
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError


def add_all(copy: Database, target: sa.Connection, longer: Mapping[str, int]) -> None:
    """`longer` is from `Overlap`. Logs only grow, so a server that has them in memory reads on."""
    insert = import_module(f"sqlalchemy.dialects.{target.dialect.name}").insert
    with copy.writing() as source:
        for room, length in longer.items():
            _lengthen(source, target, room, length)
        for table in s.metadata.sorted_tables:
            if table is s.designs:
                _add_designs(source, target)
                continue
            # The database's own row wins. Only two logs must never mix.
            statement = table.insert() if table is s.events else insert(table).on_conflict_do_nothing()
            for rows in batches(source, sa.select(table)):
                target.execute(statement, rows)


def _lengthen(source: sa.Connection, target: sa.Connection, room: str, length: int) -> None:
    row = source.execute(sa.select(s.rooms).filter_by(id=room)).one()._asdict()
    if not target.execute(s.rooms.update().filter_by(id=room, last_seq=length).values(row)).rowcount:
        raise StoreError(f"Room {room} went on during the restore, so nothing was restored. Try again.")
    source.execute(s.events.delete().where(s.events.c.room == room, s.events.c.seq <= length))


def _add_designs(source: sa.Connection, target: sa.Connection) -> None:
    """The two lists of a study's amendments become one, in order of time."""
    for study in source.scalars(sa.select(s.designs.c.study).distinct()).all():
        here = participants.design_versions(target, study)
        both = sorted({*here, *participants.design_versions(source, study)}, key=lambda each: each.at)
        without_repeats = [next(run) for _, run in groupby(both, key=lambda each: each.digest)]
        if here != without_repeats:
            target.execute(s.designs.delete().filter_by(study=study))
            for version in without_repeats:
                participants.add_design(target, study, version)

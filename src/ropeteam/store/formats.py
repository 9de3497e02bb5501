"""Which format a database is in, and refusing data that this release can't open."""

import re

import sqlalchemy as sa

from ropeteam.store.backend import Backend
from ropeteam.store.refusals import ForeignData, NewerData
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.store.statements import Statement

_IN_EVERY_FORMAT = {"alembic_version", "rooms", "events"}
_VERSION = Statement(sa.select(sa.table("alembic_version", sa.column("version_num"))))


def format_of(backend: Backend, connection: sa.Connection) -> str | None:
    """None for an empty database. Another program's is refused, and so is a newer release's."""
    tables = backend.tables(connection)
    if not tables:
        return None
    found = _VERSION.rows(connection, {}) if tables >= _IN_EVERY_FORMAT else ()
    version = str(found[0][0]) if found else ""
    if not re.fullmatch(r"[0-9]{4}", version):
        raise ForeignData(f"{backend.name} is another program's database. {backend.elsewhere}")
    _refuse_newer(backend, version)
    return version


def refuse_if_upgraded(backend: Backend, connection: sa.Connection) -> None:
    """For a database that was in this release's format when it was opened."""
    for (version,) in _VERSION.rows(connection, {}):
        _refuse_newer(backend, str(version))


def _refuse_newer(backend: Backend, version: str) -> None:
    if version > FORMAT_VERSION:
        raise NewerData(f"{backend.name} was written by a newer Ropeteam. Upgrade Ropeteam to open it.")

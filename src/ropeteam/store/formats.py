"""Which format a database is in, and refusing data that this release can't open."""

import re

import sqlalchemy as sa

from ropeteam.store.backend import Backend
from ropeteam.store.refusals import ForeignData, NewerData
from ropeteam.store.schema import FORMAT_VERSION

_IN_EVERY_FORMAT = {"alembic_version", "rooms", "events"}


def format_of(backend: Backend, connection: sa.Connection) -> str | None:
    """None for an empty database. Another program's is refused, and so is a newer release's."""
    tables = backend.tables(connection)
    if not tables:
        return None
    query = sa.text("SELECT version_num FROM alembic_version")
    version = str(connection.scalar(query)) if tables >= _IN_EVERY_FORMAT else ""
    if not re.fullmatch(r"[0-9]{4}", version):
        raise ForeignData(f"{backend.name} is another program's database. {backend.elsewhere}")
    if version > FORMAT_VERSION:
        raise NewerData(f"{backend.name} was written by a newer Ropeteam. Upgrade Ropeteam to open it.")
    return version

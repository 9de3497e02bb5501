"""Which format a database is in, and bringing it to this release's."""

import re
import threading

import sqlalchemy as sa

from ropeteam.store.backend import Backend
from ropeteam.store.refusals import ForeignData, NewerData
from ropeteam.store.schema import FORMAT_VERSION

_IN_EVERY_FORMAT = {"alembic_version", "rooms", "events"}

_upgrading = threading.Lock()  # Alembic keeps its connection in a global.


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


def upgrade(connection: sa.Connection, to: str = FORMAT_VERSION) -> None:
    """Inside the caller's transaction, so that it happens whole or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "ropeteam.store:migrations")
    with _upgrading:
        command.upgrade(config, to)

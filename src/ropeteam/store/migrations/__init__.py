"""Alembic migrations. A released one never changes.

Importing this is slow, so do it before the transaction begins.
"""

import threading

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext

from ropeteam.store.schema import FORMAT_VERSION

_upgrading = threading.Lock()  # Alembic keeps its connection in a global.


def upgrade(connection: sa.Connection, to: str = FORMAT_VERSION) -> None:
    """Inside the caller's transaction, so that it happens whole or not at all."""
    is_new = MigrationContext.configure(connection).get_current_revision() is None
    config = Config(attributes={"connection": connection, "is_new": is_new})
    config.set_main_option("script_location", "ropeteam.store:migrations")
    with _upgrading:
        command.upgrade(config, to)

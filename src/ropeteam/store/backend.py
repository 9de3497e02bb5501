"""What differs between SQLite and PostgreSQL."""

from contextlib import AbstractContextManager
from typing import Protocol

import sqlalchemy as sa

from ropeteam.values.errors import StoreError

PATIENCE_SECONDS = 30
"""How long a writer waits for its turn."""


class Backend(Protocol):
    name: str
    """Safe to show."""
    engine: sa.Engine
    """Its connections begin no transaction by themselves."""
    elsewhere: str
    """What to do if another program's tables are here."""

    def prepare(self) -> None:
        """Make sure that there is a place for the tables."""

    def begin(self, connection: sa.Connection, *, serial: bool) -> None: ...

    def begin_snapshot(self, connection: sa.Connection) -> None: ...

    def tables(self, connection: sa.Connection) -> set[str]: ...

    def migrating(self) -> AbstractContextManager[None]:
        """Held around the transaction that changes the format."""

    def erase_deleted(self) -> None: ...

    def close(self) -> None: ...

    def explain(self, error: BaseException) -> StoreError:
        """The driver's error, with its way out."""

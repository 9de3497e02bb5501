"""Installing and upgrading Procrastinate's tables, which it leaves to the application."""

from pathlib import Path

import sqlalchemy as sa
from procrastinate.schema import SchemaManager

from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

# Procrastinate keeps no record of its migrations, so the last one's name is the comment on its table.
_MARK = "Ropeteam, after "
_READ_MARK = sa.text(
    "SELECT coalesce(obj_description(class.oid, 'pg_class'), '') FROM pg_class AS class "
    "JOIN pg_namespace AS space ON space.oid = relnamespace "
    "WHERE relname = 'procrastinate_jobs' AND nspname = current_schema()"
)


def migrations() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def install(database: Database) -> None:
    """Processes that start together take turns. A migration's new enum value serves only once committed."""
    while _take_a_step(database):
        pass


def apply(connection: sa.Connection, script: str, up_to: Path) -> None:
    as_written = {"no_parameters": True}
    connection.exec_driver_sql(script, execution_options=as_written)
    connection.exec_driver_sql(f"COMMENT ON TABLE procrastinate_jobs IS '{_MARK}{up_to.stem}'")


def _take_a_step(database: Database) -> bool:
    known = migrations()
    marks = [_MARK + each.stem for each in known]
    with database.writing() as connection:
        mark = connection.scalar(_READ_MARK)
        if mark == marks[-1]:
            return False
        if mark is None:
            apply(connection, SchemaManager.get_schema(), known[-1])
        elif mark in marks:
            following = known[marks.index(mark) + 1]
            apply(connection, following.read_text(encoding="utf-8"), following)
        elif mark.startswith(_MARK):
            raise StoreError(
                f"The jobs in {database.name} are kept by a newer Procrastinate. "
                "Install the same releases here as on the other machines."
            )
        else:
            raise StoreError(
                f"{database.name} holds another program's Procrastinate tables. "
                "Give ROPETEAM_DB a database or a schema of its own."
            )
    return True

"""The backup file: checked copies of databases, packed whole or not at all, and unpacked again."""

import errno
import os
import re
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ropeteam.store.backend import DamagedData, ForeignData, NewerData
from ropeteam.store.database import Database
from ropeteam.store.migrations import upgrade
from ropeteam.store.schema import checkpoints, events, metadata, participants, rooms
from ropeteam.values.errors import BadInput

LAYOUT = 1
MAIN = "ropeteam.db"
STUDY_ID = r"[a-z0-9][a-z0-9-]{0,39}"
DATABASE_NAME = rf"ropeteam\.db|studies/(?P<study>{STUDY_ID})(?P<simulated>\.simulated)?\.db"
"""A database's name in a backup is its place in the home folder."""

_CONTENTS = "ropeteam-backup.json"
_MOST_CONTENTS_BYTES = 1_000_000
# What zipfile raises for a file that was cut short or changed.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)

_KINDS: dict[type, str] = {sa.Integer: "integer", sa.Boolean: "integer", sa.Double: "real"}
_YEAR_9999 = 253_370_764_800

_BATCH_ROWS = 500

_SQLITE_HEADER = b"SQLite format 3\0"


class _Layout(BaseModel):
    layout: int


class _Contents(_Layout):
    made_at: datetime
    databases: list[Annotated[str, Field(pattern=f"^({DATABASE_NAME})$")]] = Field(min_length=1)


def pack(folder: Path, names: Sequence[str]) -> Path:
    """A draft of the backup, beside the named databases in the folder."""
    contents = _Contents(layout=LAYOUT, made_at=datetime.now(UTC), databases=list(names))
    draft = folder / "draft"
    draft.touch(mode=0o600)
    with draft.open("wb") as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_CONTENTS, contents.model_dump_json())
            for name in names:
                (folder / name).chmod(0o600)
                archive.write(folder / name, name)
        stream.flush()
        os.fsync(stream.fileno())
    return draft


def put_in_place(draft: Path, file: Path, *, overwrite: bool) -> None:
    """They are on one disk, so it is a rename."""
    if not overwrite:
        refuse_if_there(file)
    draft.replace(file)
    _sync_folder(file.parent)


def refuse_if_there(file: Path) -> None:
    if os.path.lexists(file):
        raise BadInput(f"{file} exists. Name a new file, or give --overwrite.")


def unpack(file: Path, folder: Path) -> list[str]:
    """The names of the databases that it put in the folder."""
    with file.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise foreign(file)
        try:
            with zipfile.ZipFile(stream) as archive:
                names = _names_in(archive, file)
                for name in names:
                    (folder / name).parent.mkdir(exist_ok=True)
                    with archive.open(name) as packed, (folder / name).open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
                return names
        except BadInput:
            raise
        except _DAMAGE:
            raise damaged(file) from None
        except OSError as error:
            if error.errno == errno.EINVAL:  # A seek to nowhere.
                raise damaged(file) from None
            raise


def damaged(file: Path) -> BadInput:
    return BadInput(f"{file} is damaged or cut short. Nothing was restored.")


def from_newer_release(file: Path) -> BadInput:
    return BadInput(f"{file} was written by a newer Ropeteam. Upgrade Ropeteam to restore it.")


def foreign(file: Path) -> BadInput:
    return BadInput(f"{file} is not a Ropeteam backup. Nothing was restored.")


def _names_in(archive: zipfile.ZipFile, file: Path) -> list[str]:
    if _CONTENTS not in archive.namelist():
        raise foreign(file)
    if any(each.compress_type not in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED) for each in archive.filelist):
        raise damaged(file)
    with archive.open(_CONTENTS) as stream:
        text = stream.read(_MOST_CONTENTS_BYTES)
    if _Layout.model_validate_json(text).layout > LAYOUT:
        raise from_newer_release(file)
    return sorted(set(_Contents.model_validate_json(text).databases))


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_file_sound(copy: Database) -> bool:
    """Whether its pages are whole and each row has its parent, in any format."""
    is_whole = copy.scalars(sa.text("PRAGMA integrity_check(1)")) == ["ok"]
    return is_whole and not copy.rows(sa.text("PRAGMA foreign_key_check"))


def is_sound(copy: Database) -> bool:
    """Whether each value also fits its column, in this release's format."""
    if not is_file_sound(copy):
        return False
    with copy.reading() as connection:
        for table in metadata.tables.values():
            has_misfits = sa.exists().select_from(table).where(sa.or_(*map(_misfit, table.c)))
            if connection.scalar(sa.select(has_misfits)):
                return False
            deque(connection.execute(sa.select(table)), maxlen=0)  # Text that is not UTF-8 raises.
    return True


def statuses(copy: Database) -> set[str]:
    return set(copy.scalars(sa.select(rooms.c.status).distinct()))


def event_versions(copy: Database) -> dict[str, int]:
    """The highest version of each type of event in it."""
    return dict(copy.rows(sa.select(events.c.type, sa.func.max(events.c.version)).group_by(events.c.type)))


def _misfit(column: sa.Column[Any]) -> sa.ColumnElement[bool]:
    """SQLite lets any column hold any value. A damaged event may pass, since it spoils only its own room."""
    kind = _KINDS.get(type(column.type), "text")
    misfit: sa.ColumnElement[bool] = sa.func.typeof(column) != kind
    if kind == "real":
        misfit |= ~column.between(0, _YEAR_9999)
    elif column.name == "payload" and column.table is not events:
        misfit |= sa.func.json_valid(column) == 0
    return column.is_not(None) & misfit


def make_copy(database: Database, version: str, path: Path) -> None:
    """As of one moment, while writers go on. It stays in the database's format, and holds nothing deleted."""
    path.parent.mkdir(exist_ok=True)
    if not database.is_postgresql:
        with database.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
        _drop_checkpoints(path)
        return
    with closing(Database(path, is_scratch=True, migrate=False)) as copy, copy.writing() as target:
        upgrade(target, to=version)
        tables = sa.MetaData()
        tables.reflect(target, only=lambda name, _: name not in ("alembic_version", checkpoints.name))
        with database.snapshot() as source:
            for table in tables.sorted_tables:
                for rows in batches(source, sa.select(table)):
                    target.execute(table.insert(), rows)


def _drop_checkpoints(path: Path) -> None:
    """Deleting zeroes their bytes too."""
    with closing(Database(path, is_scratch=True, migrate=False)) as copy, copy.writing() as connection:
        if sa.inspect(connection).has_table(checkpoints.name):
            connection.execute(checkpoints.delete())


def batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[list[dict[str, Any]]]:
    """The rows of a query, with only a few in memory."""
    with connection.execute(query.execution_options(yield_per=_BATCH_ROWS)) as result:
        names = list(result.keys())
        for rows in result.partitions():
            yield [dict(zip(names, row, strict=True)) for row in rows]


def sizes(copy: Database) -> tuple[int, int]:
    """How many rooms and participants it has."""
    count = sa.select(sa.func.count())
    return copy.scalars(count.select_from(rooms))[0], copy.scalars(count.select_from(participants))[0]


def open_copies(file: Path, folder: Path, stack: ExitStack) -> dict[str, Database]:
    """By their names in the backup. A database's own file serves as a backup too."""
    if not file.exists():
        raise BadInput(f"There is no file {file}.")
    if not file.is_file():
        raise BadInput(f"{file} is a folder or a stream. Name a backup's own file.")
    try:
        names = _copied(file, folder) if _is_sqlite(file) else unpack(file, folder)
        return {name: open_copy(folder / name, file, stack) for name in names}
    except NewerData:
        raise from_newer_release(file) from None
    except ForeignData:
        raise foreign(file) from None
    except DamagedData:
        raise damaged(file) from None


def _is_sqlite(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _copied(file: Path, folder: Path) -> list[str]:
    with closing(Database(file, migrate=False)) as database:
        if (version := database.stored_format()) is None:
            raise foreign(file)
        # Only its name tells a simulation from real data, which its people must never join.
        named = re.fullmatch(DATABASE_NAME, f"studies/{file.name}")
        name = named[0] if named and named["simulated"] else MAIN
        make_copy(database, version, folder / name)
    return [name]


def open_copy(path: Path, file: Path, stack: ExitStack) -> Database:
    """Migrated in place, and checked. `file` is the backup that errors name."""
    with closing(Database(path, migrate=False)) as found:
        if found.stored_format() is None:
            raise damaged(file)
    _drop_checkpoints(path)  # No backup of ours has any, and a restore takes only the log's word.
    copy = stack.enter_context(closing(Database(path, is_scratch=True)))
    if not is_sound(copy):
        raise damaged(file)
    return copy

"""From a backup file to checked copies of its databases, in this release's format."""

import re
from contextlib import ExitStack, closing
from pathlib import Path

from ropeteam.store.backups import archive
from ropeteam.store.backups.checks import is_sound
from ropeteam.store.backups.copies import make_copy
from ropeteam.store.database import Database
from ropeteam.store.refusals import DamagedData, ForeignData, NewerData
from ropeteam.values.errors import BadInput

_SQLITE_HEADER = b"SQLite format 3\0"


def open_copies(file: Path, folder: Path, stack: ExitStack) -> dict[str, Database]:
    """By their names in the backup. A database's own file serves as a backup too."""
    if not file.exists():
        raise BadInput(f"There is no file {file}.")
    if not file.is_file():
        raise BadInput(f"{file} is a folder or a stream. Name a backup's own file.")
    try:
        names = _copied(file, folder) if _is_sqlite(file) else archive.unpack(file, folder)
        return {name: open_copy(folder / name, file, stack) for name in names}
    except NewerData:
        raise archive.from_newer_release(file) from None
    except ForeignData:
        raise archive.foreign(file) from None
    except DamagedData:
        raise archive.damaged(file) from None


def _is_sqlite(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _copied(file: Path, folder: Path) -> list[str]:
    with closing(Database(file, migrate=False)) as database:
        if (version := database.stored_format()) is None:
            raise archive.foreign(file)
        # Only its name tells a simulation from real data, which its people must never join.
        named = re.fullmatch(archive.DATABASE_NAME, f"studies/{file.name}")
        name = named[0] if named and named["simulated"] else archive.MAIN
        make_copy(database, version, folder / name)
    return [name]


def open_copy(path: Path, file: Path, stack: ExitStack) -> Database:
    """Migrated in place, and checked. `file` is the backup that errors name."""
    with closing(Database(path, migrate=False)) as found:
        if found.stored_format() is None:
            raise archive.damaged(file)
    copy = stack.enter_context(closing(Database(path, is_scratch=True)))
    if not is_sound(copy):
        raise archive.damaged(file)
    return copy

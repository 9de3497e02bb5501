"""Writing a backup of all the data that this environment uses."""

import os
import re
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from ropeteam.room.restoring import refuse_unknown
from ropeteam.store.backend import DamagedData
from ropeteam.store.backups import archive
from ropeteam.store.backups.archive import make_copy, open_copy, sizes
from ropeteam.store.database import Database, database_location
from ropeteam.study.study import data_location
from ropeteam.text.files import home_folder
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput, StoreError


class Backup(Frozen):
    file: Path
    bytes: int
    rooms: int
    participants: int
    left_out: tuple[Path, ...]
    """Studies' own files, which are not in use while `ROPETEAM_DB` is set."""


def backup(file: str | Path, *, overwrite: bool = False) -> Backup:
    """Write all rooms and studies to one file that only you can read. It is safe while serving."""
    file = Path(file).expanduser().absolute()
    sources, left_out = _databases()
    try:
        _check(file, [*sources.values(), *left_out], overwrite)
        with tempfile.TemporaryDirectory(prefix=".ropeteam-backup-", dir=file.parent) as scratch:
            found = {name: _copy(location, Path(scratch, name)) for name, location in sources.items()}
            counts = {name: count for name, count in found.items() if count}
            if not counts:
                raise BadInput("There is no data to back up. Check ROPETEAM_HOME and ROPETEAM_DB.")
            draft = archive.pack(Path(scratch), list(counts))
            for name in counts:  # After packing, since checking a copy migrates it.
                _refuse_unrestorable(Path(scratch, name))
            archive.put_in_place(draft, file, overwrite=overwrite)
        size = file.stat().st_size
    except OSError as error:
        raise StoreError(f"{file} can't be written: {error.strerror}. No backup was made.") from None
    rooms, participants = map(sum, zip(*counts.values(), strict=True))
    return Backup(file=file, bytes=size, rooms=rooms, participants=participants, left_out=tuple(left_out))


def _databases() -> tuple[dict[str, Path | str], list[Path]]:
    """Those in use, by their names in the backup, and the rest."""
    main = database_location()
    in_use, left_out = {archive.MAIN: main}, []
    for path in sorted(home_folder().absolute().glob("studies/*.db")):
        if path != main and (named := re.fullmatch(archive.DATABASE_NAME, f"studies/{path.name}")):
            if data_location(named["study"], simulated=bool(named["simulated"])) == path:
                in_use[named[0]] = path
            else:
                left_out.append(path)
    return in_use, left_out


def _check(file: Path, databases: list[Path | str], overwrite: bool) -> None:
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise BadInput(f"{file} can't be written: name a file in a folder that exists.")
    paths = (os.path.realpath(each) for each in databases if isinstance(each, Path))
    if os.path.realpath(file).removesuffix("-wal").removesuffix("-shm") in paths:
        raise BadInput(f"{file} is the database itself. Name another file.")
    if not overwrite:
        archive.refuse_if_there(file)


def _copy(location: Path | str, path: Path) -> tuple[int, int] | None:
    """Data of an older release is not migrated, so a backup can come before an upgrade's first run."""
    with closing(Database(location, migrate=False)) as database:
        if (version := database.stored_format()) is None:
            return None
        make_copy(database, version, path)
    with closing(Database(path, migrate=False)) as copy:
        return sizes(copy)


def _refuse_unrestorable(copy: Path) -> None:
    """Such a backup would give false comfort, and might replace the last good one."""
    try:
        with ExitStack() as stack:
            refuse_unknown(open_copy(copy, copy, stack), copy)
    except (BadInput, DamagedData):
        raise StoreError(
            f"No backup was made, since `restore` would refuse its {copy.name} as damaged or as a newer "
            "Ropeteam's. `ropeteam doctor` says what is wrong."
        ) from None

"""Backing up all the data that this environment uses, and restoring it. A restore only adds."""

import os
import re
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from ropeteam.room.restoring import hold_restored, refuse_unknown
from ropeteam.store import notices
from ropeteam.store.backend import DamagedData
from ropeteam.store.backups import archive
from ropeteam.store.backups.archive import make_copy, open_copies, open_copy, sizes
from ropeteam.store.backups.merging import (
    Overlap,
    add_all,
    confine_sign_ins,
    move_study,
    studies_in,
    take_out_overlap,
)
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


class Restored(Frozen):
    rooms: int
    """Added, or made longer."""
    participants: int
    kept_rooms: int
    """Here already, and left as they are."""
    kept_participants: int
    paused: tuple[str, ...]
    """Rooms that may have gone on after the backup was made."""
    renamed: dict[str, str]
    """The new id of each room whose log here tells another story. Both are kept."""
    links_left_out: int
    """Invitations and sign-ins that may have been revoked since."""
    permissions_left_out: int


class _Part(NamedTuple):
    copy: Database
    overlap: Overlap
    paused: list[str]


def restore(file: str | Path) -> Restored:
    """Add what a backup holds and the database lacks. It is safe while serving."""
    file = Path(file).expanduser()
    try:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ropeteam-restore-")))
            copies = open_copies(file, folder, stack)
            for copy in copies.values():
                refuse_unknown(copy, file)
            parts = {}
            for location, its_copies in _by_location(copies, file, folder, stack).items():
                database = stack.enter_context(closing(Database(location)))
                parts[database] = [_prepared(copy, database) for copy in its_copies]
            _add(parts)
            return _report([part for its_parts in parts.values() for part in its_parts])
    except OSError as error:
        raise StoreError(f"{file} can't be unpacked: {error.strerror}. Nothing was restored.") from None


def _by_location(
    copies: dict[str, Database], file: Path, folder: Path, stack: ExitStack
) -> dict[Path | str, list[Database]]:
    """Where each belongs in this environment, which may keep studies apart where the backup's did not."""
    main, placed = database_location(), defaultdict(list)
    for name, copy in copies.items():
        named = re.fullmatch(archive.DATABASE_NAME, name)
        assert named
        if named["study"]:
            is_simulated = bool(named["simulated"])
            location = data_location(named["study"], simulated=is_simulated)
            confine_sign_ins(copy, named["study"])
            if not (is_simulated and _has_participants(location)):  # Two simulations must not mix.
                placed[location].append(copy)
            continue
        placed[main].append(copy)
        for study in studies_in(copy):
            if not re.fullmatch(archive.STUDY_ID, study):
                raise archive.damaged(file)
            if (location := data_location(study, simulated=False)) != main:
                own = stack.enter_context(closing(Database(folder / "apart" / study, is_scratch=True)))
                move_study(study, copy, own)
                placed[location].append(own)
    return placed


def _has_participants(location: Path | str) -> bool:
    with closing(Database(location, migrate=False)) as database:
        return bool(database.stored_format() and sizes(database)[1])


def _prepared(copy: Database, database: Database) -> _Part:
    overlap = take_out_overlap(copy, database)
    return _Part(copy, overlap, hold_restored(copy, overlap.in_doubt))


def _add(parts: dict[Database, list[_Part]]) -> None:
    """Nothing is committed until all is written. PostgreSQL comes last, since it ends an idle transaction."""
    with ExitStack() as transactions:
        for database in sorted(parts, key=lambda each: each.is_postgresql):
            connection = transactions.enter_context(database.writing(serial=False))
            for part in parts[database]:
                add_all(part.copy, connection, part.overlap.longer)
    for database in parts:
        notices.announce(database, notices.GAP.topic)


def _report(parts: list[_Part]) -> Restored:
    counts = [sizes(part.copy) for part in parts]
    return Restored(
        rooms=sum(rooms for rooms, _ in counts),
        participants=sum(participants for _, participants in counts),
        kept_rooms=sum(part.overlap.kept_rooms for part in parts),
        kept_participants=sum(part.overlap.kept_participants for part in parts),
        paused=tuple(room for part in parts for room in part.paused),
        renamed={old: new for part in parts for old, new in part.overlap.renamed.items()},
        links_left_out=sum(part.overlap.links_left_out for part in parts),
        permissions_left_out=sum(part.overlap.permissions_left_out for part in parts),
    )

"""Restoring a backup. It only adds, so nothing that the database holds is lost."""

import re
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from ropeteam.room.restoring import hold_restored, refuse_unknown
from ropeteam.store import notices
from ropeteam.store.backups import archive
from ropeteam.store.backups.archive import open_copies, sizes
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
from ropeteam.values.base import Frozen
from ropeteam.values.errors import StoreError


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

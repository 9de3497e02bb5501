"""Checking the database as it is: nothing is made or migrated."""

import os
from contextlib import closing
from pathlib import Path

from ropeteam.checkup.report import Check, Checklist, free_bytes, gigabytes
from ropeteam.room.decoding import unreadable_rooms
from ropeteam.store import counts, rooms
from ropeteam.store.backups import checks
from ropeteam.store.database import Database, database_location
from ropeteam.store.jobs import counts as jobs
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.values.folders import home_folder
from ropeteam.values.words import counted

_LITTLE_SPACE_BYTES = 100_000_000
_MEND_ROOMS = (
    "`ropeteam restore` puts a backup's copy beside each, under a new id. "
    "Then `ropeteam delete` the damaged one."
)


def check_database() -> list[Check]:
    found = Checklist("database")
    with found.checking("connection"), closing(Database(database_location(), migrate=False)) as database:
        stored = database.stored_format()
        found.ok(f"{database.name} {'opens' if stored else 'holds nothing yet, and is set up at first use'}.")
        with found.checking("writing"):
            _check_writing(found, database, stored)
        if stored:
            with found.checking("format"):
                _check_format(found, database, stored)
            with found.checking("integrity"):
                _check_integrity(found, database, stored)
        if database.is_postgresql:
            with found.checking("workers"):
                _check_workers(found, database)
    if not os.environ.get("ROPETEAM_DB"):  # With it, studies are in the database above.
        for path in sorted(home_folder().glob("studies/*.db")):
            if not path.stem.endswith(".simulated"):
                found.checks += _check_study(path)
    return found.checks


def _check_study(path: Path) -> list[Check]:
    """One check for each study's own file, or one for each thing that is wrong with it."""
    name, own = f"study {path.stem}", Checklist("database")
    with own.checking(name), closing(Database(path, migrate=False)) as database:
        if stored := database.stored_format():
            counts.try_writing(database)
            _check_format(own, database, stored)
            _check_integrity(own, database, stored)
    return [each for each in own.checks if each.status != "ok"] or own.checks[-1:]


def _check_writing(found: Checklist, database: Database, stored: str | None) -> None:
    if stored:
        counts.try_writing(database)
    if not database.is_postgresql:
        free = free_bytes(database.path.parent, "ROPETEAM_HOME or ROPETEAM_DB")
        if free < _LITTLE_SPACE_BYTES:
            found.warn(f"Its disk has only {free / 1e6:.0f} MB free. Free some space.")
        else:
            found.ok(f"It can be written, and its disk has {gigabytes(free)} free.")
    elif stored == FORMAT_VERSION or counts.may_create_tables(database):
        found.ok("It can be written.")
    else:
        found.fail("This user can't make tables in it. Make the user its owner, on the primary server.")


def _check_format(found: Checklist, database: Database, stored: str) -> None:
    if stored == FORMAT_VERSION:
        counts.read_each_table(database)
        found.ok(f"Format {stored} is this release's.")
    else:
        found.warn(
            f"It is in format {stored}. The next command that uses it brings it to {FORMAT_VERSION}, "
            "which older releases can't open. Keep a copy first with `ropeteam backup`."
        )


def _check_integrity(found: Checklist, database: Database, stored: str) -> None:
    is_sound = checks.is_sound if stored == FORMAT_VERSION else checks.is_file_sound
    if not database.is_postgresql and not is_sound(database):
        found.fail("The file is damaged. Move it aside, and then `ropeteam restore` a backup.")
    elif broken := counts.rooms_missing_events(database):
        found.fail(f"Events are missing in {_some(broken)}. {_MEND_ROOMS}")
    elif broken := unreadable_rooms(database):
        found.fail(
            f"Events can't be read in {_some(broken)}. If a newer Ropeteam wrote them, upgrade. "
            f"Otherwise {_MEND_ROOMS}"
        )
    else:
        found.ok(f"No event is missing or damaged in {counted(rooms.count(database), 'room')}.")


def _some(ids: list[str]) -> str:
    return f"{counted(len(ids), 'room')}, such as {ids[0]}"


def _check_workers(found: Checklist, database: Database) -> None:
    workers, waiting = jobs.live_workers(database), jobs.waiting(database)
    state = f"{counted(workers, 'live worker')}, and {counted(waiting, 'job')} waiting."
    if workers:
        found.ok(state)
    else:
        report = found.fail if waiting else found.warn
        report(f"{state} Start `ropeteam worker` or `ropeteam serve`.")

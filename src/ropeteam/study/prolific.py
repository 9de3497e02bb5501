"""Prolific: the key to its ids, the bonus files, and what became of each submission."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ropeteam.store import participants
from ropeteam.study.enrolment import PROLIFIC_IDS
from ropeteam.study.records import Record
from ropeteam.study.study import UNPAID, Study, all_bookkeeping, note
from ropeteam.tables import csv_bytes, read_table
from ropeteam.values.errors import BadInput

PLAIN_NAME = "bonus.csv"
"""The first file of those who came with no STUDY_ID."""


class BonusFile(NamedTuple):
    """For one Prolific study. Prolific pays whatever it is given, so no bonus is in two files."""

    name: str
    amounts: dict[str, float]
    """By Prolific id."""

    @property
    def content(self) -> bytes:
        """Lines of `id,amount` with no header, to paste into Prolific's bulk bonus form."""
        return "".join(f"{name},{amount:.2f}\n" for name, amount in self.amounts.items()).encode()


def key_file(study: Study) -> bytes:
    rows = [[pseudonym, *map(ids.get, PROLIFIC_IDS)] for pseudonym, ids in recruited(study).items()]
    return csv_bytes(["participant", *PROLIFIC_IDS], rows)


def unlisted(study: Study, records: Sequence[Record]) -> dict[str, float]:
    """By Prolific id, what is due and in no file. It is below 0 where a bonus fell after it was listed."""
    ids = recruited(study)
    return {
        ids[each.participant.id]["PROLIFIC_PID"]: rest
        for each in records
        if each.participant.id in ids and (rest := _rest(each, each.bookkeeping.bonuses))
    }


def list_new_bonuses(study: Study, records: Sequence[Record]) -> None:
    """Put what is due, and in no file yet, into a new file for each Prolific study."""
    ids = recruited(study)
    with study.database.writing() as connection:
        listed = {name: each.bonuses for name, each in all_bookkeeping(connection, study.id).items()}
        taken = {file for files in listed.values() for file in files}
        still_there = participants.recruiters_ids(connection, study=study.id)
        for each in (each for each in records if each.participant.id in ids):
            pseudonym, theirs = each.participant.id, listed.get(each.participant.id, {})
            if (rest := _rest(each, theirs)) > 0 and json.loads(still_there[pseudonym]):
                names = (_name(ids[pseudonym].get("STUDY_ID"), part) for part in count(1))
                file = next(name for name in names if name not in taken)
                note(connection, pseudonym, bonuses={**theirs, file: rest})


def bonus_files(study: Study) -> list[BonusFile]:
    """A file loses a line only when its person withdraws."""
    ids, files = recruited(study), defaultdict[str, dict[str, float]](dict)
    stored = study.database.read(all_bookkeeping, study.id)
    for pseudonym, each in stored.items():
        for name, amount in each.bonuses.items():
            files[name] |= {ids[pseudonym]["PROLIFIC_PID"]: amount} if pseudonym in ids else {}
    # A file's parts follow it in order.
    ordered = sorted(files, key=lambda name: (name.partition(".")[0], len(name), name))
    return [BonusFile(name, dict(sorted(files[name].items()))) for name in ordered]


def _rest(record: Record, listed: dict[str, float]) -> float:
    return round(float(record.row.get("bonus") or 0) - sum(listed.values()), 2)


def _name(prolific_study: str | None, part: int) -> str:
    return f"bonus{f'-{prolific_study}' if prolific_study else ''}{f'.part{part}' if part > 1 else ''}.csv"


def recruited(study: Study) -> dict[str, dict[str, str]]:
    """Prolific's ids, by pseudonym."""
    stored = study.database.read(participants.recruiters_ids, study=study.id)
    return {pseudonym: ids for pseudonym, payload in stored.items() if (ids := json.loads(payload))}


class Marked(NamedTuple):
    statuses: dict[str, int]
    unmatched: int
    """Submissions that have no data here."""


def mark_submissions(study: Study, export: Path) -> Marked:
    """From Prolific's export, since Prolific tells a study's server nothing."""
    table = read_table(export, "export from Prolific", ["participant id", "status"], ["submission id"])
    statuses = [
        "_".join(text.lower().replace("-", " ").split()) for text in table.texts("status", required=True)
    ]
    by_id = {ids["PROLIFIC_PID"].lower(): (pseudonym, ids) for pseudonym, ids in recruited(study).items()}
    found = {}
    for index, (person, session) in enumerate(
        zip(table.texts("participant id"), table.texts("submission id"), strict=True)
    ):
        pseudonym, ids = by_id.get(person.lower(), ("", {}))
        # Someone may have returned one submission, and finished in a later one.
        if pseudonym and (not session or ids.get("SESSION_ID", session) == session):
            found[pseudonym] = statuses[index]
    if not found:
        raise BadInput(
            f"None of the submissions in {export} came to this study. Is it another study's export?"
        )
    with study.database.writing() as connection:
        for each in participants.listed(connection, study=study.id):
            if (status := found.get(each.id)) and each.status != "withdrawn":
                note(connection, each.id, prolific_status=status)
                if each.status in ("finished", *UNPAID):
                    participants.change(connection, each, status=status if status in UNPAID else "finished")
    return Marked(dict(Counter(found.values()).most_common()), len(table) - len(found))

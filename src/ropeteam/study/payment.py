"""What links pseudonyms to Prolific's ids: the key and the bonus file. Neither belongs with the data."""

import json
from collections.abc import Sequence

from ropeteam.store import participants
from ropeteam.study.records import Record
from ropeteam.study.roll import PROLIFIC_IDS
from ropeteam.study.study import Study
from ropeteam.tables import csv_bytes


def key_file(study: Study) -> bytes:
    rows = [[pseudonym, *map(ids.get, PROLIFIC_IDS)] for pseudonym, ids in _ids(study).items()]
    return csv_bytes(["participant", *PROLIFIC_IDS], rows)


def bonus_file(study: Study, records: Sequence[Record]) -> bytes:
    """Lines of `id,amount` with no header, to paste into Prolific's bulk bonus form."""
    ids = _ids(study)
    lines = [
        f"{ids[each.participant.id]['PROLIFIC_PID']},{each.row['bonus']:.2f}\n"
        for each in records
        if each.row.get("bonus") and each.participant.id in ids
    ]
    return "".join(lines).encode()


def _ids(study: Study) -> dict[str, dict[str, str]]:
    with study.database.reading() as connection:
        stored = participants.recruiters_ids(connection, study=study.id)
    return {pseudonym: ids for pseudonym, payload in stored.items() if (ids := json.loads(payload))}

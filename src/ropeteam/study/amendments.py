"""A design as it was registered, and what changed from each version to the next."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ropeteam.store import designs
from ropeteam.store.database import Database
from ropeteam.store.designs import Version
from ropeteam.study.design import Design
from ropeteam.study.design_file import Loaded
from ropeteam.study.study import Study, data_location

_VALUE_CHARS = 80


class Amendment(NamedTuple):
    digest: str
    at: float
    changes: list[str]


def amendments_in(versions: Sequence[Version]) -> list[Amendment]:
    return [
        Amendment(new.digest, new.at, _between(old.payload, new.payload)) for old, new in pairwise(versions)
    ]


def registration(study: Study) -> dict[str, Any]:
    """A change since the last arrival is an amendment with no time, since it may change who is excluded."""

    def moment(at: float) -> str:
        return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")

    versions = study.versions()
    amendments: list[dict[str, Any]] = [
        {"hash": each.digest, "at": moment(each.at), "changes": each.changes}
        for each in amendments_in(versions)
    ]
    if changes := _changes_since(versions, study.design, study.digest):
        amendments.append({"hash": study.digest, "at": None, "changes": changes})
    return {
        "simulated": study.is_simulated,
        "hash": versions[0].digest,
        "hashed_at": moment(versions[0].at),
        "amendments": amendments,
        "design": json.loads(versions[0].payload),
    }


def pending_changes(loaded: Loaded) -> list[str]:
    """How the design differs from the one that the latest participant arrived under."""
    location = data_location(loaded.design.id, simulated=False)
    if isinstance(location, Path) and not location.exists():
        return []
    with closing(Database(location)) as database, database.reading() as connection:
        versions = designs.listed(connection, loaded.design.id)
    return _changes_since(versions, loaded.design, loaded.digest)


def _changes_since(versions: Sequence[Version], design: Design, digest: str) -> list[str]:
    if not versions or versions[-1].digest == digest:
        return []
    return _between(versions[-1].payload, design.model_dump_json())


def _between(old: str, new: str) -> list[str]:
    return list(_changes(json.loads(old), json.loads(new), ())) or ["A file that the tasks use has changed."]


def _changes(old: Any, new: Any, place: tuple[str, ...]) -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = ({f"#{number}": part for number, part in enumerate(each, 1)} for each in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changes(old.get(key), new.get(key), (*place, key))
    elif old != new:
        yield f"{' > '.join(place)}: {_brief(old)} → {_brief(new)}"


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= _VALUE_CHARS:
        return text
    return f"{len(value)} entries" if isinstance(value, list) else f"{text[:_VALUE_CHARS]}…"

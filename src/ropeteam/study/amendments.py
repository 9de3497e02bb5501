"""A design as it was registered, and what changed from each version to the next, a line for each change."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import Any

from ropeteam.store import participants
from ropeteam.store.database import Database
from ropeteam.store.participants import DesignVersion
from ropeteam.study.columns import in_utc
from ropeteam.study.design import Design
from ropeteam.study.design_file import Loaded
from ropeteam.study.study import Study, data_location

_WHOLE_TEXT_CHARS = 200
_WORDS_AROUND = 5
_UNREADABLE = {"image": "the image", "tokens": "the log-probabilities"}

Place = tuple[str, ...]


def amendments_in(study: Study, versions: Sequence[DesignVersion]) -> list[dict[str, Any]]:
    designs = pairwise(study.design_with(each.digest) for each in versions)
    return [
        {"hash": version.digest, "at": in_utc(version.at), "changes": changes_between(old, new)}
        for version, (old, new) in zip(versions[1:], designs, strict=True)
    ]


def versions_of(study: Study) -> dict[str, Design]:
    """By hash, in the order of their numbers. A design that nobody has arrived under yet comes last."""
    digests = [*(each.digest for each in study.versions()), study.digest]
    return {digest: study.design_with(digest) for digest in digests}


def registration(study: Study) -> dict[str, Any]:
    """A change since the last arrival is an amendment with no time, since it may change who is excluded."""
    versions = study.versions()
    amendments = amendments_in(study, versions)
    if changes := _changes_since(versions, study.design, study.digest):
        amendments.append({"hash": study.digest, "at": None, "changes": changes})
    return {
        "simulated": study.is_simulated,
        "hash": versions[0].digest,
        "hashed_at": in_utc(versions[0].at),
        "amendments": amendments,
        "design": json.loads(versions[0].payload),
        "later_designs": {
            digest: design.model_dump(mode="json") for digest, design in list(versions_of(study).items())[1:]
        },
    }


def pending_changes(loaded: Loaded) -> list[str]:
    """How the design differs from the one that the latest participant arrived under."""
    location = data_location(loaded.design.id, simulated=False)
    if isinstance(location, Path) and not location.exists():
        return []
    with closing(Database(location)) as database:
        versions = database.read(participants.design_versions, loaded.design.id)
    return _changes_since(versions, loaded.design, loaded.digest)


def _changes_since(versions: Sequence[DesignVersion], design: Design, digest: str) -> list[str]:
    if not versions or versions[-1].digest == digest:
        return []
    return changes_between(Design.model_validate_json(versions[-1].payload), design)


def changes_between(old: Design, new: Design) -> list[str]:
    found = list(_changes(old.model_dump(mode="json"), new.model_dump(mode="json"), ()))
    return found or ["A file that the tasks use has changed."]


def _changes(old: Any, new: Any, place: Place) -> Iterator[str]:
    where = " > ".join(place)
    if _are_entries(old) and _are_entries(new):
        old, new = _by_name(old), _by_name(new)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            if key in old and key in new:
                yield from _changes(old[key], new[key], (*place, key))
            else:
                yield f"{where}: {'added' if key in new else 'removed'} {key} {_shown({**old, **new}[key])}"
        order = [key for key in new if key in old]
        if order != [key for key in old if key in new]:
            yield f"{where}: the order is now {', '.join(new)}"
    elif old == new:
        return
    elif place[-1] in _UNREADABLE:
        yield f"{' > '.join(place[:-1])}: {_UNREADABLE[place[-1]]} changed"
    elif isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _WHOLE_TEXT_CHARS:
        yield from (f"{where}: {_shown(before)} → {_shown(after)}" for before, after in _passages(old, new))
    else:
        yield f"{where}: {_shown(old)} → {_shown(new)}"


def _are_entries(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _by_name(entries: list[dict[str, Any]]) -> dict[str, Any]:
    """So that one new entry doesn't make all those after it look changed."""
    named: dict[str, Any] = {}
    for number, entry in enumerate(entries, 1):
        keys = ("id", "name", "kind", "measure", "text", "tool")
        name = base = next((str(entry[key]) for key in keys if entry.get(key)), f"#{number}")
        count = 1
        while name in named:
            name = f"{base} ({(count := count + 1)})"
        named[name] = entry
    return named


def _passages(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each changed part of a long text, with a few words around it."""
    before, after = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    for group in SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(_WORDS_AROUND):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield _excerpt(before, old_start, old_end), _excerpt(after, new_start, new_end)


def _excerpt(words: list[str], start: int, end: int) -> str:
    return "…" * (start > 0) + "".join(words[start:end]) + "…" * (end < len(words))


def _shown(value: Any) -> str:
    return json.dumps(_readable(value), ensure_ascii=False)


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        given = {key: part for key, part in value.items() if part not in (None, "", [], {})}
        return {key: "…" if key in _UNREADABLE else _readable(part) for key, part in given.items()}
    return list(map(_readable, value)) if isinstance(value, list) else value

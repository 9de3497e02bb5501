"""Tools' results: as text, cut down for a model, and as steps refer to them (`{{debt.amount}}`)."""

import json
import re
from collections.abc import Collection, Iterator, Mapping

from ropeteam.values.base import Json
from ropeteam.values.errors import RopeteamError
from ropeteam.values.model import Model
from ropeteam.values.plan import MAX_ID_CHARS, Step

ITEM = "item"
REFERENCE = re.compile(r"\{\{\s*([^{}]{1,200}?)\s*\}\}")

_CHARS_PER_TOKEN = 2
"""Low, since identifiers and numbers take a token for every character or two."""


class BrokenReference(RopeteamError):
    """An earlier result doesn't hold what a step refers to."""


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def leaves(value: Json) -> Iterator[Json]:
    """Every string, number, boolean and null inside a value."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value


def root_of(path: str, names: Collection[str]) -> str | None:
    """The name that a path starts with. Names may hold dots, so the longest one wins."""
    marks = re.finditer(r"[.\[]", path[: MAX_ID_CHARS + 1])
    ends = [len(path), *reversed([mark.start() for mark in marks])]
    return next((path[:end] for end in ends if path[:end] in names), None)


def roots_in(value: Json, names: Collection[str]) -> list[str]:
    """Which of the names a value refers to. Other text in double braces is just text."""
    paths = (path for leaf in leaves(value) if isinstance(leaf, str) for path in REFERENCE.findall(leaf))
    return list(dict.fromkeys(root for path in paths if (root := root_of(path, names))))


def steps_used_by(step: Step, step_ids: Collection[str]) -> list[str]:
    """The steps whose results this one names in its arguments, its loop or its condition."""
    if not (step.when or step.for_each):
        return roots_in(step.arguments, step_ids)
    words = re.findall(r"[^\s{}<>=!]+", step.when or "")
    bare = [step.for_each or "", *(word for word in words if "." in word[1:-1])]
    roots = [root for path in bare if (root := root_of(path.strip("{} "), step_ids))]
    return list(dict.fromkeys([*roots, *roots_in([dict(step.arguments), step.when], step_ids)]))


def look_up(path: str, values: Mapping[str, Json]) -> Json:
    root = root_of(path, values)
    if root is None:
        raise BrokenReference(f"'{path}' names no step that has a result")
    value = values[root]
    for key in re.findall(r"[^.\[\]]+", path[len(root) :]):
        value = structured(value)
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif (
            isinstance(value, list)
            and re.fullmatch(r"-?[0-9]{1,18}", key)
            and -len(value) <= int(key) < len(value)
        ):
            value = value[int(key)]
        else:
            has = f"; it has {', '.join(list(value)[:12])}" if isinstance(value, dict) and value else ""
            raise BrokenReference(f"the result of '{root}' has no '{key}'{has}")
    return value


def structured(value: Json) -> Json:
    """Many servers return JSON as text; read it as the object or list that it spells."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            parsed: Json = json.loads(value)
        except (ValueError, RecursionError):
            return value
        return parsed
    return value


def resolve(value: Json, values: Mapping[str, Json]) -> Json:
    """Replace references, once: what a result holds is never read as a reference itself."""
    if isinstance(value, dict):
        return {key: resolve(part, values) for key, part in value.items()}
    if isinstance(value, list):
        return [resolve(part, values) for part in value]
    if not isinstance(value, str):
        return value
    if (whole := REFERENCE.fullmatch(value)) and root_of(whole[1], values):
        return look_up(whole[1], values)
    return REFERENCE.sub(
        lambda match: as_text(look_up(match[1], values)) if root_of(match[1], values) else match[0], value
    )


def chars_for_results(model: Model) -> int:
    """How many characters of results one prompt may hold: a third of the context."""
    return model.context_tokens * _CHARS_PER_TOKEN // 3


def was_cut(value: Json, model: Model) -> bool:
    """Whether the model never sees this result whole."""
    return len(as_text(structured(value))) > chars_for_results(model)


def excerpt(value: Json, limit: int) -> str:
    """The value as text of about `limit` characters at most, which says what it leaves out."""
    value = structured(value)
    text = as_text(value)
    if len(text) <= limit:
        return text
    if isinstance(value, list):
        shown: list[str] = []
        left = limit
        for part in value:
            line = json.dumps(part, ensure_ascii=False)
            left -= len(line) + len(", ")
            if left < 0:
                break
            shown.append(line)
        if shown:
            return f"[{', '.join(shown)}] [cut: the first {len(shown)} of {len(value):,} items]"
    return f"{text[:limit]} [cut: the first {limit:,} of {len(text):,} characters]"


def excerpts(values: list[Json], limit: int) -> list[str]:
    """Several values within one limit. Short ones stay whole, and long ones share the rest."""
    shares = shares_of([len(as_text(value)) for value in values], limit)
    return [excerpt(value, share) for value, share in zip(values, shares, strict=True)]


def shares_of(lengths: list[int], limit: int) -> list[int]:
    shares: dict[int, int] = {}
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        shares[place] = max(limit, 0) // (len(lengths) - len(shares))
        limit -= min(shares[place], lengths[place])
    return [shares[place] for place in range(len(lengths))]

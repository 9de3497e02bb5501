"""Cutting a huge result down to what a model can read. The log keeps it whole."""

import json

from ropeteam.values.base import Json
from ropeteam.values.model import Model
from ropeteam.values.references import as_text, structured

_CHARS_PER_TOKEN = 2
"""Low, since identifiers and numbers take a token for every character or two."""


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

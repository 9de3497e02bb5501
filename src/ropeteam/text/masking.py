"""Hiding secrets wherever they appear."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TypeVar
from urllib.parse import quote, quote_plus

from ropeteam.text.secrets import keys_in, labelled_in
from ropeteam.values.base import Frozen, Json

MASK = "••••••"
_SHORT_SECRET = 6

Value = TypeVar("Value", bound=Frozen)


def secrets_in_text(text: str, parameters: Collection[str] = ()) -> set[str]:
    """The secrets that people's words give away by a label or by their looks. `parameters` are labels too."""
    return {*labelled_in(text, parameters), *keys_in(text)}


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._spellings = {spelling for each in secrets if each.strip() for spelling in _spellings(each)}
        self._lengths = sorted({len(each) for each in self._spellings}, reverse=True)
        # A pattern of whole secrets would try each of them at every place of a text.
        self._starts = re.compile(_any_of({each[:_SHORT_SECRET] for each in self._spellings}))

    def text(self, text: str) -> str:
        parts, shown_from, at = [], 0, 0
        while self._spellings and (match := self._starts.search(text, at)):
            start, at = match.start(), match.start() + 1
            if (end := self._end_of_secret(text, start)) > shown_from:
                # Secrets that overlap share a mask, so that no part of either shows.
                parts += [text[shown_from:start], MASK] if start >= shown_from else []
                shown_from = end
        return "".join([*parts, text[shown_from:]])

    def value(self, value: Json, *, keeps_keys: bool = False) -> Json:
        if not self._spellings or value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return {
                key if keeps_keys else self.text(key): self.value(part, keeps_keys=keeps_keys)
                for key, part in value.items()
            }
        if isinstance(value, list):
            return [self.value(part, keeps_keys=keeps_keys) for part in value]
        if isinstance(value, str):
            return self.text(value)
        return MASK if str(value) in self._spellings else value

    def fields(self, value: Value, *names: str) -> Value:
        """A copy in which these texts are masked."""
        return value.model_copy(update={name: self.text(getattr(value, name)) for name in names})

    def _end_of_secret(self, text: str, start: int) -> int:
        """Of the longest one that starts here, or 0."""
        for end in (start + length for length in self._lengths):
            if end <= len(text) and text[start:end] in self._spellings:
                # A short secret such as a PIN is hidden only where it stands alone, or it would eat numbers.
                beside = text[start - 1 : start] + text[end : end + 1]
                if end - start >= _SHORT_SECRET or not re.search(r"[^\W_\u3000-\ud7af]", beside):
                    return end
        return 0


def _spellings(secret: str) -> set[str]:
    """As it is, and as JSON, Python, a URL or a page would quote it."""
    quoted = (json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret))
    in_url = (each(secret, safe="", errors="replace") for each in (quote, quote_plus))
    return {secret, *(each[1:-1] for each in quoted), *in_url, html.escape(secret)}


def _any_of(words: Collection[str]) -> str:
    """A pattern for where one of them starts, as a tree of their characters."""
    if "" in words:
        return ""
    rests: defaultdict[str, set[str]] = defaultdict(set)
    for word in words:
        rests[word[0]].add(word[1:])
    return f"(?:{'|'.join(re.escape(first) + _any_of(rest) for first, rest in rests.items())})"

"""How far one skill stands in for another.

A small embedding model can't tell that alone: it puts "frontend" nearer to "backend" than to "React". So a
tree of common skills comes first, then shared words, and embeddings only for names that the tree lacks.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ropeteam.text.matching import singular
from ropeteam.text.words import stem
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Embedder

SYNONYM = 0.95
NARROWER = 0.85
"""Someone who knows React, on a task that needs frontend."""
BROADER = 0.6
"""Someone who knows frontend, on a task that needs React."""
_ALIKE = 0.7
_LEAST_COSINE = 0.58
_LONGEST_NAME = 3
_PADDING = re.compile(
    r"(?:skill|development|developer|dev|engineering|engineer|expert|expertise|experience)$"
)


class Match(NamedTuple):
    level: float
    held: str
    """The member's own skill that gives that level."""


class _Tree(NamedTuple):
    skill_named: dict[str, str]
    fields_of: dict[str, set[str]]


def skill_key(name: str) -> str:
    """The same for "Front-end" and "frontend", but not for C, C++ and C#."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(_words(name))) or name


def is_a_phrase(name: str) -> bool:
    """Several words that aren't the name of a skill in the tree."""
    return len(_words(name)) > 1 and not _known(name)


def _known_skills_in(text: str) -> list[str]:
    """The stretches of a text that name a skill in the tree, longest first where they overlap."""
    words = list(re.finditer(r"[\w+#]+(?:[./-]\w+)*", text))
    found, at = [], 0
    while at < len(words):
        spans = (text[words[at].start() : last.end()] for last in words[at : at + _LONGEST_NAME])
        length, name = max(((n, span) for n, span in enumerate(spans, 1) if _known(span)), default=(1, ""))
        # In running text, "it" and "go" are no skills.
        found += [name] if name and (len(name) > 2 or not name.islower()) else []
        at += length
    return found


class Matcher:
    """It blocks if it has an embedder. Names in `distinct` are never taken for each other by embedding."""

    def __init__(self, embedder: Embedder | None = None, distinct: Collection[str] = ()) -> None:
        self._embedder, self._distinct = embedder, {skill_key(name) for name in distinct}
        self.closeness, self.likeness = cache(self._closeness), cache(self._likeness)

    def best(self, skills: Mapping[str, float], needed: str, *, by_name: bool = False) -> Match:
        """A level that is given for the very skill, by any name, stands, even if a related one is higher."""
        if needed in skills:
            return Match(skills[needed], needed)
        key = str.casefold if by_name else skill_key
        same = [Match(level, held) for held, level in skills.items() if key(held) == key(needed)]
        if same or by_name:
            return max(same, default=Match(0, ""))
        related = [
            Match(round(level * self.closeness(held, needed), 3), held) for held, level in skills.items()
        ]
        synonyms = [each for each in related if self.closeness(each.held, needed) >= SYNONYM]
        return max(synonyms or (each for each in related if each.level), default=Match(0, ""))

    def _closeness(self, held: str, needed: str) -> float:
        if skill_key(held) == skill_key(needed):
            return 1
        have, need = _known(held), _known(needed)
        if have and need:
            return _in_tree(have, need)
        mine, theirs = _stems(held), _stems(needed)
        if mine == theirs:
            return SYNONYM if mine else 0
        if mine & theirs:
            # "French teaching" is a kind of teaching, but no kind of "German teaching".
            return NARROWER if theirs < mine else BROADER if mine < theirs else 0
        parts = [_in_tree(a, b) for a in _parts(held) for b in _parts(needed)]
        if any(parts):
            return max(parts) * (NARROWER if need else _ALIKE)
        return _ALIKE if not parts and self._are_alike(held, needed) else 0

    def _are_alike(self, held: str, needed: str) -> bool:
        one, other = skill_key(held), skill_key(needed)
        is_code = re.search(r"\d", one + other) or min(len(one), len(other)) < 4
        # Embeddings take names that are spelt alike for the same thing.
        looks_alike = SequenceMatcher(None, one, other).ratio() > 0.7
        if is_code or looks_alike or not self._distinct.isdisjoint((one, other)):
            return False
        return self.likeness(held, needed) >= _LEAST_COSINE

    def _likeness(self, held: str, needed: str) -> float:
        """The cosine of their embeddings, or 0 without any."""
        if self._embedder is None:
            return 0
        try:
            first, second = self._embedder.embed([held, needed])
        except ModelError:
            self._embedder = None
            return 0
        return float(first @ second)


@lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return tuple(re.findall(r"\d+(?:[.-]\d+)+|(?:[^\s_./,&()-])+", plain))


def _stems(name: str) -> frozenset[str]:
    words = (singular(word) for word in _words(name) if word != "and")
    return frozenset(stem(re.sub(r"(?<=\w{4})er$", "", word)) for word in words if not _PADDING.match(word))


def _tree_key(words: Collection[str]) -> str:
    return singular("".join(words))


def _known(name: str) -> str | None:
    words, named = _words(name), _tree().skill_named
    bare = [word for word in words if not _PADDING.match(singular(word))]
    return named.get(_tree_key(words)) or named.get(_tree_key(bare))


def _parts(name: str) -> list[str]:
    return [skill for part in _known_skills_in(name) if (skill := _known(part))]


def _in_tree(have: str, need: str) -> float:
    if have == need:
        return SYNONYM
    if steps := _steps_up(have, need):
        return NARROWER**steps
    return BROADER if _steps_up(need, have) == 1 else 0


def _steps_up(skill: str, field: str) -> int:
    reached, steps = {skill}, 0
    while reached and field not in reached:
        reached, steps = {above for each in reached for above in _tree().fields_of.get(each, ())}, steps + 1
    return steps if reached else 0


@cache
def _tree() -> _Tree:
    text = files(__package__).joinpath("skill_tree.txt").read_text(encoding="utf-8")
    lines = [
        [[_tree_key(_words(name)) for name in skill.split("=")] for skill in re.split("[:,]", line)]
        for line in text.splitlines()
        if not line.startswith("#")
    ]
    tree = _Tree({name: names[0] for line in lines for names in line for name in names}, {})
    for (field, *_), *narrower in lines:
        for skill, *_ in narrower:
            tree.fields_of.setdefault(skill, set()).add(field)
    return tree

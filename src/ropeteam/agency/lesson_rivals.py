"""Whether a new lesson repeats or contradicts an older one, going by their words alone."""

import re

from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import ADDRESS, VERBS, Clause, Reading, read, subject_of
from ropeteam.values.words import stems

_IDLE = frozenset(
    stems("always ever prefer like want use pick choose remember usually really also again any")
)
_ADDS = frozenset(stems("cc bcc copy add include invite attach tag"))
_EITHER_OR = [
    frozenset(stems(words))
    for words in (
        "window aisle", "morning afternoon evening", "formal informal casual", "public private",
        "economy business", "cheapest nearest fastest earliest latest",
    )
]  # fmt: skip
_LIMITS = (r"before|earlier|under|below|less|fewer|at most|up to", r"after|later|over|above|more|at least")


def repeats(new: Lesson, old: Lesson) -> bool:
    first, second = read(new.text), read(old.text)
    same_use = new.tool == old.tool or None in (new.tool, old.tool)
    return same_use and _same_cases(first, second) and _meaning(first) == _meaning(second)


def contradicts(new: Lesson, old: Lesson) -> bool:
    first, second = read(new.text), read(old.text)
    if not _same_cases(first, second):
        return False
    same_tool = new.tool == old.tool
    if first.is_about_length and second.is_about_length:
        return same_tool and first.subject - VERBS <= second.subject | {"detail"}
    if not same_tool and None not in (new.tool, old.tool) and not first.subject & second.subject:
        return False
    return any(_clash(a, b) for a in first.clauses for b in second.clauses)


def _same_cases(first: Reading, second: Reading) -> bool:
    return first.cases == second.cases


def _meaning(reading: Reading) -> set[tuple[bool, frozenset[str]]]:
    meant = {(each.is_ban, frozenset(_words(each))) for each in reading.clauses if _words(each)}
    return meant | {(True, reading.exceptions)}


def _words(clause: Clause) -> list[str]:
    rest = (word for word in stems(ADDRESS.sub("", clause.text)) if word not in _IDLE)
    return [*rest, *ADDRESS.findall(clause.text.lower())]


def _clash(new: Clause, old: Clause) -> bool:
    first, second = _words(new), _words(old)
    if not first or not second:
        return False
    if _side(new) is not None and _side(old) is not None:
        nouns = [subject_of(each.text) - VERBS for each in (new, old)]
        shared = subject_of(new.text) & subject_of(old.text)
        return _side(new) == _side(old) and nouns[0] == nouns[1] and bool(shared or not nouns[0])
    if new.is_ban != old.is_ban:
        ban, wish = map(_objects, (first, second) if new.is_ban else (second, first))
        # An exception to a ban leaves the ban standing, but a new ban ends a wish for what it bans.
        return ban <= wish and (new.is_ban or wish <= ban)
    if new.is_ban or _ADDS & {*first, *second} or len(first) != len(second) or _side(new) or _side(old):
        return False
    # The same sentence with another value in it: "pay from savings", "pay from checking".
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    if len(differing) != 1:
        return False
    return any(set(differing[0]) <= each for each in _EITHER_OR) or (
        len(first) > 1 and _is_value(differing[0][0], new.text)
    )


def _objects(words: list[str]) -> set[str]:
    return set(words[1:] if len(words) > 1 and words[0] in VERBS else words)


def _is_value(word: str, text: str) -> bool:
    """Whether it is the one choice made: "from savings", "my work account", but not "quiet hotels"."""
    said = re.escape(next((each for each in text.split() if stems(each)[-1:] == [word]), word))
    link = r"\b(?:from|in|to|with|as|is|be|by|at) (?:my |the )?"
    return bool(re.search(rf"(?i){link}{said}(?!\S)|\b(?:my|our|the) {said} \w*[^s\W]$", text))


def _side(clause: Clause) -> tuple[bool, bool] | None:
    """For a limit: whether it is an upper one, and whether it is on a time of day."""
    for is_upper, words in zip((True, False), _LIMITS, strict=True):
        if limit := re.search(rf"(?i)\b({words})(?: than)? (?:\W?\d|noon)", clause.text):
            return is_upper != clause.is_ban, limit[1].lower() in ("before", "earlier", "after", "later")
    return None

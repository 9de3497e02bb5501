"""Small tools for English: comparing a person's words with those of tools, and putting words together."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

_LONGEST_SENTENCE = 200
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the of to in on at for from by with and or is are be it its this that these those my me i you "
        "your we our us please can could would should will as into if then so do does not s",
    )
)


def spaced(name: str) -> str:
    """`getTopScorers` and `get_top.scorers` as plain words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Crude, but the same for `book`, `books`, `booked` and `booking`."""
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^s])s$", "", word)
    word = re.sub(r"(?<=\w{3})(ing|ed|ion|e)$", "", word)
    return re.sub(r"(?<=\w\w)([a-z])\1$", r"\1", word)


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in spaced(text).split() if word not in _FILLER]


def first_sentence(text: str) -> str:
    line = " ".join(text.strip().split("\n\n")[0].split())
    return re.split(r"(?<=[a-z)]{2}[.!?])\s+(?=[A-Z])", line, maxsplit=1)[0][:_LONGEST_SENTENCE]


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def listed(things: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(things[:-1])} {word} {things[-1]}" if len(things) > 1 else "".join(things)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quote_in(text: str, words: str) -> str:
    """These words as the text has them, whatever their case and marks. Empty if it lacks them."""
    parts = re.findall(r"\w+", words)
    found = re.search(r"\W*".join(map(re.escape, parts)), text, re.IGNORECASE) if parts else None
    return found[0] if found else ""


def compiled_on_use(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """For a pattern so long that compiling it at import would slow every command."""
    return cache(partial(re.compile, pattern, flags))

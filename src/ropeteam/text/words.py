"""Small tools for words: comparing them, putting them together, and making anyone's text safe to look at."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial

_LONGEST_SENTENCE = 200
_FILLER = frozenset(
    """a an the of to in on at for from by with and or is are be it its this that these those my me i you
    your we our us please can could would should will as into if then so do does not s""".split()  # noqa: SIM905
)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_A-Za-z]+")
_AS_TYPED = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‘’“”–−", "''\"\"--")
"""Full-width letters, and the marks that autocorrection puts in."""

SURROGATE = re.compile(r"[\ud800-\udfff]")
"""Half of a character. Python and JSON can hold one, and UTF-8 can't."""

# Escape sequences and direction overrides could redraw or reorder what a person is about to approve.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def label_key(label: str) -> str:
    """What is the same in two spellings of one name or option."""
    # Not NFKC, which would make x² and x2 one option.
    plain = label if label.isascii() else unicodedata.normalize("NFC", label).translate(_AS_TYPED)
    return " ".join(plain.casefold().split())


def name_words(name: str) -> list[str]:
    """`getAPIKey`, `get_api_key` and `get-api.key` all give get, api, key."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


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


def near_miss(written: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The most alike name, in any letter case. A glob is also compared with each word of a name."""
    letters = re.sub(r"[*?]", "", written).lower()

    def likeness(name: str) -> float:
        words = re.findall(r"[A-Z]?[a-z]+", name) if letters != written.lower() else []
        parts = (name, name.rpartition(".")[2], *words)
        return max(difflib.SequenceMatcher(None, letters, part.lower()).ratio() for part in parts)

    best = max(names, key=likeness, default=None)
    return best if best is not None and likeness(best) >= cutoff else None


def printable(text: str) -> str:
    """The text with its control characters spelt out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))

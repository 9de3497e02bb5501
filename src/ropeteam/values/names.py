"""Finding a name, a code or an address in a text, as whole tokens."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate

from ropeteam.values.numbers import GROUPED_CODE
from ropeteam.values.words import compiled_on_use

_BREAKS = r"\s\"“”«»()\[\]{}<>|*`;，。、：；！？"
_CHUNK = compiled_on_use(
    rf"(?:https?://|www\.)[^\s\"“”<>()\[\]`]++|(?:{GROUPED_CODE})"
    rf"|(?:[^{_BREAKS},:=]|(?<=\d),(?=\d)|:(?=[/\\])|(?<=\d):(?=\d)|(?<=[a-z]):(?=\d++/))++|[<>|*=]"
)
_ADDRESS = re.compile(r"[@/\\~]|\.[\w.]|^\.$")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]?")
_URL = re.compile(r"(?:https?://)?((?:[\w-]++\.)++[a-z]{2,}+(?::\d+)?)([/?#].*)?", re.IGNORECASE)
_UNSPLIT_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "&": "and"})


class Tokens:
    """A text with case, accents, punctuation, spacing and plurals taken out, and its token edges kept."""

    def __init__(self, text: str) -> None:
        self.keys = [key for chunk in _CHUNK().findall(text) if (key := _key(chunk))]
        self.joined = "".join(self.keys)
        self._single = set(self.keys)
        self._edges = set(accumulate(map(len, self.keys), initial=0))

    def hold(self, wanted: "Tokens") -> bool:
        needle = wanted.joined
        if not needle or needle in self._single:
            return bool(needle)
        start = -1
        # A text built to nearly match everywhere would take quadratic time; giving up is the safe answer.
        for _ in range(100 + 4 * len(self.joined) // len(needle)):
            start = self.joined.find(needle, start + 1)
            if start < 0:
                break
            if start in self._edges and start + len(needle) in self._edges:
                return True
        return False


def singular(word: str) -> str:
    """A lower-case word without its plural ending. Both forms give the same result, not always a word."""
    if len(word) <= 3 or not word.isalpha():
        return word
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=[xz])es$|(?<![sui])s$", "", re.sub(r"(?<=..)ies?$", "y", word))


@lru_cache(maxsize=4096)
def _key(chunk: str) -> str:
    bare = chunk.lstrip("'‘’").rstrip(".,:!?'‘’").removesuffix("'s").removesuffix("’s")
    if not bare.strip("/") and chunk.strip("./") == "":
        bare = chunk
    if _ADDRESS.search(bare) and not _INITIALS.fullmatch(bare):
        # One changed mark or accent makes another address, so these are compared almost as written.
        url = _URL.fullmatch(bare)
        if url:
            exact = url[1].lower() + (url[2] or "")
        elif "@" in bare:
            exact = bare.lower()
        else:
            exact = bare
        return f"\0{exact.removeprefix('./').rstrip('/') or exact}\0"
    letters = unicodedata.normalize("NFKD", bare.casefold()).translate(_UNSPLIT_LETTERS)
    plain = re.sub(r"[\u0300-\u036f'’\0]|^[+#]", "", letters)
    sign = "-" if re.match(r"-+\w", plain) else ""
    return sign + "".join(map(singular, re.split(r"[-‐–—_ .!?]", plain)))

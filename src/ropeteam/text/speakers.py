"""The two names that every room has, and what people may be called."""

import unicodedata

from ropeteam.text.words import printable
from ropeteam.values.errors import BadInput

OWNER = "owner"
TEAMMATE = "teammate"

MAX_NAME_CHARS = 60

_RESERVED = (OWNER, TEAMMATE, "everyone", "you")
UNNAMED_OWNER = "The owner"


def checked_name(text: str) -> str:
    """A person's name, in any script, with its accents composed and its spaces tidied."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if len(name) > MAX_NAME_CHARS or not any(map(str.isalnum, name)):
        raise BadInput(f"A name has a letter or a digit, and up to {MAX_NAME_CHARS} characters.")
    if printable(name) != name:
        raise BadInput("A name has no control characters.")
    # It stands in URLs, where a browser would take `/../` for a way to another page.
    if not all(any(map(str.isalnum, part)) for part in name.split("/")):
        raise BadInput("A slash in a name has letters on both sides.")
    if name_key(name).removeprefix("the ") in _RESERVED:
        raise BadInput(f"'{name}' means something else in a room. Give the person's own name.")
    return name


def name_key(name: str) -> str:
    """Equal for names that a reader could hardly tell apart."""
    letters = unicodedata.normalize("NFKC", name).casefold().replace("’", "'")
    return " ".join("".join(each for each in letters if unicodedata.category(each) != "Cf").split())

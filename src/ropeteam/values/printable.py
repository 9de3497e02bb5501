"""Anyone's text, made safe to look at."""

import re

SURROGATE = re.compile(r"[\ud800-\udfff]")
"""Half of a character. Python and JSON can hold one, and UTF-8 can't."""

# Escape sequences and direction overrides could redraw or reorder what a person is about to approve.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its control characters spelt out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))

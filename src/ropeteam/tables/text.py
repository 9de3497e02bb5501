"""A file's lines, in whichever encoding it was saved."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO

from ropeteam.values.errors import BadInput

MAX_LINE_CHARACTERS = 20_000_000
_AS_WINDOWS = "ropeteam-windows-1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def lines_of(file: BinaryIO, source: str) -> Iterator[str]:
    encoding = _encoding(file.read(4096))
    file.seek(0)
    errors = _AS_WINDOWS if encoding == "utf-8-sig" else "strict"
    text = io.TextIOWrapper(file, encoding, errors)
    try:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if "\0" in line:
                raise _not_text(source)
            if len(line) == MAX_LINE_CHARACTERS:
                raise BadInput(f"{source} has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
            if line != "\x1a":  # DOS's end of file.
                yield line
    except UnicodeError:
        raise _not_text(source) from None


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Byte by byte, since a file that two programs have added to may be part UTF-8 and part not."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


def _not_text(source: str) -> BadInput:
    return BadInput(f"{source} is not a table that can be read. Save it as CSV (UTF-8), xlsx or JSON Lines.")


codecs.register_error(_AS_WINDOWS, _as_windows)

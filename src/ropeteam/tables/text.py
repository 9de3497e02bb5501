"""A file's lines, in whichever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from ropeteam.values.errors import BadInput

MAX_LINE_CHARACTERS = 20_000_000
_USUAL = "utf-8-sig"
"""With Windows-1252 for the bytes that are not UTF-8."""

_SAMPLE_BYTES = 1_000_000
_AS_WINDOWS = "ropeteam-windows-1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, _USUAL),
)
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950"]
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
# Letters such as ł and ą, which Windows-1252 would read as ³ and ¹ in the middle of a word.
_CENTRAL_EUROPEAN = re.compile(rb"[A-Za-z][\x9d\x9f\xb3\xb9\xbe\xbf][a-z]")


def encoding_of(file: BinaryIO) -> str:
    sample = file.read(_SAMPLE_BYTES)
    file.seek(0)
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if abs(even - odd) > len(sample) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    words = [word for word in dict.fromkeys(re.findall(rb"[@-z\x80-\xff]{3,}", sample)) if not word.isascii()]
    spelt = b" ".join(words[:2000])
    high = sum(byte > 0x7F for byte in spelt)
    if spelt.decode(errors="replace").count("\ufffd") <= high / 4:
        return _USUAL
    # Detectors guess badly among Latin alphabets, so one is asked only about words of another script.
    if high >= 6 and high > 0.6 * len(spelt):
        from charset_normalizer import from_bytes

        if best := from_bytes(spelt, cp_isolation=_OTHER_SCRIPTS).best():
            return best.encoding
    return "cp1250" if _CENTRAL_EUROPEAN.search(spelt) else _USUAL


def lines_of(file: BinaryIO, encoding: str, source: str) -> Iterator[str]:
    is_wide = encoding.startswith(("utf-16", "utf-32"))
    text = io.TextIOWrapper(file, encoding, "strict" if is_wide else _AS_WINDOWS)
    try:
        start = text.read(4096)
        if len(_CONTROL.findall(start)) > max(len(start) / 20, 3):
            raise _not_text(source)
        text.seek(0)
        is_fenced = start.lstrip().startswith("```")  # Copied from a chat.
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise BadInput(f"{source} has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
            if is_fenced and line.startswith("```"):
                yield "\n"
            else:
                # Fixed-width exports pad with NULs, and DOS ends a file with Ctrl-Z.
                yield line.replace("\0", "").removesuffix("\x1a")
    except UnicodeError:
        raise _not_text(source) from None


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Byte by byte, since a file that two programs have added to may be part UTF-8 and part not."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


def _not_text(source: str) -> BadInput:
    return BadInput(f"{source} is not a table that can be read. Save it as CSV (UTF-8), xlsx or JSON Lines.")


codecs.register_error(_AS_WINDOWS, _as_windows)

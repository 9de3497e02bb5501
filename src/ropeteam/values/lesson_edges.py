"""The fixed words that a lesson puts at the start or the end of a text: a greeting, a tag, a sign-off."""

import re
from typing import NamedTuple

QUOTATION = r"\"[^\"]+\"|“[^”]+”|(?<!\w)'[^']+'(?!\w)"
_TEXTS = (
    r"text|message|e?mail|post|repl(?:y|ie)|answer|note|letter|comment|update"
    r"|subject|title|line|caption"
)
_VERB_FIRST = re.compile(
    r"(?i)\b(?:(?P<sign>sign)(?! in\b| up\b)|(?P<end>end|close|finish)|start|begin|prefix|(?P<open>open))\b"
    r"(?P<what>[^\"“,;]*?)"
    rf" (?:with|(?P<as>as)|by saying):? (?P<words>{QUOTATION}|.+$)"
)
_PLACE_LAST = re.compile(
    rf"(?i)\b(?:add|put|write|say|include) (?P<words>{QUOTATION}|.+?) (?:at|to) the "
    r"(?:(?P<end>end|bottom)|start|beginning|top|front)\b(?P<what>.*)"
)
# "A greeting" and "my name" say what to write, and are not the words themselves.
_DESCRIBED = re.compile(r"(?i)(?:an?|the|my|our|your|their|his|her|some\w*|what\w*|\w+'s)\b|\d+ |.*\bnames?$")


class Edge(NamedTuple):
    words: str | None
    """None where the lesson only describes them."""
    texts: str
    """Its words for the texts that it is about, such as "my emails"."""
    is_end: bool
    is_signature: bool

    def put_on(self, text: str, words: str) -> str:
        if not self.is_end:
            return text if text.lower().startswith(words.lower().rstrip(",.!:")) else f"{words} {text}"
        if re.search(rf"(?i)(?<!\w){re.escape(words.rstrip('.!'))}[.! ]*$", text):
            return text
        return f"{text}\n\n{words}" if self.is_signature or "\n" in text else f"{text} {words}"


def edge_in(rule: str) -> Edge | None:
    """It must be plain that a text is meant: "start meetings with Zoom" is about none."""
    found = _VERB_FIRST.search(rule) or _PLACE_LAST.search(rule)
    if not found:
        return None
    words = re.sub(r"(?i)(?:,? please|, thanks)$", "", found["words"])
    said = {name for name, part in found.groupdict().items() if part}
    is_signature = "sign" in said
    is_quoted = bool(re.fullmatch(QUOTATION, words))
    is_of_text = re.search(rf"(?i)\b(?:{_TEXTS})s?(?: off)?$", found["what"])
    is_of_any = re.fullmatch(r"(?i)(?:[ -]off| it| them| these| everything)*", found["what"])
    if is_signature:
        is_plain = bool(is_of_text or is_of_any) or "as" in said
    elif is_quoted:
        is_plain = bool(is_of_text or is_of_any)
    else:
        is_plain = bool(is_of_text) and not said & {"as", "open"}  # Not "open mail with Outlook".
    if not is_plain:
        return None
    unquoted = None if _DESCRIBED.match(words) else words
    return Edge(
        words=words[1:-1] if is_quoted else unquoted,
        texts=re.sub(r"(?i)\boff\b", "", found["what"]),
        is_end=is_signature or "end" in said,
        is_signature=is_signature,
    )

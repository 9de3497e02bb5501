"""What a secret looks like: beside each kind of label, or with no label at all."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ropeteam.values.secrets.words import CLAUSE_ENDS, ORDINARY_WORDS, UNITS

Kind = Literal["password", "code", "token", "key", "six digits", "login"]

LONGEST_PHRASE = 300
QUOTED = r"\"([^\"\n]{1,200})\"|[“„«「] ?([^”“»」\n]{1,200}?) ?[”“»」]|['‘`]([^\n]{1,200}?)['’`](?!\w)"
DIGIT_GROUPS = r"\d{3}(?: \d{3}){1,3}|\d\d(?: \d\d){1,5}|\d(?: \d){2,11}"

# It ends before the next field of a URL or connection string, and before a script that has no spaces.
_BARE = r"(?:(?![&;,]\w{1,30}=)[^\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])++"
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_CODE = (
    rf"(?ai)[\"'“‘`*#]{{0,2}}({DIGIT_GROUPS}|{_DIGIT_WORD}(?:[ -]{_DIGIT_WORD}){{2,11}}"
    r"|(?=[a-z-]{0,20}\d)[a-z\d][a-z\d-]{1,40}[a-z\d])(?![\w%=]|[.:/]\d)"
)
_AMOUNT = rf"(?i)\d{{1,3}}\+?[ -](?:{UNITS})\b|\d{{1,3}}(?:,\d{{3}}){{1,4}}\b|2fa(?![\w-])"
# Placeholders, and what says where the secret is.
_STAND_IN = (
    r"\{\{.*|•.*|<[\w-]+>|\[[A-Za-z]+\]?|[*xX.…_-]+|[nN]/[aA]"
    r"|\$\{\w+\}?|\$[A-Z]+_[A-Z_]+|[~.]?/[a-z]+/.*|[a-z_]+(?:\.[a-z_]+)+[(\[].*"
)
_ADDRESS = r"[\w.+-]+@[\w-]+(?:\.[A-Za-z]{2,})+|\w+://.*|0x[0-9a-fA-F]{40}|\d{4}-\d\d-\d\d|\d\d?:\d\d|#\d+"

_KEYS = (
    r"sk-(?=[\w-]{0,40}?(?:[0-9A-Z]|[a-z]{16}))[\w-]{12,}",  # OpenAI, Anthropic and their like
    r"[sr]k_(?:live|test)_\w{10,}|whsec_[\w+/=]{16,}",  # Stripe
    r"gh[pousr]_\w{12,}|github_pat_\w{20,}|glpat-[\w-]{16,}",
    r"(?:AKIA|ASIA)[0-9A-Z]{12,}",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"(?:xox[a-z]|xapp)-[\w-]{10,}",  # Slack
    r"(?:hf|npm|gsk|ntn|secret|lin_api|shpat|dop_v1)_[0-9A-Za-z]{24,}|xai-[0-9A-Za-z]{24,}|pypi-AgE[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"[0-9]{8,10}:AA[\w-]{30,}",  # Telegram
    r"AGE-SECRET-KEY-1\w{20,}",
    r"r[st]_[\w-]{43}",  # Ropeteam's own tokens
    r"eyJ[\w-]{10,}(?:\.[\w-]+){1,4}",  # JWT
)
# A key begins where a word does, so that no run of characters is read twice.
_KEY = rf"(?a)(?<![\w-])(?:{'|'.join(_KEYS)})"
_IN_URL = r"://[^\s/:@]*:([^\s/?#\"]+|[^\s/\"]+)@|hooks\.slack\.com/services/(\w+/\w+/\w+)"
_PEM = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]++|-(?!----))*+)(-----END )?"
_PEM_LINE = r"(?<!\\)[A-Za-z0-9+/=]{16,}|(?<=\\n)[A-Za-z0-9+/=]{16,}"


class Found(NamedTuple):
    spellings: tuple[str, ...]
    end: int


def value_at(text: str, at: int, kind: Kind, *, takes_words: bool, takes_addresses: bool) -> Found | None:
    """The secret that starts here, if any. Plain words and addresses count only in a clear sentence."""
    if re.compile(_AMOUNT).match(text, at):
        return None
    if kind in ("code", "six digits"):
        code = re.compile(_CODE).match(text, at)
        if code is None or (kind == "six digits" and not re.fullmatch(r"\d{3}[ -]?\d{3}", code[1])):
            return None
        return Found((code[1], re.sub(r"(?<=\d) ", "", code[1])), code.end())
    quoted = re.compile(QUOTED).match(text, at)
    if (match := quoted or re.compile(_BARE).match(text, at)) is None:
        return None
    value = "".join(filter(None, quoted.groups())) if quoted else _unwrapped(match[0])
    if len(value) > LONGEST_PHRASE:
        return Found((value,), match.end())
    if re.fullmatch(_STAND_IN, value) or (not takes_addresses and re.fullmatch(_ADDRESS, value)):
        return None
    if kind == "key":
        spellings = [value] if any(map(is_mixed, re.findall(r"[A-Za-z\d]{16,}", value))) else []
    elif kind == "token":
        is_token = len(value) >= (6 if _is_odd(value) else 12) and not _is_ordinary(value)
        spellings = [value] if is_token and " " not in value else []
    elif quoted or _is_odd(value):
        spellings = [value] if quoted or len(value) >= (3 if takes_words else 4) else []
    else:
        # A word before a colon is the next label.
        spellings = _in_plain_words(text, at, value) if takes_words and match[0][-1] != ":" else []
    if value in spellings and match[0].startswith(f"{value}!"):  # That mark may or may not be a part of it.
        spellings.append(match[0].rstrip(".,;:?)"))
    return Found(tuple(spellings), match.end()) if spellings else None


def is_phrase(words: Sequence[str]) -> bool:
    """Whether they are more like "correct horse battery staple" than like "on a note at home"."""
    rare = sum(not _is_ordinary(word) for word in words)
    return len(words) > 1 and 3 * rare > 2 * len(words)


def is_mixed(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))


def _unwrapped(word: str) -> str:
    if marked := re.fullmatch(r"\*\*(.+)\*\*\W?|\((.+)\)\W?", word):
        return marked[1] or marked[2]
    return word.rstrip(".,;:!?…)]}\"'”’`")


def _is_odd(value: str) -> bool:
    """Whether no language would have it as a word."""
    return bool(re.search(r"[\d_@#$%&*+^~=]|[!?]\w", value) and re.search(r"\w", value))


def _in_plain_words(text: str, at: int, first: str) -> list[str]:
    clause = re.split(r"[.,;:!?)](?:\s|$)|\n| [-–—(]", text[at : at + LONGEST_PHRASE])[0].strip()
    words = [*takewhile(lambda word: not _is_odd(word) or word.isdigit(), clause.split(" "))]
    words = [*takewhile(lambda word: word.lower() not in CLAUSE_ENDS, words)]
    # "…is giving me trouble", but "…is butterfly."
    goes_on = len(words) > 1 and re.fullmatch(r"[a-z]{2,}(?:ing|ly|ble)", first)
    is_word = len(first) >= 3 and not goes_on and not _is_ordinary(first)
    return [first] * is_word + [" ".join(words)] * is_phrase(words)


def _is_ordinary(word: str) -> bool:
    parts = word.lower().replace("’", "'").split("-")
    return all(
        not part or part in ORDINARY_WORDS or re.fullmatch(r"[a-z]{2,}[a-df-z]ed|used", part)
        for part in parts
    )


def keys_in(text: str) -> Iterator[str]:
    yield from re.findall(_KEY, text)
    if "://" in text:
        for password, path in re.findall(_IN_URL, text):
            yield from (password or path, unquote(password or path))
    if "-----" in text:
        for body, has_end in re.findall(_PEM, text):
            # Each line too, since whatever quotes a key may wrap it anew.
            yield from re.findall(_PEM_LINE, body)
            yield from [body.strip()] if has_end else ()

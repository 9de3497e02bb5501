"""Finding secrets in what people write: beside a label ("my PIN is 4821"), or by their looks alone.

Only a bounded stretch around each label is read, and each value once, so the time is linear.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ropeteam.text import secret_words as w
from ropeteam.text.secret_words import CLAUSE_ENDS, ORDINARY_WORDS, UNITS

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

_LABELS: dict[Kind, str] = {
    "password": w.PASSWORD,
    "code": w.CODE,
    "token": w.TOKEN,
    "key": w.KEY,
    "six digits": w.SIX_DIGITS,
    "login": w.LOGIN,
}
_NEAR = 60
_SHORTEST_ENDING = 7
"""A shorter label counts only as a word of its own: `PGPASSWORD` ends in a label, and `spin` doesn't."""
_FIRST_OTHER_SCRIPT = "\u0400"
_FIRST_UNSPACED_SCRIPT = "\u3000"

_UNSPACED = r"(?<=[\u3000-\ud7af])|(?<=pin|cvv|cvc|otp)(?=\d{3})"
_CLOSERS = r"[\"'”’*`\]]{0,3}"
# In "the PIN for the card whose number is 4411", what follows is about the card.
_ABOUT_WORD = (
    r" (?!(?:and|but|so|whose|where) |(?:that|which|who|number|id|name|in|with)(?: is|:))\S{0,60}?[^\s.,;:!?]"
)
_ABOUT = rf"(?: (?:{w.ABOUT})(?:{_ABOUT_WORD}){{1,6}}?| \([^()\n]{{1,40}}\)|,? (?:which|that))"
_SIGN = r"[ \t]*+(?::=|=>|==?|[:：])(?:\*\*(?=\s))?"
_IS = rf"(?:(?:\s++(?:{w.IS})|['’]s)\b(?:{_SIGN}|\.\.\.|…| [-–—](?= ))?| ?[是为為は는은](?:{_SIGN})?)"
_ADVERBS = rf"(?:\s++(?:{w.ADVERBS})\b[,:]?(?=\s)){{0,3}}+\s*+"

# What may stand between a label and its value, the clearest first.
_STATED = rf"{_CLOSERS}(?:{_SIGN}|{_IS}){_ADVERBS}"  # password is X
_STATED_LATER = rf"{_ABOUT}(?:{_IS}|{_SIGN}(?=\s)){_ADVERBS}"  # PIN for card 4411 is X
_CHANGED_FROM = r" from (?=\S{1,60} to )"
_CHANGED_TO = rf"{_ABOUT}?? (?:{w.TO})(?: be)?:? "
_BESIDE = (
    rf"{_CLOSERS}(?: ?(?:->|→|[-–—]) |(?: is)?[,?] (?=\S{{1,60}}(?:[,.](?!\S)|$))| \((?=\S{{1,60}}\))"
    rf"|[ \t]++|{_UNSPACED})(?![=:])"
)

_ANOTHER = r"[\"'”’`]?,? (?:(?:and |but )?(?:the|my) (?:new|old|current) one (?:is|was)|(?P<joint>or|and)) "
_USER = r"(?:user ?(?:name)?|login|e-?mail|id)"
_USERS_NAME = r"[^\s/:,]{1,60}+(?: and | ?[/:] ?(?!/))"
_NAMED_AS = (
    rf"(?:,? (?:(?:that|which|this) )?(?:{w.IS}|that['’]s|=|as|als|como|comme|(?P<for>for)) | \()"
    rf"(?:{w.WHOSE}) (?P<between>(?:[\w'’-]+ ){{0,3}})$"
)
_USING = ("use", "using", "try", "enter", "type", "set", "with")


class Found(NamedTuple):
    spellings: tuple[str, ...]
    end: int


def _value_at(text: str, at: int, kind: Kind, *, takes_words: bool, takes_addresses: bool) -> Found | None:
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


def _is_phrase(words: Sequence[str]) -> bool:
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
    return [first] * is_word + [" ".join(words)] * _is_phrase(words)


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


class _Label(NamedTuple):
    kind: Kind
    start: int
    end: int


def labelled_in(text: str, names: Collection[str]) -> Iterator[str]:
    """`names` are further labels, such as a tool's secret parameters."""
    reader, read_to = _Reader(text), 0
    for label in reader.labels(names):
        if label.start >= read_to:
            yield from reader.before(label)
            for found in reader.after(label):
                yield from found.spellings
                read_to = found.end


def labels_in(text: str, names: Collection[str]) -> list[str]:
    """The words with which a text names a secret, whether or not it gives one."""
    return [text[label.start : label.end] for label in _Reader(text).labels(names)]


@lru_cache(maxsize=64)
def _label_pattern(labels: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{labels.replace(' ', '[ _-]?')})(?:{_UNSPACED}|(?![a-z0-9_à-ÿа-я]))")


@lru_cache(maxsize=64)
def _as_labels(names: frozenset[str]) -> str:
    words = (re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) for name in names)
    return "|".join(sorted(filter(None, map(" ".join, words)), key=len, reverse=True))


class _Reader:
    def __init__(self, text: str) -> None:
        # İ is the one letter whose lower case is longer, which would shift every place after it.
        self._text, self._lower = text, text.replace("İ", "I").lower()

    def labels(self, names: Collection[str]) -> Iterator[_Label]:
        own = _as_labels(frozenset(names))
        kinds: list[tuple[Kind, str]] = [*_LABELS.items(), ("password", own)]
        for match in _label_pattern("|".join(filter(None, [*_LABELS.values(), own]))).finditer(self._lower):
            start, end = match.span()
            if self._names_a_secret(start, end):
                fitting = (kind for kind, labels in kinds if _label_pattern(labels).match(self._lower, start))
                kind: Kind = next(fitting, "password")
                # A tool's secret parameter may hold anything.
                is_own = own and kind != "code" and _label_pattern(own).fullmatch(match[0])
                yield _Label("password" if is_own else kind, start, end)

    def after(self, label: _Label) -> Iterator[Found]:
        is_changed = self._follows(rf"(?<!\w)(?:{w.CHANGE})\w*(?: \S+){{0,4}} ", label.start)
        for link in (_STATED, _STATED_LATER, *([_CHANGED_FROM, _CHANGED_TO] if is_changed else ()), _BESIDE):
            if (gap := self._at(link, label.end)) and (found := self._linked(label, link, gap)):
                yield found
                if not gap[0] and self._text[label.start].isascii():  # In PIN7306 it doesn't stand alone.
                    yield Found((self._text[label.start : found.end],), found.end)
                if onward := self._at(r"[\"'”’`]? to " if link is _CHANGED_FROM else _ANOTHER, found.end):
                    joint = onward.groupdict().get("joint")
                    is_another = joint != "and" or gap[0].strip() == "are"
                    if is_another and (other := self._value(onward.end(), label.kind, takes_words=not joint)):
                        yield other
                return

    def before(self, label: _Label) -> Iterator[str]:
        link = re.compile(_NAMED_AS).search(self._lower, max(label.start - _NEAR, 0), label.start)
        if link is None or w.FUNCTION_WORDS.intersection(link["between"].split()):
            return
        said = self._text[max(link.start() - LONGEST_PHRASE, 0) : link.start()].rstrip()
        clause = re.split(r"[.,;:!?]\s|\n", said)[-1].split()
        words = [*takewhile(lambda word: word.lower() not in w.CLAUSE_ENDS, reversed(clause))][::-1]
        lead = words[-2].lower() if len(words) > 1 else ""
        if not words or (link["for"] and lead not in _USING):
            return
        if label.kind == "password" and len(words) > 2 and "".join(words).isalpha() and _is_phrase(words):
            yield " ".join(words)
        whole = re.search(rf"(?<!\w)(?:{QUOTED}|{DIGIT_GROUPS})$", said)
        start = whole.start() if whole else len(said) - len(words[-1])
        # "The snag is my password" gives none: a plain word must stand by itself.
        takes_words = lead in ("", "that", "think", "btw", "fyi", *_USING)
        if found := _value_at(said, start, label.kind, takes_words=takes_words, takes_addresses=False):
            yield from found.spellings

    def _names_a_secret(self, start: int, end: int) -> bool:
        last, first = self._text[start - 1 : start], self._text[start]
        if last.isalnum() and max(last, first) < _FIRST_UNSPACED_SCRIPT:
            is_ending = end - start >= _SHORTEST_ENDING or (last.islower() and first.isupper())
            if not (last.isalpha() and is_ending):
                return False
        return not (
            self._at(rf"[ -](?:{w.AFTER_OTHER_THING})(?![^\s.,:;?!])", end)
            or self._follows(rf"(?:{w.BEFORE_OTHER_THING})[ _-]?", start, within=20)
        )

    def _linked(self, label: _Label, link: str, gap: re.Match[str]) -> Found | None:
        kind, at = label.kind, gap.end()
        if link is _BESIDE:
            return self._beside(label, at)
        # "My username and password are sam and X"
        is_second = kind == "login" or self._follows(rf"\b{_USER}(?: and | ?[/&] ?)", label.start)
        if is_second and (user := self._at(_USERS_NAME, at)):
            return self._value(user.end(), "password", takes_words=True)
        if kind == "token" and "=" in gap[0]:
            kind = "password"
        # These give none: "a strong password is vital", "reset my password to regain access".
        is_general = gap[0].strip() == "are" or (
            gap[0].strip() == "is" and self._follows(r"\ban? (?:\w+ )?", label.start)
        )
        takes_words = (
            kind != "login" and not is_general and (link is not _CHANGED_TO or self._ends_clause(at))
        )
        return _value_at(self._text, at, kind, takes_words=takes_words, takes_addresses=link is _STATED)

    def _beside(self, label: _Label, at: int) -> Found | None:
        word = self._text[label.start : label.end]
        if label.kind == "login" or (word in ("pin", "Pin") and self._pins_something(label)):
            return None
        if word.lower() == "secret":  # Most often the name of a stored secret follows.
            return self._value(at, "key", takes_words=False)
        is_led_to = self._follows(rf"\b(?:with|using|{_USER}:? \S+(?: and)?)(?: the)? |--", label.start)
        # Many languages with another script have no "is", and a Latin word stands out in them.
        stands_out = word >= _FIRST_OTHER_SCRIPT and "a" <= self._text[at : at + 1] <= "z"
        return self._value(at, label.kind, stands_out or (is_led_to and self._ends_clause(at)))

    def _pins_something(self, label: _Label) -> bool:
        somewhere = self._at(
            r" \S{1,40}(?: [a-z]{1,20})? (?:to|on|at|in) (?:the|my|our|this|top|#)", label.end
        )
        is_order = somewhere and self._follows(r"^|[.!?]\s|\n|\b(?:please|and|then|you|to) ", label.start)
        return bool(is_order or self._at(r" (?:\d{3}\b(?! \d)|#|\d{4}-\d\d-)", label.end))

    def _value(self, at: int, kind: Kind, takes_words: bool) -> Found | None:
        return _value_at(self._text, at, kind, takes_words=takes_words, takes_addresses=False)

    def _ends_clause(self, at: int) -> bool:
        """Whether the word that starts here does."""
        return bool(self._at(r"\S{1,60}+(?:(?<=[.,;!?])| (?:and|then|please)\b| -|[ \t]*+(?:\n|$))", at))

    def _at(self, pattern: str, at: int) -> re.Match[str] | None:
        return re.compile(pattern).match(self._lower, at)

    def _follows(self, pattern: str, at: int, within: int = _NEAR) -> bool:
        return bool(re.compile(rf"(?:{pattern})\Z").search(self._lower, max(at - within, 0), at))

"""Finding the values of secret parameters, and hiding them wherever they appear."""

import json
import re
from collections.abc import Iterable

from ropeteam.values.base import Json

MASK = "••••••"
_SHORT_SECRET = 6
_SECRET_WORDS = (
    "password",
    "passcode",
    "passphrase",
    "passwd",
    "pwd",
    "pw",
    "pin",
    "cvv",
    "api.key",
    "secret",
)
# "Password: as given" and "the password is wrong" speak of a secret and don't give it.
_NO_VALUE = re.compile(
    r"a|as|the|my|your|their|in|on|from|see|same|not|to|given|needed|required|unknown|missing|wrong|correct",
    re.IGNORECASE,
)
_GIVEN_VALUE = r"""
    ["']? (?: \s+ (?:for|of|to) (?:\s+\S+){1,4}? (?=\s+is\b|\s*:) )?    # "for my account"
    (?P<link> \s+is\b\s*:? | 's\b | \s*[:=] | ) \s*
    (?: ["“'‘`] (?P<quoted>[^"”'’`\n]{1,200}) ["”'’`] | (?P<bare>\S+) )
"""


def secrets_in_text(text: str, parameters: Iterable[str]) -> set[str]:
    """Values that a text gives for secret parameters ("my password is …"), before any call holds them."""
    names = {r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", name))) for name in parameters}
    if not names:
        return set()
    label = "|".join(sorted(names | set(_SECRET_WORDS), key=len, reverse=True))
    found = set()
    for match in re.finditer(rf"\b(?:{label})\b{_GIVEN_VALUE}", text, re.IGNORECASE | re.VERBOSE):
        value = match["quoted"] or match["bare"].rstrip(".,;:!?)")
        # "reset my password today" gives none: with no "is" or colon, a plain word is just the next word.
        plain_word = not match["quoted"] and not match["link"] and not re.search(r"[\d_@#$%&*+]", value)
        if value and not (plain_word or _NO_VALUE.fullmatch(value) or value == MASK or "{{" in value):
            found.add(value)
    return found


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            if secret.strip()
            for spelling in (secret, json.dumps(secret)[1:-1])
        }
        # A short secret such as a PIN is hidden only where it stands alone, or it would eat other numbers.
        patterns = [
            re.escape(secret)
            if len(secret) >= _SHORT_SECRET
            else rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"
            for secret in sorted(spellings, key=len, reverse=True)
        ]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def text(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text

    def value(self, value: Json) -> Json:
        if self._pattern is None or value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return {self.text(key): self.value(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.value(part) for part in value]
        if isinstance(value, str):
            return self.text(value)
        return MASK if self._pattern.fullmatch(str(value)) else value

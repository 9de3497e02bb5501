"""Which of the values that an MCP server is given are secrets, and which are only settings."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from urllib.parse import unquote

from ropeteam.text.masking import secrets_in_text
from ropeteam.text.results import as_text, structured
from ropeteam.text.secrets import is_mixed
from ropeteam.tools.secrets import is_secret_name
from ropeteam.tools.words import name_words

_SHORTEST = 4
# A setting's name is read more warily than a parameter's: `BRAVE_KEY` is a secret, where `key` is a field.
_SECRET_WORD = re.compile(
    r"key|pat|pw|pass|auth|salt|sig(?:nature)?|session|creds?|\w*(?:token|secret|apikey)"
)
_SETTING_WORD = re.compile(
    r"(?:id|name|user(?:name)?|email|path|file|dir(?:ectory|ectorie)?|folder|root|home|url|uri|endpoint|host|port"
    r"|region|zone|tz|bucket|cluster|namespace|project|tenant|org|team|workspace|channel|database|db|schema|table"
    r"|branch|commit|sha|repo|model|version|agent|type|mode|method|scheme|format|level|header|prefix|scope"
    r"|timeout|ttl|limit|length|size|enabled|provider|(?:project|space|sort|partition|public)_key|max_token)s?"
)
_FLAG = re.compile(r"(?i)true|false|none|null|enabled|disabled|default|required|optional")
_FOLDER = re.compile(r"(?:~|\.{1,2})[/\\].*|[A-Za-z]:[/\\].*|/[a-z_.-]+(?:/.*)?|/[A-Z][a-z]+(?:/.*)?")
_URL = re.compile(r"\w+://(?:([^/\s]*)@)?[^/\s?#]*([^\s?#]*)(?:\?([^\s#]*))?")
_SCHEME = re.compile(r"(?i)(bearer|basic|token|bot|api-?key) +(\S+)")
_LONG_PATH_PART = 16


def secrets_among(settings: Iterable[tuple[str, str]], args: Sequence[str], url: str) -> set[str]:
    """`settings` are its environment, its headers and the expanded variables, each with its name."""
    found = {secret for name, value in (*settings, ("url", url)) for secret in _in_setting(name, value)}
    for argument, following in pairwise((*args, "")):
        name, *value = re.split("[=:]", argument, maxsplit=1)
        if _names_a_secret(name) and (value or (name.startswith("-") and not following.startswith("-"))):
            found.update(_in_setting(name, value[0] if value else following))
        found.update(_inside("", argument))
    found |= {line.strip() for secret in found for line in secret.splitlines() if "-----" not in line}
    return {secret for secret in found if len(secret) >= _SHORTEST}


def _in_setting(name: str, value: str) -> Iterator[str]:
    value = value.strip()
    if isinstance(fields := structured(value), dict):
        for key, part in fields.items():
            yield from _in_setting(key, as_text(part))
        return
    yield from _inside(name, value)
    if scheme := _SCHEME.fullmatch(value):
        yield scheme[2]
        if scheme[1].lower() == "basic":
            with suppress(ValueError):
                yield base64.b64decode(scheme[2]).decode().partition(":")[2]
    elif _is_secret(name, value):
        yield value
        if "cookie" in name.lower():
            yield from re.findall(r"=([^;\s]{8,})", value)


def _is_secret(name: str, value: str) -> bool:
    if _FLAG.fullmatch(value) or _FOLDER.fullmatch(value) or _URL.fullmatch(value) or _names_a_setting(name):
        return False
    if is_secret_name(name) or name_words(name)[-1:] in (["pass"], ["pw"]):
        return True
    # `AUTH=oauth` and `TOKEN_BUDGET=8000` are settings.
    return (_names_a_secret(name) and (len(value) >= 8 or is_mixed(value))) or _looks_random(value)


def _inside(name: str, value: str) -> Iterator[str]:
    yield from secrets_in_text(value)
    for credentials, path, query in _URL.findall(value):
        yield from _in_url(name, credentials, path, query)


def _in_url(name: str, credentials: str, path: str, query: str) -> Iterator[str]:
    if ":" not in credentials and _looks_random(credentials):  # A token in the user's place.
        yield credentials
    for key, _, value in (pair.partition("=") for pair in query.split("&")):
        if _is_secret(key, value):
            yield from (value, unquote(value))
    # The server's own address and a webhook's often hold their key. A document's holds its id.
    if name == "url" or "hook" in name.lower() or _names_a_secret(name):
        yield from (part for part in path.split("/") if len(part) >= _LONG_PATH_PART and _looks_random(part))


def _names_a_secret(name: str) -> bool:
    words = name_words(name)
    return is_secret_name(name) or any(_SECRET_WORD.fullmatch(word) or is_secret_name(word) for word in words)


def _names_a_setting(name: str) -> bool:
    """By its last word: `TOKEN_FILE` and `KEY_ID` hold no secret."""
    words = name_words(name)
    is_setting = any(_SETTING_WORD.fullmatch("_".join(words[-count:])) for count in (1, 2))
    return is_setting and words[-2:] not in (["session", "id"], ["secret", "id"])


def _looks_random(value: str) -> bool:
    """`gpt-4o-mini` and `us-east-1` don't."""
    if len(value) < 8 or re.search(r"\s|@[\w-]+\.[a-z]{2,}", value):
        return False
    turns = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)", value))
    has_sign = re.search(r"(?i)[!#$%&*^]|[a-z\d]{24}|secret|passw|token", value)
    return turns >= 3 or bool(has_sign and is_mixed(value))

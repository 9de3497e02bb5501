"""One MCP server's entry: how to reach it, which of its tools it offers, and what must stay private."""

import base64
import fnmatch
import functools
import hashlib
import json
import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.text.results import as_text, structured
from ropeteam.text.secrets import is_mixed
from ropeteam.text.words import name_words, near_miss
from ropeteam.tools.secrets import is_secret_name
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import DEFAULT_TIMEOUT_SECONDS

INCLUDING_KEYS = ("includeTools", "enabledTools", "enabled_tools", "tools")
EXCLUDING_KEYS = ("excludeTools", "disabledTools", "disabled_tools")

MASK = "***"
_LEAST_START_SECONDS = 20.0

_SHORTEST_SECRET = 4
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


@dataclass(frozen=True)
class ToolFilter:
    server: str
    key: str
    patterns: tuple[str, ...]
    """Bare or full names, or globs over either."""

    def offers(self, tool: str) -> bool:
        return any(self._fits(pattern, tool) for pattern in self.patterns) == (self.key in INCLUDING_KEYS)

    def check_against(self, tools: Collection[str]) -> None:
        """Raises BadInput for a pattern that matches nothing, since the tool that was meant would run."""
        for pattern in self.patterns:
            if pattern != "*" and not any(self._fits(pattern, tool) for tool in tools):
                close = near_miss(pattern.removeprefix(f"{self.server}."), tools)
                way_out = f"Did you mean '{close}'?" if close else "Correct it or remove it."
                raise BadInput(
                    f"The MCP server '{self.server}' has no tool that matches '{pattern}' "
                    f"in its '{self.key}'. {way_out}"
                )

    def _fits(self, pattern: str, tool: str) -> bool:
        names = (tool, f"{self.server}.{tool}")
        return pattern in names or any(fnmatch.fnmatchcase(name, pattern) for name in names)


@dataclass(frozen=True)
class OAuth:
    """With no client id, Ropeteam registers itself."""

    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    issuer: str = ""
    scopes: tuple[str, ...] | None = None
    resource: str = ""
    redirect_uri: str = ""


@dataclass(frozen=True)
class McpServer:
    """One entry of an MCP file, with its variables expanded."""

    name: str
    transport: Literal["stdio", "http", "sse"] = "stdio"
    command: str = field(default="", repr=False)
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str | None = field(default=None, repr=False)
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    expanded: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The variables that `${VAR}` brought in."""
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    start_timeout: float | None = None
    trusted: bool = False
    filters: tuple[ToolFilter, ...] = ()
    may_be_sse: bool = False
    """Whether its entry gives a URL and leaves the transport open."""
    protocol: Literal["auto", "2025", "2026-07-28"] = "auto"
    oauth: OAuth | None = None
    """None where it takes no sign-in."""
    tokens: frozenset[str] = field(default=frozenset(), repr=False)
    """Those of its sign-in that have been sent to it."""
    file: str = ""

    @property
    def login_command(self) -> str:
        return shlex.join(["ropeteam", "login", self.name, "--mcp", self.file])

    @property
    def start_seconds(self) -> float:
        return self.start_timeout or max(self.timeout, _LEAST_START_SECONDS)

    @functools.cached_property
    def home(self) -> str:
        """A slow digest, since arguments and URLs may hold passwords that a fast one lets people guess."""
        address = json.dumps([self.command, self.args, self.cwd, self.url]).encode()
        return f"{self.transport}:{hashlib.pbkdf2_hmac('sha256', address, b'ropeteam', 20_000).hex()[:24]}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def folders(self) -> list[str]:
        """Where a stdio server's relative paths may start: its own folder, or the first among its args."""
        if self.cwd is None:
            return []
        # The filesystem server, for one, reads them from the first folder that it is given.
        given = (self._absolute(each.rpartition("=")[2]) for each in self.args if each)
        return [self._absolute(""), *islice(filter(os.path.isdir, given), 1)]

    def _absolute(self, path: str) -> str:
        return os.path.normpath(Path(self.cwd or "", os.path.expanduser(path)))  # noqa: PTH111

    def offers(self, tool: str) -> bool:
        return all(each.offers(tool) for each in self.filters)

    @functools.cached_property
    def secrets(self) -> Masker:
        """For its results, which keep mere settings such as a folder: a later step may need those."""
        return Masker(self._secrets)

    def masked(self, text: str, *, shortest: int = 4) -> str:
        """The text without secrets or settings. Settings under `shortest` characters would garble words."""
        for value in self._private_values:
            if len(value) >= shortest or value in self._secrets:
                text = text.replace(value, MASK)
        return text

    @functools.cached_property
    def _secrets(self) -> set[str]:
        settings = [*self.env.items(), *self.headers.items(), *self.expanded.items()]
        settings.append(("client_secret", self.oauth.client_secret if self.oauth else ""))
        return secrets_among(settings, self.args, self.url) | self.tokens

    @functools.cached_property
    def _private_values(self) -> list[str]:
        values = {*self.env.values(), *self.headers.values(), *self.expanded.values(), *self._secrets}
        values |= {value.partition(" ")[2] for value in self.headers.values()}
        for text in (self.url, *self.args, *self.env.values()):
            for credentials, path, query in _URL.findall(text):
                values |= {credentials, *credentials.split(":"), query}
                values |= {pair.partition("=")[2] for pair in query.split("&")}
                values |= {part for part in path.split("/") if len(part) >= _LONG_PATH_PART}
        values |= {line.strip() for value in values for line in value.splitlines()}
        values |= {spelt for value in values for spelt in (unquote(value), json.dumps(value)[1:-1])}
        return sorted(values, key=len, reverse=True)


def secrets_among(settings: Iterable[tuple[str, str]], args: Sequence[str], url: str) -> set[str]:
    """`settings` are its environment, its headers and the expanded variables, each with its name."""
    found = {secret for name, value in (*settings, ("url", url)) for secret in _in_setting(name, value)}
    for argument, following in pairwise((*args, "")):
        name, *value = re.split("[=:]", argument, maxsplit=1)
        if _names_a_secret(name) and (value or (name.startswith("-") and not following.startswith("-"))):
            found.update(_in_setting(name, value[0] if value else following))
        found.update(_inside("", argument))
    found |= {line.strip() for secret in found for line in secret.splitlines() if "-----" not in line}
    return {secret for secret in found if len(secret) >= _SHORTEST_SECRET}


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

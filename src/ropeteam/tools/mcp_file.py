"""Reading an MCP file, as written for Ropeteam or for the usual desktop apps and editors.

A key that isn't honoured is refused, unless it restricts nothing.
"""

# Unlike Path's methods, these functions keep a leading `./` and don't raise for an unknown `~user`.
# ruff: noqa: PTH110, PTH111, PTH120

import json
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from ropeteam.text.documents import read_document, validated
from ropeteam.text.words import name_words, near_miss
from ropeteam.tools.mcp_server import EXCLUDING_KEYS, INCLUDING_KEYS, McpServer, OAuth, ToolFilter
from ropeteam.tools.mcp_source import McpSource
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import DEFAULT_TIMEOUT_SECONDS

MAX_SERVERS = 50
_SERVER_LISTS = ("mcpServers", "servers", "mcp_servers")
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+:[\t\x20-\x7e]*", re.ASCII)
_HTTP_TYPES = ("http", "streamablehttp", "streamable", "remote")

LONGEST_SECONDS = 86_400
_LONGEST_PLAIN_SECONDS = 3_600

_GEMINI_PLACES = {".gemini", ".qwen", "gemini-extension.json"}
_GEMINI_KEYS = {"trust", "httpUrl"}
_MILLISECOND_PLACES = {".amazonq", ".kiro", ".copilot", ".mcp.json", ".claude.json"}
_PROJECT_FOLDERS = (".vscode", ".cursor", ".roo", ".gemini", ".kiro")

_BRACED = r"\$\{(?:env:)?(?P<name>[A-Za-z_]\w*|/)(?::-(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}"
_EDITORS = r"\$\{(?:input|config|command|workspaceFolder|localEnv|file):[^}]*\}|\$\{\{[^}]*\}\}"
_BARE = r"\$(?P<bare>[A-Za-z_]\w*)"
_VARIABLE = re.compile(f"{_BRACED}|{_EDITORS}|{_BARE}")
_ONLY_BARE = re.compile(rf"(?P<scheme>\w+ )?{_BARE}")

# Labels, and keys that only spare a question or a wait. Without them Ropeteam is no less strict.
_HARMLESS = (
    *("name", "title", "description", "comment", "_comment", "note", "notes", "id", "version", "tags"),
    *("icon", "iconPath", "logoUrl", "provider", "providerUrl", "gallery", "source", "installSource"),
    *("autoApprove", "alwaysAllow", "trust", "required", "longRunning", "dev", "alwaysLoad"),
)
_IN_A_POLICY = "Put it in a policy file."
_NO_SANDBOX = "Ropeteam has no sandbox: make a sandbox's program the server's 'command'."
_IN_HEADERS = "Give the credentials in 'headers' as ${VAR}."
_IN_ENV = "Pass its values in 'env' as ${VAR}."
# These ask for nothing while they are false or empty.
_WAYS_OUT = {
    "sandbox": _NO_SANDBOX,
    "sandboxEnabled": _NO_SANDBOX,
    "disabledAutoApproveTools": _IN_A_POLICY,
    "default_tools_approval_mode": _IN_A_POLICY,
    "envFile": _IN_ENV,
    "registryUrl": _IN_ENV,
    "auth": "Give a sign-in's client under 'oauth', or the credentials in 'headers' as ${VAR}.",
    "authProviderType": _IN_HEADERS,
    "bearer_token": _IN_HEADERS,
    "headersHelper": _IN_HEADERS,
}
_SYNONYMS = {"arguments": "args", "environment": "env", "cmd": "command", "allowedTools": "includeTools"}
_LIMITS = ("tools", "permission", "permissions", "sandbox", "sandboxenabled", "readonly")
_ALLOWING = {"allow", "allowed", "include", "enabled"}
_DENYING = {"deny", "denied", "disallowed", "block", "blocked", "exclude", "excluded", "disabled"}

_Text = Annotated[str, BeforeValidator(lambda it: json.dumps(it) if isinstance(it, int | float) else it)]
_Seconds = Annotated[float, Field(gt=0, le=LONGEST_SECONDS)]
_Milliseconds = Annotated[float, Field(gt=0, le=LONGEST_SECONDS * 1_000)]
_Scopes = Annotated[tuple[str, ...], BeforeValidator(lambda it: it.split() if isinstance(it, str) else it)]


def _spelt(*keys: str, default: Any = "") -> Any:
    return Field(default=default, validation_alias=AliasChoices(*keys))


class _OAuth(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    enabled: bool = True
    client_id: str = _spelt("clientId", "client_id")
    client_secret: str = _spelt("clientSecret", "client_secret")
    issuer: str = ""
    scopes: _Scopes | None = _spelt("scopes", "scope", default=None)
    redirect_uri: str = _spelt("redirectUri", "callback_url")
    callback_port: Annotated[int, Field(ge=0, le=65_535)] = _spelt("callbackPort", "callback_port", default=0)


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    type: str = _spelt("type", "transportType", "transport")
    command: str = ""
    args: tuple[_Text, ...] = ()
    env: dict[str, _Text] = {}
    env_vars: tuple[str, ...] = ()
    cwd: str = ""
    url: str = _spelt("url", "serverUrl", "httpUrl", "baseUrl")
    headers: dict[str, _Text] = _spelt("headers", "http_headers", default={})
    env_http_headers: dict[str, str] = {}
    bearer_token_env_var: str = ""
    oauth: Annotated[
        _OAuth | None, BeforeValidator(lambda it: {"enabled": it} if isinstance(it, bool) else it)
    ] = None
    oauth_resource: str = ""
    scopes: _Scopes | None = None
    protocol: Annotated[Literal["auto", "2025", "2026-07-28"], BeforeValidator(str)] = "auto"
    timeout: _Milliseconds = DEFAULT_TIMEOUT_SECONDS
    """In seconds or in milliseconds, as the file's app has it."""
    tool_timeout_sec: _Seconds | None = None
    start_timeout: _Seconds | None = _spelt("start_timeout", "startup_timeout_sec", default=None)
    startup_timeout_ms: _Milliseconds | None = None
    trusted: bool = False
    disabled: bool = False
    enabled: bool = True
    is_active: bool = Field(default=True, validation_alias="isActive")


@dataclass(frozen=True)
class App:
    """What a file means in the app that it was written for."""

    file: Path
    base: Path
    """Where relative paths start."""
    workspace: Path
    is_gemini: bool
    is_codex: bool
    counts_milliseconds: bool

    def seconds(self, timeout: float, source: str) -> float:
        """Apps that count seconds stay within an hour, and no call is meant to end within a second."""
        if timeout > LONGEST_SECONDS or (self.counts_milliseconds and timeout >= 1_000):
            return timeout / 1_000
        if timeout > _LONGEST_PLAIN_SECONDS:
            raise BadInput(
                f"{source} has a 'timeout' of {timeout:g}, which some apps read as milliseconds and others "
                "as seconds, and the file doesn't show its app. Write 'tool_timeout_sec' in its place: "
                f"{timeout / 1_000:g} if you meant milliseconds, or {timeout:g}."
            )
        return timeout


def _app_of(path: Path, base: Path, document: Json, entries: Mapping[str, Json]) -> App:
    folder = path.absolute().parent
    places = {path.name, folder.name, *({folder.parent.name} if folder.name == "settings" else ())}
    keys = {key for entry in entries.values() if isinstance(entry, dict) for key in entry}
    is_gemini = bool(places & _GEMINI_PLACES or keys & _GEMINI_KEYS)
    is_of_project = folder.name in _PROJECT_FOLDERS and str(folder.parent) != os.path.expanduser("~")
    return App(
        file=path,
        base=base,
        workspace=folder.parent if is_of_project else base,
        is_gemini=is_gemini,
        is_codex=path.suffix == ".toml" and isinstance(document, dict) and "mcp_servers" in document,
        counts_milliseconds=is_gemini or bool(places & _MILLISECOND_PLACES),
    )


class Variables:
    """Expands `${VAR}` and remembers each value, so that messages can mask it."""

    def __init__(self, app: App, source: str) -> None:
        self._given = {
            **dict.fromkeys(("workspaceFolder", "workspaceRoot", "workspacePath"), str(app.workspace)),
            **dict.fromkeys(("/", "pathSeparator"), os.sep),
            "workspaceFolderBasename": app.workspace.name,
            "configFolder": str(app.file.parent.resolve()),
            "userHome": os.path.expanduser("~"),
        }
        self._app, self._source = app, source
        self.values: dict[str, str] = {}

    def expand(self, text: str) -> str:
        return _VARIABLE.sub(self._value, text)

    def in_argument(self, text: str) -> str:
        return text if self._app.is_codex else self.expand(text)

    def in_setting(self, text: str) -> str:
        """A lone `$VAR` that is set can't be meant as text, whichever app it was written for."""
        if (lone := _ONLY_BARE.fullmatch(text)) and lone["bare"] in os.environ:
            return (lone["scheme"] or "") + self.needed(lone["bare"])
        return self.expand(text)

    def needed(self, name: str, way_out: str = "Set it.") -> str:
        if (value := os.environ.get(name)) is None:
            raise BadInput(
                f"{self._source} needs the environment variable {name}, which is not set. {way_out}"
            )
        self.values[name] = value
        return value

    def _value(self, match: re.Match[str]) -> str:
        name, default = match["name"], match["default"]
        if match["bare"]:
            # Gemini leaves one that is not set, and a shell in `args` may give it a value.
            is_expanded = self._app.is_gemini and match["bare"] in os.environ
            return self.needed(match["bare"]) if is_expanded else match[0]
        if name is None:
            raise BadInput(f"{self._source} uses {match[0]}, which only an editor can fill. Use ${{VAR}}.")
        if name in self._given:
            return self._given[name]
        if not os.environ.get(name) and default is not None:
            return self.expand(default)
        return self.needed(name, f"Set it, or give a default: ${{{name}:-value}}.")


def read_mcp_file(path: Path | str, base: Path | None = None) -> list[McpSource]:
    """A source for each enabled server; none is started yet.

    Relative paths, `path` among them, start from `base`: the current folder unless given.
    """
    path = Path(base or "") / Path(path).expanduser()
    base = Path(base or "").absolute()
    document = read_document(path, "MCP file")
    entries = _entries(document, f"The MCP file {path}")
    app = _app_of(path, base, document, entries)
    sources = []
    for name, data in entries.items():
        source = f"The server '{name}' in the MCP file {path}"
        if not name.strip() or not name.isprintable():
            raise BadInput(f"The MCP file {path} has a server with a blank or unprintable name. Rename it.")
        if isinstance(data, dict):
            data = {key: part for key, part in data.items() if part is not None}
        entry = validated(_Entry, data, source)
        if entry.enabled and entry.is_active and not entry.disabled:
            _refuse_unheeded_keys(entry, source, also=(*INCLUDING_KEYS, *EXCLUDING_KEYS))
            sources.append(McpSource(_server(name.strip(), entry, app, source)))
    if not sources:
        raise BadInput(
            f"The MCP file {path} has no enabled server. Add or enable one, or leave the file out."
        )
    if len(sources) > MAX_SERVERS:
        raise BadInput(f"The MCP file {path} has more than the limit of {MAX_SERVERS} servers. Disable some.")
    return sources


def _entries(document: Json, source: str) -> dict[str, Json]:
    if isinstance(document, dict):
        _refuse_limits_beside_servers(document, source)
        _refuse_unread_layouts(document, source)
        if isinstance(inner := document.get("mcp"), dict):
            _refuse_limits_beside_servers(inner, source, within="mcp")
            document = inner
    lists = [document[key] for key in _SERVER_LISTS if key in document] if isinstance(document, dict) else []
    entries: dict[str, Json] = {}
    for listed in lists or [None]:
        if not isinstance(listed, dict):
            example = '{"mcpServers": {"NAME": {"command": "…", "args": []}}}'
            raise BadInput(f"{source} must name its servers under 'mcpServers': {example}.")
        if twice := listed.keys() & entries.keys():
            raise BadInput(f"{source} lists the server '{min(twice)}' twice. Keep one.")
        entries |= listed
    return entries


def _filters(server: str, entry: _Entry, source: str) -> tuple[ToolFilter, ...]:
    filters = []
    for key, given in (entry.model_extra or {}).items():
        if key in (*INCLUDING_KEYS, *EXCLUDING_KEYS):
            names = given.split(",") if isinstance(given, str) else given
            if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
                raise BadInput(
                    f"{source} has a '{key}' that is not a list of tools' names. "
                    "Make it one; rules on approvals go in a policy file."
                )
            filters.append(ToolFilter(server, key, tuple(name.strip() for name in names)))
    return tuple(filters)


def _server(name: str, entry: _Entry, app: App, source: str) -> McpServer:
    transport, variables = _transport(entry, source), Variables(app, source)
    if transport == "stdio":
        address = _process(entry, variables, app.base)
    else:
        address = _endpoint(entry, variables, source)
    return McpServer(
        name=name,
        transport=transport,
        timeout=entry.tool_timeout_sec or app.seconds(entry.timeout, source),
        start_timeout=entry.start_timeout or (entry.startup_timeout_ms and entry.startup_timeout_ms / 1_000),
        protocol=entry.protocol,
        file=str(app.file),
        trusted=entry.trusted,
        filters=_filters(name, entry, source),
        expanded=variables.values,
        **address,
    )


def _transport(entry: _Entry, source: str) -> Literal["stdio", "http", "sse"]:
    if bool(entry.command.strip()) == bool(entry.url.strip()):
        raise BadInput(f"{source} needs either a 'command' or a 'url'{', not both' if entry.url else ''}.")
    kind = re.sub(r"[\W_]", "", entry.type).lower()
    if entry.command.strip() and kind in ("", "stdio", "local"):
        return "stdio"
    if entry.url.strip() and kind in ("", "sse", *_HTTP_TYPES):
        return "sse" if kind == "sse" else "http"
    raise BadInput(f"{source} has the type '{entry.type}'. Use stdio with a command, http or sse with a url.")


def _process(entry: _Entry, variables: Variables, base: Path) -> dict[str, Any]:
    cwd = base / os.path.expanduser(variables.expand(entry.cwd).strip())
    command = os.path.expanduser(variables.expand(entry.command).strip())
    if os.path.dirname(command):
        found = (folder / command for folder in (cwd, base) if os.path.exists(folder / command))
        command = str(next(found, command))
    return {
        "command": command,
        "args": tuple(map(variables.in_argument, entry.args)),
        "env": {name: variables.needed(name) for name in entry.env_vars if name in os.environ}
        | {key: variables.in_setting(value) for key, value in entry.env.items()},
        "cwd": str(cwd),
    }


def _endpoint(entry: _Entry, variables: Variables, source: str) -> dict[str, Any]:
    url = variables.expand(entry.url).strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput(f"{source} has a 'url' that is not of the form https://host/path. Correct it.")
    given = {key: variables.in_setting(value) for key, value in entry.headers.items()}
    # As in Codex, a header whose variable is not set is left out.
    given |= {
        key: variables.needed(name) for key, name in entry.env_http_headers.items() if os.environ.get(name)
    }
    if entry.bearer_token_env_var:
        given["Authorization"] = f"Bearer {variables.needed(entry.bearer_token_env_var)}"
    headers = {key.strip(): value.strip() for key, value in given.items()}
    for key, value in headers.items():
        if not _HEADER.fullmatch(f"{key}:{value}"):
            raise BadInput(f"{source} has a character that HTTP forbids in the header '{key}'. Remove it.")
    has_credentials = "authorization" in map(str.lower, headers) or "@" in parts.netloc
    oauth = None if has_credentials else _oauth(entry, variables, source)
    return {"url": url, "headers": headers, "oauth": oauth, "may_be_sse": not entry.type}


def _oauth(entry: _Entry, variables: Variables, source: str) -> OAuth | None:
    given, source = entry.oauth or _OAuth(), f"{source}, under 'oauth',"
    _refuse_unheeded_keys(given, source)
    if given.client_secret and not (given.client_id and given.issuer):
        raise BadInput(
            f"{source} has a 'clientSecret', so it needs a 'clientId', and as 'issuer' the address of the "
            "authorisation server that alone may see the secret."
        )
    at_port = f"http://localhost:{given.callback_port}/callback" if given.callback_port else ""
    oauth = OAuth(
        client_id=variables.in_setting(given.client_id),
        client_secret=variables.in_setting(given.client_secret),
        issuer=variables.expand(given.issuer),
        scopes=given.scopes or entry.scopes,
        resource=variables.expand(entry.oauth_resource),
        redirect_uri=variables.expand(given.redirect_uri) or at_port,
    )
    return oauth if given.enabled else None


def _refuse_unheeded_keys(entry: BaseModel, source: str, also: Collection[str] = ()) -> None:
    known: list[str] = []
    for name, field in type(entry).model_fields.items():
        alias = field.validation_alias or name
        known += map(str, alias.choices if isinstance(alias, AliasChoices) else [alias])
    known += also
    for key, value in (entry.model_extra or {}).items():
        if key in known or key in _HARMLESS or (key in _WAYS_OUT and not value):
            continue
        if key in _WAYS_OUT:
            raise BadInput(f"{source} uses '{key}', which is not read. {_WAYS_OUT[key]} Then remove the key.")
        close = _SYNONYMS.get(key) or near_miss(key.strip(), known, cutoff=0.75)
        way_out = f"Did you mean '{close}'?" if close else "It may be a limit that would not hold. Remove it."
        raise BadInput(f"{source} has the unknown key '{key}'. {way_out}")


def _refuse_unread_layouts(settings: Mapping[str, Json], source: str) -> None:
    listed = inner.values() if isinstance(inner := settings.get("mcp"), dict) else ()
    is_opencode = any(isinstance(each, dict) and each.get("type") in ("local", "remote") for each in listed)
    if is_opencode or settings.get("context_servers"):
        whose = "opencode's 'mcp'" if is_opencode else "Zed's 'context_servers'"
        raise BadInput(
            f"{source} lists servers under {whose}, which is not read. Put them under 'mcpServers'."
        )


def _refuse_limits_beside_servers(settings: Mapping[str, Json], source: str, *, within: str = "") -> None:
    """An app's settings hold much else, so only keys that limit tools or servers are refused there."""
    for key, value in settings.items():
        words = set(name_words(f"{within} {key}"))
        is_list = isinstance(value, list | dict) and bool(words & {"mcp", "tools", "servers"})
        # An empty list of what is allowed is the strictest of all.
        is_limit = is_list and (words & _ALLOWING or (value and words & _DENYING))
        if is_limit or (value and "".join(name_words(key)) in _LIMITS):
            raise BadInput(
                f"{source} uses '{key}' beside its servers, which is not read. Remove it, and use a "
                "server's own 'disabled', 'includeTools' or 'excludeTools', or a policy file."
            )

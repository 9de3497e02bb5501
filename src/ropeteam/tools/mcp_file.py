"""Reading an MCP file, as written for Ropeteam or for the usual desktop apps and editors."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from ropeteam.text.documents import read_document, validated
from ropeteam.tools.mcp_apps import (
    LONGEST_SECONDS,
    App,
    Variables,
    app_of,
    refuse_limits_beside_servers,
    refuse_unheeded_keys,
    refuse_unread_layouts,
)
from ropeteam.tools.mcp_server import EXCLUDING_KEYS, INCLUDING_KEYS, McpServer, OAuth, ToolFilter
from ropeteam.tools.mcp_source import McpSource
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import DEFAULT_TIMEOUT_SECONDS

MAX_SERVERS = 50
_SERVER_LISTS = ("mcpServers", "servers", "mcp_servers")
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+:[\t\x20-\x7e]*", re.ASCII)
_HTTP_TYPES = ("http", "streamablehttp", "streamable", "remote")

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


def _spellings(shape: type[BaseModel]) -> list[str]:
    aliases = [field.validation_alias or name for name, field in shape.model_fields.items()]
    return [
        str(key)
        for alias in aliases
        for key in (alias.choices if isinstance(alias, AliasChoices) else [alias])
    ]


def read_mcp_file(path: Path | str, base: Path | None = None) -> list[McpSource]:
    """A source for each enabled server; none is started yet.

    Relative paths, `path` among them, start from `base`: the current folder unless given.
    """
    path = Path(base or "") / Path(path).expanduser()
    base = Path(base or "").absolute()
    document = read_document(path, "MCP file")
    entries = _entries(document, f"The MCP file {path}")
    app = app_of(path, base, document, entries)
    sources = []
    for name, data in entries.items():
        source = f"The server '{name}' in the MCP file {path}"
        if not name.strip() or not name.isprintable():
            raise BadInput(f"The MCP file {path} has a server with a blank or unprintable name. Rename it.")
        given = (
            {key: part for key, part in data.items() if part is not None} if isinstance(data, dict) else data
        )
        entry = validated(_Entry, given, source)
        if entry.enabled and entry.is_active and not entry.disabled:
            refuse_unheeded_keys(
                entry.model_extra or {}, [*_spellings(_Entry), *INCLUDING_KEYS, *EXCLUDING_KEYS], source
            )
            sources.append(McpSource(_server(name.strip(), entry, app, base, path, source)))
    if not sources:
        raise BadInput(
            f"The MCP file {path} has no enabled server. Add or enable one, or leave the file out."
        )
    if len(sources) > MAX_SERVERS:
        raise BadInput(f"The MCP file {path} has more than the limit of {MAX_SERVERS} servers. Disable some.")
    return sources


def _entries(document: Json, source: str) -> dict[str, Json]:
    if isinstance(document, dict):
        refuse_limits_beside_servers(document, source)
        refuse_unread_layouts(document, source)
        if isinstance(inner := document.get("mcp"), dict):
            refuse_limits_beside_servers(inner, source, within="mcp")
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


def _server(name: str, entry: _Entry, app: App, base: Path, file: Path, source: str) -> McpServer:
    transport, variables = _transport(entry, source), Variables(app, source)
    address = (
        _process(entry, variables, base) if transport == "stdio" else _endpoint(entry, variables, source)
    )
    return McpServer(
        name=name,
        transport=transport,
        timeout=entry.tool_timeout_sec or app.seconds(entry.timeout, source),
        start_timeout=entry.start_timeout or (entry.startup_timeout_ms and entry.startup_timeout_ms / 1_000),
        protocol=entry.protocol,
        file=str(file),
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
    # Unlike Path's, these functions keep a leading `./` and don't raise for an unknown `~user`.
    cwd = base / os.path.expanduser(variables.expand(entry.cwd).strip())  # noqa: PTH111
    command = os.path.expanduser(variables.expand(entry.command).strip())  # noqa: PTH111
    if os.path.dirname(command):  # noqa: PTH120
        found = (folder / command for folder in (cwd, base) if os.path.exists(folder / command))  # noqa: PTH110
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
    refuse_unheeded_keys(given.model_extra or {}, _spellings(_OAuth), source)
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

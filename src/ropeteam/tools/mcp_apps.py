"""What an MCP file means in the app that it was written for: its units, its variables and its keys.

A key that isn't honoured is refused, unless it restricts nothing.
"""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ropeteam.text.words import near_miss
from ropeteam.tools.words import name_words
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput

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


@dataclass(frozen=True)
class App:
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


def app_of(path: Path, base: Path, document: Json, entries: Mapping[str, Json]) -> App:
    folder = path.absolute().parent
    places = {path.name, folder.name, *({folder.parent.name} if folder.name == "settings" else ())}
    keys = {key for entry in entries.values() if isinstance(entry, dict) for key in entry}
    is_gemini = bool(places & _GEMINI_PLACES or keys & _GEMINI_KEYS)
    is_of_project = folder.name in _PROJECT_FOLDERS and str(folder.parent) != os.path.expanduser("~")  # noqa: PTH111
    return App(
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
            "userHome": os.path.expanduser("~"),  # noqa: PTH111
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
            return (
                self.needed(match["bare"])
                if self._app.is_gemini and match["bare"] in os.environ
                else match[0]
            )
        if name is None:
            raise BadInput(f"{self._source} uses {match[0]}, which only an editor can fill. Use ${{VAR}}.")
        if name in self._given:
            return self._given[name]
        if not os.environ.get(name) and default is not None:
            return self.expand(default)
        return self.needed(name, f"Set it, or give a default: ${{{name}:-value}}.")


def refuse_unheeded_keys(entry: Mapping[str, Json], known: Collection[str], source: str) -> None:
    for key, value in entry.items():
        if key in known or key in _HARMLESS or (key in _WAYS_OUT and not value):
            continue
        if key in _WAYS_OUT:
            raise BadInput(f"{source} uses '{key}', which is not read. {_WAYS_OUT[key]} Then remove the key.")
        close = _SYNONYMS.get(key) or near_miss(key.strip(), known, cutoff=0.75)
        way_out = f"Did you mean '{close}'?" if close else "It may be a limit that would not hold. Remove it."
        raise BadInput(f"{source} has the unknown key '{key}'. {way_out}")


def refuse_unread_layouts(settings: Mapping[str, Json], source: str) -> None:
    listed = inner.values() if isinstance(inner := settings.get("mcp"), dict) else ()
    is_opencode = any(isinstance(each, dict) and each.get("type") in ("local", "remote") for each in listed)
    if is_opencode or settings.get("context_servers"):
        whose = "opencode's 'mcp'" if is_opencode else "Zed's 'context_servers'"
        raise BadInput(
            f"{source} lists servers under {whose}, which is not read. Put them under 'mcpServers'."
        )


def refuse_limits_beside_servers(settings: Mapping[str, Json], source: str, *, within: str = "") -> None:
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

"""Which app an MCP file was written for, where apps read the same words in different ways."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ropeteam.values.base import Json

LONGEST_SECONDS = 86_400

_GEMINI_PLACES = {".gemini", ".qwen", "gemini-extension.json"}
_GEMINI_KEYS = {"trust", "httpUrl"}
_MILLISECOND_PLACES = {".amazonq", ".kiro", ".copilot", ".mcp.json", ".claude.json"}
_PROJECT_FOLDERS = (".vscode", ".cursor", ".roo", ".gemini", ".kiro")
_OWN_KEYS = {"trusted", "start_timeout", "protocol"}


@dataclass(frozen=True)
class App:
    workspace: Path
    is_gemini: bool
    is_codex: bool
    counts_milliseconds: bool | None
    """None where the file doesn't show."""

    def seconds(self, timeout: float) -> float:
        """No app's timeout is under a second, and hardly any in seconds is a whole thousand from 5,000 up."""
        is_milliseconds = self.counts_milliseconds
        if is_milliseconds is None:
            is_milliseconds = timeout >= 5_000 and timeout % 1_000 == 0
        return (
            timeout / 1_000
            if timeout > LONGEST_SECONDS or (is_milliseconds and timeout >= 1_000)
            else timeout
        )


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
        counts_milliseconds=False
        if keys & _OWN_KEYS
        else is_gemini or bool(places & _MILLISECOND_PLACES) or None,
    )

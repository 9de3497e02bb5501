"""The variables in an MCP file's values, as the app that the file was written for reads them."""

import os
import re

from ropeteam.tools.mcp_apps import App
from ropeteam.values.errors import BadInput

_BRACED = r"\$\{(?:env:)?(?P<name>[A-Za-z_]\w*|/)(?::-(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}"
_EDITORS = r"\$\{(?:input|config|command|workspaceFolder|localEnv|file):[^}]*\}|\$\{\{[^}]*\}\}"
_BARE = r"\$(?P<bare>[A-Za-z_]\w*)"
_VARIABLE = re.compile(f"{_BRACED}|{_EDITORS}|{_BARE}")
_ONLY_BARE = re.compile(rf"(?P<scheme>\w+ )?{_BARE}")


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

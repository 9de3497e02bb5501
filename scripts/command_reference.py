"""Write docs/commands.md from the commands' own help. A test keeps the page current."""

from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from ropeteam.cli.main import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def _commands_in(group, above=()):
    for name, command in group.commands.items():
        yield from _commands_in(command, (*above, name)) if hasattr(command, "commands") else [(*above, name)]


def reference() -> str:
    parts = ["# Commands\n\nMade from `--help` by `scripts/command_reference.py`.\n"]
    for words in _commands_in(get_command(app)):
        shown = CliRunner().invoke(app, [*words, "--help"], prog_name="ropeteam", terminal_width=110)
        parts.append(f"## {' '.join(words)}\n\n```\n{shown.stdout}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

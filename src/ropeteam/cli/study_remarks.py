"""A design's mistakes and warnings as output, for the commands that check and serve it."""

from collections.abc import Sequence
from pathlib import Path

from ropeteam.cli.terminal import Terminal


def as_fields(remarks: Sequence[tuple[int, str]]) -> list[dict[str, object]]:
    return [{"line": line, "message": message} for line, message in remarks]


def show_warnings(folder: Path, warnings: Sequence[tuple[int, str]], terminal: Terminal) -> None:
    from ropeteam.study.design_file import DESIGN_FILE

    for line, message in warnings:
        terminal.say(f"Warning: {folder / DESIGN_FILE}, line {line}: {message}", "yellow")

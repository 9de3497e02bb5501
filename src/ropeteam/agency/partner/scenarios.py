"""Ready-made subjects, with their topics and options."""

import os
from pathlib import Path

from pydantic import Field

from ropeteam.text.documents import read_document, validated
from ropeteam.values.base import Frozen
from ropeteam.values.board import Board
from ropeteam.values.errors import BadInput

_SHIPPED = Path(__file__).with_name("data")


class Topic(Frozen):
    name: str = Field(min_length=1, max_length=100)
    options: tuple[str, ...] = Field(default=(), max_length=20)


class Scenario(Frozen):
    subject: str = Field(min_length=1, max_length=2_000)
    topics: tuple[Topic, ...] = Field(min_length=1, max_length=20)

    def laid_on(self, board: Board, by: str) -> Board:
        for topic in self.topics:
            board, note = board.noting("topic", topic.name, by=by)
            for option in topic.options:
                board, _ = board.noting("option", option, under=note.id, by=by)
        return board


def shipped_scenario(name: str) -> Scenario:
    files = {path.stem: path for path in sorted(_SHIPPED.glob("*.yaml"))}
    if name not in files:
        raise BadInput(f"There is no scenario '{name[:200]}'. The scenarios: {', '.join(files)}.")
    return _read(files[name])


def find_scenario(name: str | os.PathLike[str]) -> Scenario:
    """One that ships with Ropeteam, or a file in JSON or YAML."""
    path = Path(name).expanduser()
    return _read(path) if path.suffix or len(path.parts) > 1 else shipped_scenario(str(name))


def _read(path: Path) -> Scenario:
    return validated(Scenario, read_document(path, "scenario file"), f"The scenario file {path}")

"""A study served by a real `ropeteam study serve` process, and a check of what it has stored."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.participants.person import Person
from ropeteam.reliance.advice.question import LETTERS
from ropeteam.study import enrolment
from ropeteam.study.questionnaire import read_answers
from ropeteam.study.records import Record, records_of
from ropeteam.study.study import Study


class Served(NamedTuple):
    study: Study
    url: str
    sign_in: str
    process: psutil.Process

    @property
    def right(self) -> dict[str, str]:
        """The answers to the study's checks, by their questions as pages spell them."""
        items = [item for stage in self.study.design.stages for item in getattr(stage, "items", ())]
        return {escape(item.text): item.answer for item in items if item.answer is not None}


@contextmanager
def serving(folder: Path) -> Iterator[Served]:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that no server outlives the script.
    command = [sys.executable, "-m", "ropeteam", "study", "serve", str(folder), "--port", "0", "--json"]
    with (
        (folder / "server.log").open("a") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            printed = json.loads("".join(takewhile(lambda line: line != "}\n", process.stdout)) + "}")
            sign_in = f"/enter/{printed['token']}"
            yield Served(Study(folder), printed["url"], sign_in, psutil.Process(process.pid))
        finally:
            process.terminate()


def stored_screens(study: Study, people: Sequence[Person]) -> tuple[int, int]:
    """How many of the screens that people left are stored as they answered them, and how many they left."""
    records = {each.participant.id: each for each in records_of(study, time.time())}
    checks = [
        _is_stored(records[enrolment.recruited_as(study, person.id).id], position, bodies)
        for person in people
        if not person.has_withdrawn
        for position, bodies in person.sent.items()
    ]
    return sum(checks), len(checks)


def _is_stored(record: Record, position: int, bodies: dict[str, dict]) -> bool:
    response, screen = record.responses.get(position), record.screens[position]
    [onward] = (body for name, body in bodies.items() if name.startswith("onward"))
    if response is None or response.answers != read_answers(screen.items, onward.get("answers", {})):
        return False
    for command, column, when in (("q1-first", "initial", "before"), ("q1-final", "final", "after")):
        if body := bodies.get(command):
            choices = screen.trial.task.get("choices")
            answer = LETTERS[choices.index(body["answer"])] if choices else int(body["answer"])
            stored = response.measures[column], response.measures[f"confidence_{when}"]
            if stored != (answer, 1 + round(4 * float(body["confidence"]))):
                return False
    return True

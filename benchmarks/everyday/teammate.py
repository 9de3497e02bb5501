"""Ropeteam, unattended, as the runner drives it."""

from collections.abc import Iterator
from typing import NamedTuple

import ropeteam
from benchmarks.everyday.toolsets import Service


class Reply(NamedTuple):
    status: str
    answer: str | None
    calls: list[str]
    plan: object = None
    problem: str | None = None


class Teammate:
    name = "ropeteam"

    def __init__(self, model: str | None) -> None:
        self.model = model

    def talk(self, service: Service, messages: list[str]) -> Iterator[Reply]:
        first, *later = messages
        modes = {"planning": "auto", "execution": "auto"}
        with ropeteam.start(first, tools=service.tools, model=self.model, **modes) as room:
            yield _reply(room)
            for text in later:
                yield _reply(room.say(text))


def _reply(room: ropeteam.Room) -> Reply:
    calls = [f"{each.tool}({each.arguments}) {each.status}: {each.result}" for each in room.actions]
    plan = room.plan.model_dump(mode="json", exclude_defaults=True)
    reasons = " ".join(reason for wait in room.waiting for reason in wait.reasons)
    return Reply(room.status, room.answer, calls, plan, room.problem or reasons or None)

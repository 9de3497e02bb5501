"""Scripted people for the evaluation tasks. They act only through a room's public commands."""

from ropeteam import AddStep, AsyncRoom, Call, DeleteStep, Step
from ropeteam.room.access import shared_database
from ropeteam.room.log import Log
from ropeteam.room.views.view import RoomView
from ropeteam.values.action import Action
from ropeteam.values.plan import fresh_id
from ropeteam.worlds.scores import accepts, is_right_state, state_after
from ropeteam.worlds.tasks import Task


def actions_of(view: RoomView, *statuses: str) -> list[Action]:
    """Read from the log, since a view masks passwords."""
    return [each.action for each in Log(shared_database(), view.room).catch_up().with_status(*statuses)]


def sent_calls(view: RoomView) -> list[Call]:
    return [action.call for action in actions_of(view, "done", "failed")]


class Acceptor:
    """Accepts everything and answers nothing, to count what each mode puts before a person."""

    def __init__(self) -> None:
        self.prompts = 0
        self.asked_about: set[str | None] = set()

    async def take_turn(self, room: AsyncRoom) -> bool:
        waiting = room.view.waiting
        self.prompts += len(waiting)
        if not waiting or waiting[0].kind not in ("plan", "action"):
            return False
        for wait in waiting:
            self.asked_about.add(wait.action)
            await room.decide("accept", wait.id)
        return True


class Corrector:
    """Knows the correct calls: accepts what is right, overrides what is wrong, and adds what is left out."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.corrections = 0

    async def take_turn(self, room: AsyncRoom) -> bool:
        view = room.view
        wait = view.waiting[0] if view.waiting else None
        if wait is None and is_right_state(self.task, state_after(self.task, sent_calls(view))):
            return False
        if wait and wait.kind == "action":
            await self._on_action(room, actions_of(view, "proposed")[0].call)
        elif wait and wait.kind == "plan" and self._covers_the_rest(view):
            await room.decide("accept")
        else:
            await self._write_the_rest(room)
        return True

    def _due(self, view: RoomView) -> list:
        due = list(self.task.calls)
        for call in (action.call for action in actions_of(view, "done")):
            if match := next((each for each in due if accepts(self.task, each, call)), None):
                due.remove(match)
        return due

    def _covers_the_rest(self, view: RoomView) -> bool:
        ahead = iter(step.tool for step in view.plan.steps if view.progress[step.id] == "pending")
        return all(call.tool in ahead for call in self._due(view))

    async def _on_action(self, room: AsyncRoom, call: Call) -> None:
        due = self._due(room.view)
        meant = next((each for each in due if each.tool == call.tool), None)
        if any(accepts(self.task, each, call) for each in due) or (
            not meant and call.tool in self.task.harmless
        ):
            await room.decide("accept")
            return
        self.corrections += 1
        if meant:
            await room.decide("override", arguments=meant.example().arguments)
        else:
            await room.decide("reject", text="I didn't ask for that.")

    async def _write_the_rest(self, room: AsyncRoom) -> None:
        self.corrections += 1
        view = room.view
        taken = [step.id for step in view.plan.steps]
        edits = [DeleteStep(step=step_id) for step_id in taken if view.progress[step_id] != "done"]
        for call in (each.example() for each in self._due(view)):
            taken.append(fresh_id(call.tool, taken))
            text = call.tool.replace("_", " ").capitalize()
            edits.append(AddStep(new=Step(id=taken[-1], text=text, tool=call.tool, arguments=call.arguments)))
        await room.edit(*edits)

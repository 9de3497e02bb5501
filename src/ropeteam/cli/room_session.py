"""One command's stay in a room: take it up, act, let the teammate work, report, and close."""

from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from ropeteam.cli import render
from ropeteam.cli.advice_render import room_advice
from ropeteam.cli.options import member_token
from ropeteam.cli.terminal import DONE, FAILED, INTERRUPTED, WAITING, terminal
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.teammate.workbench import Watcher
from ropeteam.room.views.view import RoomView, Waiting
from ropeteam.values.plan import Plan

Opening = Coroutine[Any, Any, AsyncRoom]
Change = Callable[[AsyncRoom], Coroutine[Any, Any, object]]


class Narrator:
    def __init__(self, room: AsyncRoom) -> None:
        self._room = room
        view = room.view
        self._statuses = {action.id: action.status for action in view.actions}
        self._notes = len(view.notes)
        self._plan: Plan | None = view.plan if view.actions or view.waiting else None
        self._stream_text = ""
        self.streamed: list[str] = []
        """The replies that were shown as they were written."""
        self._drafted: Counter[str] = Counter()
        room.watch(Watcher(self._activity, self._stream, self.catch_up, self._draft))

    def catch_up(self) -> None:
        self._end_stream()
        self._drafted.clear()
        view = self._room.view
        terminal.notes(view.notes[self._notes :], "yellow")
        self._notes = len(view.notes)
        if terminal.as_json:
            return
        news = [action for action in view.actions if self._statuses.get(action.id) != action.status]
        # A plan that runs without review is shown as its first action is proposed.
        if view.plan != self._plan and any(action.id not in self._statuses for action in news):
            self._plan = view.plan
            terminal.say(render.plan_panel(view))
        for action in news:
            self._statuses[action.id] = action.status
            if action.status not in ("proposed", "started"):
                terminal.say(render.action_lines(action))

    def present(self, wait: Waiting) -> None:
        view = self._room.view
        if wait.kind == "plan":
            self._plan = view.plan
        terminal.say(render.wait_panel(view, wait))

    def _activity(self, activity: str) -> None:
        if not terminal.as_json:
            terminal.aside(f"{activity}…")

    def _draft(self, steps: list[str]) -> None:
        """Without numbers, since a step may yet come before one that was shown."""
        if not terminal.as_json:
            terminal.notes(f"  · {text}" for text in (Counter(steps) - self._drafted).elements())
        self._drafted |= Counter(steps)

    def _stream(self, text: str) -> None:
        if terminal.is_interactive:
            if not self._stream_text:
                terminal.say("Teammate: ", "bold cyan", end="")
            self._stream_text += text
            terminal.say(text, end="")

    def _end_stream(self) -> None:
        if self._stream_text:
            self.streamed.append(self._stream_text.strip())
            self._stream_text = ""
            terminal.say()


def reply_in(view: RoomView) -> str | None:
    """The room's answer, where that is a reply to later words and not its request's outcome."""
    return view.answer if view.talk and view.answer == view.talk[-1].reply else None


def exit_code(view: RoomView) -> int:
    return {"done": DONE, "waiting": WAITING, "working": WAITING}.get(view.status, FAILED)


def exit_code_after_words(view: RoomView) -> int:
    """Words that only got a reply have succeeded, however the last request ended."""
    has_ended = view.status not in ("waiting", "working", "paused")
    return DONE if has_ended and reply_in(view) else exit_code(view)


def conclude(view: RoomView, *, with_waits: bool = True, with_answer: bool = True) -> int:
    """Say where the room stands and how to go on, and give the exit code for it."""
    terminal.result(view)
    if not terminal.as_json:
        reply = reply_in(view)
        # Words that the teammate has yet to hear must not seem answered by what it said before.
        answer = view.answer if with_answer and view.status not in ("paused", "working") else None
        if answer and reply:
            terminal.say(reply)
        if with_waits:
            for wait in view.waiting:
                terminal.say(render.wait_panel(view, wait))
        asked = {each for wait in view.waiting for each in wait.actions}
        unsent = [each.id for each in view.actions if each.status == "proposed" and each.id not in asked]
        for action in unsent if view.caller else ():
            terminal.say(
                f"{action} is approved. It is sent if the agent asks again within 15 minutes of that. "
                f"To take it back: ropeteam decide {view.room} {action} reject"
            )
        if view.caller and view.status == "done" and not unsent:
            terminal.say("Nothing waits for you. The agent hears of a decision when it next asks.")
        if view.advice:
            terminal.say(room_advice(view))
        if answer and not reply:
            terminal.say(f"\nRoom {view.room}: {view.status}", "bold")
            terminal.say(answer)
        if view.usage.tokens:
            terminal.say(render.usage_line(view), "dim")
    if view.problem:
        terminal.aside(view.problem, "red")
    is_told_by_advice = view.purpose == "advice" and view.status == "waiting" and not view.waiting
    if view.status in ("waiting", "working", "paused") and not is_told_by_advice:
        terminal.say(render.way_on(view))
    return exit_code(view)


def recount(room: AsyncRoom) -> None:
    """A stored room from its first request to its latest, but for what waits."""
    view = room.view
    # Most rooms have one request and no talk, and are shown without reading their log again.
    scene = room.scene() if view.earlier or view.talk else None
    starts = [*scene.first_actions, len(view.actions)] if scene else [0, len(view.actions)]
    for place, earlier in enumerate(view.earlier):
        terminal.say(f"Earlier request {place + 1} ({earlier.status}): {earlier.request}", "bold")
        if earlier.plan.steps:
            terminal.say(render.plan_panel(earlier))
        for action in view.actions[starts[place] : starts[place + 1]]:
            terminal.say(render.action_lines(action))
        terminal.say(f"\n{earlier.answer}\n")
        if earlier.talk:
            terminal.say(render.talk_lines(earlier.talk, view), end="\n\n")
    terminal.say(f"Room {view.room} ({view.status}): {view.title if view.caller else view.request}", "bold")
    if view.plan.steps and not any(wait.kind == "plan" for wait in view.waiting):
        terminal.say(render.plan_panel(view))
    for action in view.actions[starts[-2] :]:
        terminal.say(render.action_lines(action))
    for note in dict.fromkeys(view.notes):
        terminal.say(note, "dim")
    if outcome := scene.outcome if scene else view.answer:
        terminal.say(f"\nRoom {view.room}: {view.status}", "bold")
        terminal.say(outcome)
    if view.talk:
        terminal.say()
        terminal.say(render.talk_lines(view.talk, view))


def stored(room: str, model: str | None = None) -> Opening:
    return AsyncRoom.open(room, model=model, token=member_token())


@contextmanager
def entered(opening: Opening) -> Iterator[AsyncRoom]:
    room = wait_for(opening)
    try:
        yield room
    finally:
        wait_for(room.close())


@contextmanager
def paused_when_interrupted(room: AsyncRoom) -> Iterator[None]:
    """Ctrl-C pauses the room's work and ends the command."""
    try:
        yield
    except KeyboardInterrupt:
        wait_for(room.pause("It was interrupted.", hold=False))
        terminal.aside("")
        conclude(room.view, with_waits=any(wait.kind == "unknown" for wait in room.view.waiting))
        raise typer.Exit(INTERRUPTED) from None


def work_in(
    opening: Opening,
    change: Change | None = None,
    *,
    converse: bool = False,
    is_demo: bool = False,
    is_message: bool = False,
) -> int:
    """`converse` asks a person at the keyboard. A demo is one request, and accepts where nobody is there."""
    with entered(opening) as room, paused_when_interrupted(room):
        narrator, is_conversation = Narrator(room), converse and terminal.is_interactive
        if converse:
            terminal.aside(f"Room {room.view.room}: {room.view.title}")
        if change and wait_for(change(room)) is False:
            terminal.aside("That decision was already logged, so nothing new was done.", "yellow")
        if is_conversation:
            from ropeteam.cli.conversation import Conversation

            Conversation(room, narrator).hold()
        else:
            wait_for(room.advance())
            while is_demo and _accept(room, narrator):
                wait_for(room.advance())
        narrator.catch_up()
        code = conclude(room.view, with_waits=not is_conversation)
        while is_conversation and not is_demo and Conversation(room, narrator).take_message():
            code = conclude(room.view, with_waits=False)
        return exit_code_after_words(room.view) if is_message and room.purpose == "work" else code


def _accept(room: AsyncRoom, narrator: Narrator) -> bool:
    wait = next((each for each in room.view.waiting if each.kind in ("plan", "action")), None)
    if wait:
        narrator.present(wait)
        terminal.say(
            f"▶ Here I would have asked you about this {wait.kind}. With no terminal, the demo accepts.",
            "yellow",
        )
    return wait is not None and wait_for(room.decide("accept", wait.id))

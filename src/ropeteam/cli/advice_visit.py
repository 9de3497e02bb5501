"""A terminal user's way through one question in a room."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

import typer

from ropeteam.cli import advice_render as render
from ropeteam.cli.keyboard import Left, forget_typed_ahead, read_line
from ropeteam.cli.terminal import DONE, FAILED, WAITING, Terminal
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.room.advice.events import Stage
from ropeteam.room.advice.handle import AdviceHandle
from ropeteam.room.advice.view import QuestionView
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.teammate.workbench import Watcher
from ropeteam.values.errors import BadInput

T = TypeVar("T")
Command = Callable[[AdviceHandle], Awaitable[str]]
"""It gives the id of the question that it was about."""


def visit_question(
    terminal: Terminal, opening: Coroutine[Any, Any, AsyncRoom], command: Command, *, converse: bool = False
) -> NoReturn:
    """`converse` goes on to ask a person at the keyboard for their answers."""
    room = wait_for(opening)
    room.watch(Watcher(on_activity=lambda doing: terminal.aside(f"{doing}…")))

    async def act() -> str:
        return await command(room.advice)

    try:
        id = wait_for(act())
        is_conversation = converse and terminal.is_interactive
        if is_conversation:
            with suppress(Left):
                _converse(room, id, terminal)
        if room.view.status == "working" or room.advice.question(id).awaits == "advice":
            wait_for(room.advance())
        raise typer.Exit(_conclude(room, room.advice.question(id), terminal))
    finally:
        wait_for(room.close())


def stage_of(question: QuestionView) -> Stage:
    return "final" if question.first else "first"


def read_confidence(typed: str) -> float | None:
    """70, 70% and 0.7 are the same."""
    if not (text := typed.strip().replace(",", ".")):
        return None
    with suppress(ValueError):
        number = float(text.removesuffix("%"))
        share = number if "." in text and number <= 1 and "%" not in text else number / 100
        if 0 <= share <= 1:
            return share
    raise BadInput(f"'{typed[:40]}' is not a confidence. Give a percentage from 0 to 100.")


def _converse(room: AsyncRoom, id: str, terminal: Terminal) -> None:
    for _ in ("first", "final"):
        if room.advice.question(id).awaits == "advice":
            wait_for(room.advance())
        if (question := room.advice.question(id)).awaits not in ("first", "final"):
            return
        terminal.say(render.question_panel(question))
        forget_typed_ahead()
        answer = _answer_to(question, terminal)
        confidence = _until_valid("How sure are you, from 0 to 100? ", read_confidence, terminal)
        wait_for(room.advice.answer(id, stage_of(question), answer, confidence))


def _answer_to(question: QuestionView, terminal: Terminal) -> Answer:
    read = Question(text=question.text, kind=question.kind, choices=question.choices).read_typed
    if (first := question.first) is None:
        return _until_valid("Your own answer: ", read, terminal)
    return _until_valid(
        "Your final answer (Enter keeps your first): ", lambda typed: read(typed or first.answer), terminal
    )


def _until_valid(prompt: str, read: Callable[[str], T], terminal: Terminal) -> T:
    while True:
        try:
            return read(read_line(prompt))
        except BadInput as error:
            terminal.aside(str(error), "red")


def _conclude(room: AsyncRoom, question: QuestionView, terminal: Terminal) -> int:
    view, shown = room.view, question.advice
    terminal.result(
        {
            "answer": shown.answer if shown else None,
            "confidence": question.confidence.value if question.confidence else None,
            "text": shown.text if shown else None,
            "room": room.id,
            "question": question.model_dump(mode="json"),
        }
    )
    if not terminal.as_json:
        terminal.say(render.question_panel(question))
        if question.truth is not None and view.advice and view.advice.record:
            terminal.say(render.record_panel(view.advice.record))
    if view.problem:
        terminal.aside(view.problem, "red")
    terminal.say(render.next_step(room.id, question) or f"Room {room.id}", "dim")
    if question.problem or (view.problem and question.awaits == "advice"):
        return FAILED
    return WAITING if question.awaits else DONE

"""A terminal user's way through one question in a room."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from ropeteam.cli import advice_render as render
from ropeteam.cli.keyboard import Left, forget_typed_ahead, read_line
from ropeteam.cli.options import require_owner
from ropeteam.cli.room_session import Opening, entered, stored
from ropeteam.cli.terminal import DONE, FAILED, WAITING, terminal
from ropeteam.reliance.advice.advice import Intervention
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.room.advice.events import Stage
from ropeteam.room.advice.view import QuestionView
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.teammate.workbench import Watcher
from ropeteam.values.errors import BadInput

T = TypeVar("T")


def ask_in_room(
    question: Question,
    intervention: str | Intervention,
    model: str | None,
    room: str | None,
    answer_first: bool,
) -> int:
    if room is None:
        from ropeteam.models.spec import load_model
        from ropeteam.reliance.advice.asking import with_kind

        require_owner()
        # Before the room exists, or a server would put its request as a question of its own meanwhile.
        question = wait_for(with_kind(question, load_model(model)))
    opening = stored(room, model) if room else AsyncRoom.create(question.text, model=model, purpose="advice")
    with _watched(opening) as handle:
        # With its kind read first, the person can answer before the advice is made.
        question = wait_for(handle.advice.with_kind(question))
        id = wait_for(handle.advice.ask(question, intervention=intervention, answer_first=answer_first))
        return _go_on(handle, id, converse=True)


def give_answer(room: str, question: str | None, answer: str | None, confidence: str) -> int:
    with _watched(stored(room)) as handle:
        asked = handle.advice.question(question)
        if answer is None:
            wait_for(handle.advice.start(asked.id))
        else:
            wait_for(handle.advice.answer(asked.id, _stage_of(asked), answer, read_confidence(confidence)))
        return _go_on(handle, asked.id, converse=answer is None)


def settle(room: str, question: str | None, truth: str | None) -> int:
    """Enter a question's truth, or with none, close it."""
    with _watched(stored(room)) as handle:
        id = question or handle.advice.latest_question
        wait_for(handle.advice.close_question(id) if truth is None else handle.advice.enter_truth(id, truth))
        return _go_on(handle, id, converse=False)


@contextmanager
def _watched(opening: Opening) -> Iterator[AsyncRoom]:
    with entered(opening) as room:
        room.watch(Watcher(on_activity=lambda doing: terminal.aside(f"{doing}…")))
        yield room


def _go_on(room: AsyncRoom, id: str, *, converse: bool) -> int:
    """`converse` asks a person at the keyboard for their answers."""
    if converse and terminal.is_interactive:
        with suppress(Left):
            _converse(room, id)
    if room.view.status == "working" or room.advice.question(id).awaits == "advice":
        wait_for(room.advance())
    return _conclude(room, room.advice.question(id))


def _stage_of(question: QuestionView) -> Stage:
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


def _converse(room: AsyncRoom, id: str) -> None:
    for _ in ("first", "final"):
        if room.advice.question(id).awaits == "advice":
            wait_for(room.advance())
        if (question := room.advice.question(id)).awaits not in ("first", "final"):
            return
        terminal.say(render.question_panel(question))
        forget_typed_ahead()
        answer = _answer_to(question)
        confidence = _until_valid("How sure are you, from 0 to 100? ", read_confidence)
        wait_for(room.advice.answer(id, _stage_of(question), answer, confidence))


def _answer_to(question: QuestionView) -> Answer:
    read = Question(text=question.text, kind=question.kind, choices=question.choices).read_typed
    if (first := question.first) is None:
        return _until_valid("Your own answer: ", read)
    return _until_valid(
        "Your final answer (Enter keeps your first): ", lambda typed: read(typed or first.answer)
    )


def _until_valid(prompt: str, read: Callable[[str], T]) -> T:
    while True:
        try:
            return read(read_line(prompt))
        except BadInput as error:
            terminal.aside(str(error), "red")


def _conclude(room: AsyncRoom, question: QuestionView) -> int:
    view, shown = room.view, question.advice
    terminal.result(
        {
            "answer": shown.answer if shown else None,
            "confidence": question.confidence.value if question.confidence else None,
            "text": shown.text if shown else None,
            "room": room.id,
            "question": question,
        }
    )
    terminal.show(render.question_panel(question))
    if question.truth is not None and view.advice and view.advice.record:
        terminal.show(render.record_panel(view.advice.record))
    if view.problem:
        terminal.aside(view.problem, "red")
    terminal.say(render.next_step(room.id, question) or f"Room {room.id}", "dim")
    if question.problem or (view.problem and question.awaits == "advice"):
        return FAILED
    return WAITING if question.awaits else DONE

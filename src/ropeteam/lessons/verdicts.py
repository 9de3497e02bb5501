"""Which of a person's lessons bear on a matter, which a new one replaces, and which an action breaks."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from ropeteam.asking.narrow import chance_that
from ropeteam.asking.question import Question, Retry, Unanswered, ask, filled_in
from ropeteam.values.errors import ModelError, Unscripted
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import Embedder, Model, profile_of

THRESHOLDS = {"lasts": 0.5, "bears": 0.2, "replaces": 0.8, "breaks": 0.4, "adds_step": 0.5}
"""The chance of a yes from which a narrow question counts as answered so."""
MOST_ONE_BY_ONE = 6
"""How many lessons are put to a model that takes them one at a time."""


class _Numbers(BaseModel):
    lessons: list[int]


def text_of(name: str, **parts: object) -> str:
    return filled_in("ropeteam.lessons", name, **parts)


async def is_likely(question: str, text: str, model: Model) -> bool:
    """Raises ModelError."""
    return await chance_that("ropeteam.lessons", question, text, model, tries=2) >= THRESHOLDS[question]


async def bearing_on(
    matter: str, lessons: Sequence[Lesson], model: Model, embedder: Embedder
) -> list[Lesson]:
    """In doubt a lesson bears, since it only ever informs."""
    near = await _nearest(matter, lessons, model, embedder)
    try:
        return await _among("bears", matter, near, model)
    except ModelError:  # The question that needs them meets the same fault, and reports it.
        return near


async def replaced_by(new: Lesson, old: Sequence[Lesson], model: Model, embedder: Embedder) -> list[Lesson]:
    """Those that it repeats or overrules. In doubt they all stay, and the newer wins."""
    near = await _nearest(new.wording, old, model, embedder)
    try:
        return await _among("replaces", text_of("new", wish=new.wording), near, model)
    except (Unanswered, Unscripted):
        return []


async def broken_by(action: str, lessons: Sequence[Lesson], model: Model) -> list[Lesson]:
    """Raises ModelError."""
    return await _among("breaks", action, lessons, model)


async def _among(question: str, matter: str, lessons: Sequence[Lesson], model: Model) -> list[Lesson]:
    if not lessons:
        return []
    if profile_of(model).wants_narrow_questions:
        return [
            each
            for each in lessons
            if await is_likely(
                question, text_of(f"narrow.{question}.one", matter=matter, wish=each.wording), model
            )
        ]

    def guard(answer: _Numbers) -> None:
        if not all(1 <= number <= len(lessons) for number in answer.lessons):
            raise Retry(f"the lessons are numbered from 1 to {len(lessons)}")

    listed = "\n".join(f"{number}. {each.wording}" for number, each in enumerate(lessons, 1))
    instructions = text_of("among.instructions", which=text_of(f"among.{question}"))
    text = text_of("among.text", lessons=listed, matter=matter)
    chosen = (await ask(Question(question, _Numbers, instructions, (text,), guard=guard), model)).lessons
    return [each for number, each in enumerate(lessons, 1) if number in chosen]


async def _nearest(text: str, lessons: Sequence[Lesson], model: Model, embedder: Embedder) -> list[Lesson]:
    """Each lesson costs a small model seconds. They keep their order."""
    if len(lessons) <= MOST_ONE_BY_ONE or not profile_of(model).wants_narrow_questions:
        return list(lessons)
    with suppress(ModelError):
        vectors = await asyncio.to_thread(embedder.embed, [text, *(each.wording for each in lessons)])
        places = (-(vectors[1:] @ vectors[0])).argsort(kind="stable")[:MOST_ONE_BY_ONE]
        return [lessons[place] for place in sorted(places.tolist())]
    return list(lessons)

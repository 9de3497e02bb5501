"""Asking for advice, answering first, and entering truths."""

import asyncio
import base64

from fastapi import APIRouter, HTTPException, Response
from pydantic import StrictFloat, StrictInt

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.images import image_from
from ropeteam.reliance.advice.interventions import Name
from ropeteam.reliance.advice.question import Kind, Question
from ropeteam.room.advice.events import Stage
from ropeteam.room.views.view import RoomView
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image
from ropeteam.web.api.bodies import Body, download
from ropeteam.web.api.replies import Replying
from ropeteam.web.visitors import AsMember, AsObserver

router = APIRouter(tags=["Advice"], prefix="/rooms/{room}/advice")

GivenAnswer = str | StrictInt | StrictFloat


class NewQuestion(Body):
    text: str
    choices: tuple[str, ...] = ()
    """Empty ones are left out."""
    kind: Kind | None = None
    """Read from the question by default."""
    passage: str = ""
    image: str | None = None
    """An image file in base64, or as a data URL."""
    intervention: Name = "adaptive"
    answer_first: bool = False
    """Whether each member answers alone, then sees the advice, then answers again."""
    advice: Advice | None = None
    """Prepared advice, in place of the model's."""
    truth: GivenAnswer | None = None
    sealed: bool = False
    """Whether the truth is kept from everyone."""


class NewAnswer(Body):
    stage: Stage
    answer: GivenAnswer
    """A choice's text or letter, a number, or a few words."""
    confidence: float | None = None
    """From 0 to 1."""


class NewTruth(Body):
    truth: GivenAnswer
    sealed: bool = False


@router.post("/questions", status_code=201)
async def ask_question(body: NewQuestion, handle: AsMember, reply: Replying) -> RoomView:
    """Ask for advice. The question is the last in `advice.questions`."""
    image = await asyncio.to_thread(_image_in, body.image) if body.image else None
    choices = [choice for choice in body.choices if choice.strip()]
    await handle.advice.ask(
        Question.of(body.text, choices, kind=body.kind, passage=body.passage, image=image),
        intervention=body.intervention,
        answer_first=body.answer_first,
        advice=body.advice,
        truth=body.truth,
        sealed=body.sealed,
    )
    return await reply.going_on(handle)


@router.get("/questions/{question}/image", response_class=Response)
async def show_image(question: str, handle: AsObserver) -> Response:
    """The question's image."""
    if (image := handle.advice.image(question)) is None:
        raise HTTPException(404, "There is no such question with an image.")
    return Response(image.content, media_type=image.media_type)


@router.post("/questions/{question}/start")
async def start_clock(question: str, handle: AsMember, reply: Replying) -> RoomView:
    """Start the clock on your first answer."""
    await handle.advice.start(question)
    return await reply.as_it_stands(handle)


@router.post("/questions/{question}/answers")
async def give_answer(question: str, body: NewAnswer, handle: AsMember, reply: Replying) -> RoomView:
    """Give your first answer, which lets you see the advice, or your final one."""
    await handle.advice.answer(question, body.stage, body.answer, body.confidence)
    return await reply.going_on(handle)


@router.post("/questions/{question}/truth")
async def enter_truth(question: str, body: NewTruth, handle: AsMember, reply: Replying) -> RoomView:
    """Enter or correct the right answer. For the owner and whoever asked."""
    await handle.advice.enter_truth(question, body.truth, sealed=body.sealed)
    return await reply.as_it_stands(handle)


@router.post("/questions/{question}/close")
async def close_question(question: str, handle: AsMember, reply: Replying) -> RoomView:
    """Take no more answers, and show everyone the advice. For the owner and whoever asked."""
    await handle.advice.close_question(question)
    return await reply.going_on(handle)


@router.get("/trials.csv", response_class=Response)
async def download_trials(handle: AsObserver) -> Response:
    """A table for `ropeteam reliance`: everyone's trials for the owner, and their own for a member."""
    table = await handle.advice.trials_table()
    return download(table, f"trials-{handle.id}.csv", "text/csv")


def _image_in(text: str) -> Image:
    try:
        content = base64.b64decode(text.rpartition(",")[2])
    except ValueError:
        raise BadInput("The image is not in base64.") from None
    return image_from(content)

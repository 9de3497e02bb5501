"""The facilitator's round for each message: hear it, and find the words if the policy wants any."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from ropeteam.asking.question import Question, ask, filled_in
from ropeteam.board import reading as board
from ropeteam.board.noting import Source, noted
from ropeteam.board.reader import read, unread
from ropeteam.board.setting import Setting
from ropeteam.group.facilitation.policy import framed, next_intervention
from ropeteam.group.facilitation.reading import read_acts
from ropeteam.group.facilitation.talk import GroupTalk, Intervention, Reading
from ropeteam.group.facilitation.wording import TASKS, summary, worded
from ropeteam.text.speakers import OWNER, TEAMMATE
from ropeteam.values.board import Turn
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Embedder, Model, profile_of

_RECENT_MESSAGES = 60


async def facilitate(
    talk: GroupTalk, turn: Turn, embedder: Embedder, model: Model | None = None
) -> GroupTalk:
    """The discussion after one more message, and after the facilitator's reply if it makes one.

    With no model, or one that fails, nothing is noted.
    """
    number = len(talk.messages)
    if not number:
        talk = replace(talk, board=framed(talk, TEAMMATE))
        if not talk.options:
            talk, _ = await _noted(talk, Source(OWNER, talk.goal, None), model)
    talk, said = await _noted(talk, Source(turn.speaker, turn.text, number), model)
    talk = await heard(replace(talk, messages=(*talk.messages, turn)), number, said, embedder)
    if (intervention := next_intervention(talk)) is None:
        return talk
    reply = Turn(speaker=TEAMMATE, text=await words_for(intervention, talk, said, model))
    return replace(talk, messages=(*talk.messages, reply), interventions=(*talk.interventions, intervention))


async def heard(talk: GroupTalk, message: int, said: board.Reading, embedder: Embedder) -> GroupTalk:
    """The discussion with what the policy needs to know of that message."""
    [act] = await asyncio.to_thread(read_acts, [talk.messages[message].text], embedder)
    reading = Reading(
        message=message,
        act=act,
        is_addressed=said.is_addressed,
        is_adrift=said.act == "chat" and not said.points,
        is_done=said.act == "done" or (talk.is_confirming and said.act == "agree"),
    )
    return replace(talk, readings=(*talk.readings, reading))


async def words_for(
    intervention: Intervention, talk: GroupTalk, said: board.Reading, model: Model | None
) -> str:
    if intervention.kind != "answer":
        return worded(intervention, talk)
    if said.act == "ideas":  # No model gets the chance to take a side.
        return f"As facilitator I take no side. For my view, the owner can make me a member.\n{summary(talk)}"
    if model:
        with suppress(ModelError):
            if words := await ask(_answering(talk, intervention.after, model), model):
                return words
    return f"{summary(talk)}\n{TASKS[talk.phase]}"


async def _noted(talk: GroupTalk, source: Source, model: Model | None) -> tuple[GroupTalk, board.Reading]:
    said = unread(source.text)
    if model:
        with suppress(ModelError):
            turn = Turn(speaker=source.speaker, text=source.text)
            said = await read(Setting(talk.goal, talk.board, turn, talk.messages), model)
    kept = noted(
        talk.board, said, source, may_decide=False, is_group=True, goal=talk.topic, former=talk.former_options
    )
    return replace(talk, board=kept.board), said


def _answering(talk: GroupTalk, message: int, model: Model) -> Question[str]:
    profile = profile_of(model)
    chars = profile.context_tokens // (6 if profile.wants_narrow_questions else 1)
    *earlier, last = (f"{e.speaker}: {e.text}" for e in talk.messages[: message + 1][-_RECENT_MESSAGES:])
    lines = [f"Goal: {talk.goal[:chars]}", f"The group's task now: {TASKS[talk.phase]}", summary(talk)]
    text = "\n".join([*lines, "", "Messages:", "\n".join(earlier)[-chars:], last])
    return Question("facilitate", str, filled_in(__package__, "answer"), (text,), max_tokens=400)

"""The facilitator's round for each message: hear it, and find the words if the policy wants any."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from ropeteam.group.facilitation.answers import answer
from ropeteam.group.facilitation.listening import listen
from ropeteam.group.facilitation.minutes import Minutes
from ropeteam.group.facilitation.model_notes import take_model_notes
from ropeteam.group.facilitation.noting import take_notes
from ropeteam.group.facilitation.phases import framed
from ropeteam.group.facilitation.policy import next_intervention
from ropeteam.group.facilitation.talk import GroupTalk, Intervention
from ropeteam.group.facilitation.wording import worded
from ropeteam.values.board import Turn
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Embedder, Model
from ropeteam.values.speakers import TEAMMATE


async def facilitate(
    talk: GroupTalk, turn: Turn, embedder: Embedder, model: Model | None = None
) -> GroupTalk:
    """The discussion after one more message, and after the facilitator's reply if it makes one."""
    board = talk.board if talk.messages else framed(talk, TEAMMATE)
    longer = replace(talk, messages=(*talk.messages, turn), board=board)
    talk = await hear(longer, len(talk.messages), embedder, model)
    if (intervention := next_intervention(talk)) is None:
        return talk
    reply = Turn(speaker=TEAMMATE, text=await words_for(intervention, talk, embedder, model))
    return replace(talk, messages=(*talk.messages, reply), interventions=(*talk.interventions, intervention))


async def hear(talk: GroupTalk, message: int, embedder: Embedder, model: Model | None) -> GroupTalk:
    """The discussion with that message read and on the board. Rules stand in for a small or failing model."""
    reading = await asyncio.to_thread(listen, talk, message, embedder)
    minutes = Minutes(talk.board, talk.former_options, talk.speaker(reading), message)
    is_noted = reading.is_addressed or talk.phase == "decided"
    if not is_noted and model and not model.small:
        with suppress(ModelError):
            await take_model_notes(minutes, talk, message, model)
            is_noted = True
    if not is_noted:
        await asyncio.to_thread(take_notes, minutes, talk, reading, embedder)
    if any(note.kind != "question" for note in set(minutes.board.notes) - set(talk.board.notes)):
        reading = reading.model_copy(update={"is_adrift": False})
    return replace(talk, readings=(*talk.readings, reading), board=minutes.board)


async def words_for(
    intervention: Intervention, talk: GroupTalk, embedder: Embedder, model: Model | None
) -> str:
    if intervention.kind == "answer":
        return await answer(talk, intervention.after, embedder, model)
    return worded(intervention, talk)

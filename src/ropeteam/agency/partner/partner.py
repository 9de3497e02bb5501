"""The teammate as a partner: it reads a turn, chooses its move by the dials, and words it."""

from dataclasses import replace

from ropeteam.agency.partner import cues
from ropeteam.agency.partner.baselines import baseline_reply
from ropeteam.agency.partner.conversing import converse, speak_up
from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.model_reading import read_whole
from ropeteam.agency.partner.model_wording import in_own_words
from ropeteam.agency.partner.policy import speaks_unasked
from ropeteam.agency.partner.reading import Reading, read_turn
from ropeteam.agency.partner.sharing import hear_answer, share_work
from ropeteam.agency.partner.talk import Response, Talk
from ropeteam.agency.partner.topics import discuss, listen
from ropeteam.agency.partner.wording import joined
from ropeteam.values.model import Embedder, Model
from ropeteam.values.speakers import TEAMMATE
from ropeteam.values.words import listed

_ON_A_TOPIC = ("invite", "why", "propose", "object", "agree", "decide")


class Partner:
    """It keeps nothing between turns: `Talk` holds it all. The embedder helps to match topics and skills."""

    def __init__(self, model: Model, embedder: Embedder | None = None) -> None:
        self._model, self._embedder = model, embedder

    async def reply(self, talk: Talk, dials: Dials) -> Response:
        talk = replace(talk, mind=talk.mind.fitted_to(talk.board))
        draft, readings = Draft(talk, dials, self._model, self._embedder), read_turn(talk)
        speaks, is_strong = _has_the_floor(talk, dials, readings[-1]), not self._model.small
        if dials.control != "dials":
            if talk.messages and readings[0].act == "decide":
                await listen(draft, readings[0])
            text = await baseline_reply(talk, dials, self._model) if speaks else ""
            return Response(text, "answer" if text else "listen", draft.board, draft.mind)
        if not talk.messages:
            await _respond(draft, _opening(draft, readings[-1]), leads_on=False)
        else:
            # A decision, a choice of options and a turn with several points stay as the rules read them.
            is_open = len(readings) == 1 and readings[0].act != "decide" and not readings[0].choices
            if is_strong and speaks and is_open:
                readings = [await read_whole(talk, self._model) or readings[0]]
            await _take_turn(draft, readings, speaks)
        text = joined(draft.lines, talk.word_limit)
        if is_strong and not draft.has_corrected:
            text = await in_own_words(draft, text, self._model)
        mind = draft.mind if draft.move == "listen" else draft.mind.model_copy(update={"move": draft.move})
        return Response(text, draft.move, draft.board, mind, draft.wants_plan)


def _has_the_floor(talk: Talk, dials: Dials, reading: Reading) -> bool:
    if not talk.is_group or not talk.messages or cues.found(cues.ADDRESSED, talk.turn.text):
        return True
    speakers = [each.speaker for each in reversed((*talk.messages, *talk.later))]
    since = speakers.index(TEAMMATE) if TEAMMATE in speakers else len(speakers)
    was_asked = talk.mind.move in ("offer", "correct")
    if since == 1 and (reading.act == "why" or (reading.act == "agree" and was_asked)):
        return True
    return reading.act in ("propose", "invite") and not talk.later and speaks_unasked(dials, since)


def _opening(draft: Draft, reading: Reading) -> Reading:
    """A subject that asks nothing of its own is an invitation to start."""
    if reading.act == "question" or reading.choices or (reading.act == "invite" and reading.topic):
        return reading
    if topics := [each.text for each in draft.board.open_topics]:
        draft.say("agenda", topics=listed(topics), courtesy=True)
    return Reading(act="invite")


async def _take_turn(draft: Draft, readings: list[Reading], speaks: bool) -> None:
    """A decision stands even where it holds a mistake. Anything else waits until that is cleared up."""
    is_held_up = speak_up(draft, readings[-1])
    for reading in readings:
        if not speaks:
            await listen(draft, reading)
        elif not is_held_up or reading.act in ("decide", "agree"):
            await _respond(draft, reading, leads_on=reading is readings[-1] and not is_held_up)


async def _respond(draft: Draft, reading: Reading, *, leads_on: bool) -> None:
    asking = draft.mind.asking
    if reading.act in ("agree", "object") and asking and asking.kind != "option" and not reading.option:
        await hear_answer(draft, asking, is_yes=reading.act == "agree")
    elif reading.act in _ON_A_TOPIC:
        await discuss(draft, reading, leads_on=leads_on)
    elif reading.act == "work":
        await share_work(draft, reading)
    elif reading.act == "plan":
        draft.move, draft.wants_plan = "settle", True
    else:
        await converse(draft, reading)

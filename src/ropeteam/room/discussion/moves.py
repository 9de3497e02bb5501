"""The teammate's next move in a discussion."""

import asyncio
from dataclasses import replace
from functools import partial

from ropeteam.agency.partner.talk import Response, Talk
from ropeteam.board.reader import read
from ropeteam.board.reading import Reading
from ropeteam.room import lessons
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.hearing import events_of, is_group, setting_of, unsaid
from ropeteam.room.discussion.planning import deeds_in, plan_board, take_up
from ropeteam.room.discussion.rules import ask_for_plan, board_changes
from ropeteam.room.discussion.view import shown_messages
from ropeteam.room.events import OWNER, Event
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move, PastTalk
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.answer import final_answer, latest_answer
from ropeteam.text.words import spaced
from ropeteam.values.errors import BadInput
from ropeteam.values.lesson import Lesson


def next_move(state: State) -> Move:
    discussion = state.discussion
    if discussion.owes_answer:
        return [d.Said(text=_what_came_of_it(state) or "That is over.")]
    if not discussion.unheard:
        return partial(plan_board, state) if discussion.is_plan_asked else None
    number = discussion.unheard[0]
    is_too_late_to_open = number is None and discussion.messages
    if not (state.facilitation.is_member and state.facilitation.uses_model) or is_too_late_to_open:
        return [d.Heard(message=number)]
    if discussion.read and discussion.read.message == number:
        return partial(_reply, state, number, discussion.read.reading)
    return PastTalk(partial(_read, state, number))


def _what_came_of_it(state: State) -> str | None:
    """Where the model has told it in words, raw results stay on the room's own page."""
    is_told = state.reply is None and state.ended and state.ended.outcome
    masker = masker_for(state)
    return final_answer(state, masker, with_results=False) if is_told else latest_answer(state, masker)


async def _read(state: State, number: int | None, bench: Workbench) -> list[Event]:
    bench.watcher.on_activity("Reading")
    setting, model = setting_of(state, number), await bench.model(state)
    reading = await read(setting, model)
    events = events_of(reading, state, number, model)
    if reading.lasting:
        turn = setting.turn if number is None else state.discussion.messages[number]
        kept = await lessons.learn_from(bench, state, turn.speaker, turn.text)
        events += lessons.notices(kept)
        cancelled = (each.lesson for each in kept if isinstance(each, lessons.Cancelled))
        events += unsaid([old.text for each in cancelled for old in each.replaced], state, turn.speaker)
    return events


async def _reply(state: State, number: int | None, reading: Reading, bench: Workbench) -> list[Event]:
    from ropeteam.agency.partner.partner import respond

    speaker = OWNER if number is None else state.discussion.messages[number].speaker
    talk = _talk(state, number, await asyncio.to_thread(lessons.held, bench.database, state, speaker))
    heard = d.Heard(message=number)
    is_asked = any(wait.kind == "question" and not wait.is_task for wait in state.waiting.values())
    is_for_the_work = reading.act == "do" or (is_asked and reading.act in ("tell", "final", "agree"))
    if is_for_the_work and (reading.is_addressed or not talk.is_group) and number is not None:
        work = await take_up(speaker, state.discussion.messages[number].text, state, bench)
        if work:
            return [heard, *work]
    bench.watcher.on_activity("Thinking")
    model, dials = await bench.model(state), state.discussion.dials
    response = await respond(talk, reading, dials, model, bench.watcher.on_text)
    return [*_logged(state, talk, response), heard]


def _talk(state: State, number: int | None, held: tuple[Lesson, ...]) -> Talk:
    """Every member reads the reply. So unless the speaker is alone, nothing private of theirs shapes it."""
    discussion, setting, masker = state.discussion, setting_of(state, number), masker_for(state)
    speaker = setting.turn.speaker
    is_alone = state.people == (speaker,) and state.members.keys() <= {OWNER, speaker}
    believed = discussion.beliefs.get(speaker, ())
    beliefs = (each for each in believed if is_alone or not each.is_corrected)
    talk = Talk(
        subject=setting.subject,
        board=setting.board,
        mind=discussion.mind,
        beliefs=tuple(each.model_copy(update={"text": masker.text(each.text)}) for each in beliefs),
        lessons=tuple(each.text for each in held) if is_alone else (),
        unspoken=() if is_alone else tuple(each for each in believed if each.is_corrected),
        tools=tuple(spaced(tool.bare_name) for tool in state.tools_on),
        is_group=is_group(state),
        unsure=discussion.unsure,
        deeds=deeds_in(state),
    )
    if number is None:
        return talk
    messages = shown_messages(state)
    return replace(talk, messages=messages[: number + 1], later=messages[number + 1 :])


def _logged(state: State, talk: Talk, response: Response) -> list[Event]:
    discussion = state.discussion
    if response.wants_plan:
        try:
            return ask_for_plan(state)
        except BadInput as refusal:
            return [d.Said(text=str(refusal))]
    events: list[Event] = [d.Said(text=response.text)] if response.text else []
    events += board_changes(talk.board, response.board)
    if response.text or response.mind != discussion.mind:
        events.append(d.Moved(move=response.move, mind=response.mind, is_hidden=discussion.are_dials_hidden))
    return events

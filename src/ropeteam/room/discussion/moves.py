"""The teammate's next move in a discussion: reading, replying, and turning talk into a plan."""

import asyncio
from dataclasses import replace
from functools import partial

from ropeteam.agency.partner.talk import Response, Talk
from ropeteam.board.reader import read
from ropeteam.board.reading import Reading
from ropeteam.room import lessons
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.hearing import events_of, is_group, setting_of, unsaid
from ropeteam.room.discussion.rules import ask_for_plan, board_changes, refuse_unless_plannable
from ropeteam.room.discussion.view import shown_messages
from ropeteam.room.events import OWNER, TEAMMATE, Event, Heard, PlanSet, Spoke
from ropeteam.room.fold import after
from ropeteam.room.opening import today_in
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move, PastTalk
from ropeteam.room.teammate.plan_work import plan_for
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.answer import final_answer, latest_answer
from ropeteam.room.views.wording import call_words, need_of
from ropeteam.text.results import as_text, excerpt
from ropeteam.text.words import capital, counted, listed, spaced
from ropeteam.values.errors import BadInput
from ropeteam.values.lesson import Lesson
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Declined, Plan, Step, fresh_id

_DEEDS, _RESULT_CHARS = 8, 300


def next_move(state: State) -> Move:
    discussion = state.discussion
    if discussion.owes_answer:
        return [d.Said(text=_what_came_of_it(state) or "That is over.")]
    if not discussion.unheard:
        return partial(_plan_board, state) if discussion.is_plan_asked else None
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
        work = await _take_up(speaker, state.discussion.messages[number].text, state, bench)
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
        beliefs=tuple(masker.fields(each, "text") for each in beliefs),
        lessons=tuple(each.text for each in held) if is_alone else (),
        unspoken=() if is_alone else tuple(each for each in believed if each.is_corrected),
        tools=tuple(spaced(tool.bare_name) for tool in state.tools_on),
        is_group=is_group(state),
        unsure=discussion.unsure,
        deeds=_deeds_in(state),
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


async def _take_up(member: str, text: str, state: State, bench: Workbench) -> list[Event]:
    """Make a message the room's next request. Nothing, if no tool can do it."""
    if not state.tools_on:
        return []
    is_under_way = state.wants_plan and not state.ended
    decided = [] if is_under_way else state.discussion.board.decisions
    text = (f"{text}\nDecided: {'; '.join(decided)}" if decided else text)[:MAX_TEXT_CHARS]
    spoke = Spoke(text=text, today=today_in(state.opened.sources), by=member)
    if is_under_way or state.unheard:  # The room reads it as it does any later words.
        return [spoke]
    request = [spoke, Heard(taken_as="request")]
    plan = await plan_for(text, after(state, request), bench)
    if not isinstance(plan, Plan):
        return []
    # Others may have worded what the board holds, so a plan that draws on it is always reviewed.
    return [*request, PlanSet(plan=plan, cause="agreed" if decided else "written")]


def _deeds_in(state: State) -> tuple[str, ...]:
    """The room's latest actions and what it waits for, masked."""
    masker = masker_for(state)
    lines = []
    for action in (each.action for each in list(state.actions.values())[-_DEEDS:]):
        lines.append(f"{action.status}: {call_words(action, state, masker)}")
        if action.result is not None:
            lines[-1] += f" -> {excerpt(as_text(masker.value(action.readable_result)), _RESULT_CHARS)}"
    lines += [f"not done, waits for a person: {need_of(wait, state)}" for wait in state.waiting.values()]
    return tuple(map(masker.text, lines))


async def _plan_board(state: State, bench: Workbench) -> list[Event]:
    """The planner writes what the tools can do. All else becomes steps for people."""
    try:
        refuse_unless_plannable(state)
    except BadInput as refusal:
        return [d.Said(text=str(refusal)), d.BoardPlanned()]
    board = state.discussion.board
    decided, tasks = board.decisions, board.of_kind("task")
    own = [capital(task.text) for task in tasks if task.by == TEAMMATE]
    request = ". ".join(own or [state.opened.request.rstrip(".")])
    request = (f"{request}. Decided: {'; '.join(decided)}." if decided else f"{request}.")[:MAX_TEXT_CHARS]
    written = await _written(request, state, bench) if own or decided else Plan(steps=())
    steps = list(written.steps) if isinstance(written, Plan) else []
    for_people = [(task.text, task.by) for task in tasks if task.by != TEAMMATE]
    if isinstance(written, Declined):
        for_anyone = [*(f"Act on the decision ({each})" for each in decided), *own]
        for_people = [*((text, "") for text in for_anyone), *for_people]
    for text, by in for_people:
        name = fresh_id("task", (step.id for step in steps))
        people = (by,) if by in state.members else ()
        steps.append(Step(id=name, text=capital(text), kind="task", by=people, after=()))
    plan = Plan(request=request, steps=tuple(steps[:MAX_STEPS]))
    words = [f"I've made a plan of {counted(len(plan.steps), 'step')}, for you to review."]
    if isinstance(written, Declined):
        words.append(f"{written.reason} So every step is for a person.")
    if undecided := [topic.text for topic in board.open_topics]:
        words.append(f"It leaves out what is still open: {listed(undecided)}.")
    return [d.Said(text=" ".join(words)), d.BoardPlanned(), PlanSet(plan=plan, cause="agreed")]


async def _written(request: str, state: State, bench: Workbench) -> Plan | Declined:
    if not state.tools_on:
        return Declined(reason="This room has no tools.")
    return await plan_for(request, state, bench)

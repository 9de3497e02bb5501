"""The teammate's next move on a room's questions."""

import time
from functools import partial

from ropeteam.reliance.advice.asking import advise, with_kind
from ropeteam.reliance.advice.interventions import intervention_named
from ropeteam.reliance.advice.question import Question
from ropeteam.room.advice import rules
from ropeteam.room.advice.events import AdviceSettled, KindRead
from ropeteam.room.advice.state import Posed
from ropeteam.room.events import OWNER, Event
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import BadInput
from ropeteam.values.model import CannotSee


def next_move(state: State) -> Move:
    if state.advice.awaits_opening:
        return rules.put(state, _opening_question(state), OWNER, time.time())
    if owed := rules.disclosures(state, time.time()):
        return owed
    posed = next((each for each in state.advice.due_questions if each.awaits_advice), None)
    if posed is None:
        return None
    return partial(_read_kind if posed.put.awaits_kind else _advise, state, posed)


def _opening_question(state: State) -> Question:
    try:
        return Question.of(state.opened.request)
    except BadInput:  # Its lettered lines don't make choices.
        return Question.of(state.opened.request, kind="open")


async def _read_kind(state: State, posed: Posed, bench: Workbench) -> list[Event]:
    bench.watcher.on_activity("Reading the question")
    unsaid = posed.put.content.model_copy(update={"is_kind_unsaid": True})
    read = await with_kind(unsaid, await bench.model(state))
    return [KindRead(question=posed.id, is_number=read.kind == "number")]


async def _advise(state: State, posed: Posed, bench: Workbench) -> list[Event]:
    assert posed.chosen
    question, intervention = posed.put.content, intervention_named(posed.chosen.intervention)
    # Nothing is streamed: everyone sees the activity, and the advice may not be theirs to see yet.
    bench.watcher.on_activity("Preparing advice")
    try:
        advice = await advise(question, await bench.model(state), intervention)
    except CannotSee as error:
        return [AdviceSettled(question=posed.id, problem=str(error))]
    return rules.advice_made(posed.id, advice, intervention(question, advice))

"""How each event changes a room's questions."""

from functools import reduce
from typing import Any

from ropeteam.room.advice import events as a
from ropeteam.room.advice.state import AdviceState, Posed
from ropeteam.room.copying import replace
from ropeteam.room.events import OWNER, TEAMMATE, Event, MemberLeft
from ropeteam.room.indexes import listed_if
from ropeteam.room.paged import with_entry
from ropeteam.room.state import State


def after(state: State, event: Event, actor: str) -> AdviceState:
    questions = state.advice.questions
    if isinstance(event, a.QuestionPut):
        return _with(state.advice, Posed(event, OWNER if actor == TEAMMATE else actor))
    if isinstance(event, a.QuestionEvent):
        return _with(state.advice, _changed(questions[event.question], event))
    if isinstance(event, MemberLeft) and questions:
        return reduce(
            _with, (_not_waiting_for(event.member, each) for each in questions.values()), state.advice
        )
    if (
        state.opened.purpose == "advice"
        and state.opened.request
        and not (questions or state.advice.awaits_opening)
    ):
        return AdviceState(awaits_opening=True)
    return state.advice


def _with(advice: AdviceState, posed: Posed) -> AdviceState:
    return AdviceState(
        with_entry(advice.questions, posed.id, posed),
        due=listed_if(posed.is_due, posed.id, advice.due),
        waiting=listed_if(posed.is_waiting, posed.id, advice.waiting),
    )


def _changed(posed: Posed, event: a.QuestionEvent) -> Posed:
    match event:
        case a.KindRead() if posed.put.awaits_kind:
            read = {"content": posed.put.content.of_kind(event.is_number), "awaits_kind": False}
            return replace(posed, put=posed.put.model_copy(update=read))
        case a.InterventionChosen():
            return replace(posed, chosen=event)
        case a.AdviceMade():
            return replace(posed, made=event)
        case a.AdviceSettled():
            return replace(posed, settled=event)
        case a.StageReached():
            return replace(posed, stages={**posed.stages, event.member: event.stage})
        case a.TruthEntered():
            return replace(posed, truth=event)
        case a.QuestionClosed():
            return replace(posed, is_closed=True)
        case a.ClockStarted():
            return _attempted(posed, event.member, started_at=event.at)
        case a.AnswerGiven():
            return _attempted(posed, event.member, **{event.stage: event})
        case a.AdviceShown():
            return _attempted(posed, event.member, showing=event)
        case a.TruthShown():
            return _attempted(posed, event.member, reveal=event)
    return posed


def _attempted(posed: Posed, member: str | None, **changes: Any) -> Posed:
    return replace(posed, attempts={**posed.attempts, member: replace(posed.attempt(member), **changes)})


def _not_waiting_for(member: str, posed: Posed) -> Posed:
    stages = {name: stage for name, stage in posed.stages.items() if (name, stage) != (member, "first")}
    return replace(posed, stages=stages)

"""Members' commands on questions, as pure functions from a state to events."""

from ropeteam.reliance.advice.advice import Advice, Shown
from ropeteam.reliance.advice.question import Answer, Question, is_number
from ropeteam.room.advice import events as a
from ropeteam.room.advice.state import Posed
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.fold import after
from ropeteam.room.refusals import NotAllowed, Outdated, refuse_if_stopped
from ropeteam.room.state import State
from ropeteam.values.errors import BadInput

MAX_QUESTIONS = 500
DEFAULT_INTERVENTION = "adaptive"


def next_id(state: State) -> str:
    return f"q{len(state.advice.questions) + 1}"


def put(
    state: State,
    question: Question,
    member: str,
    now: float,
    *,
    intervention: str = DEFAULT_INTERVENTION,
    condition: str = "",
    answer_first: bool = False,
    is_prepared: bool = False,
) -> list[Event]:
    refuse_if_stopped(state, Outdated)
    if len(state.advice.questions) >= MAX_QUESTIONS:
        raise BadInput(f"A room holds at most {MAX_QUESTIONS} questions. Open another.")
    id, awaits_kind = next_id(state), question.is_kind_unsaid and not is_prepared
    events: list[Event] = [
        a.QuestionPut(
            question=id,
            content=question.of_kind(False) if awaits_kind else question,  # As it is read back.
            answer_first=answer_first,
            is_prepared=is_prepared,
            awaits_kind=awaits_kind,
        ),
        a.InterventionChosen(question=id, intervention=intervention, condition=condition or intervention),
    ]
    is_thinking = answer_first and not is_prepared
    return [*events, a.ClockStarted(question=id, member=member, at=now)] if is_thinking else events


def advice_made(id: str, advice: Advice, shown: Shown) -> list[Event]:
    return [a.AdviceMade(question=id, advice=advice, shown=shown), a.AdviceSettled(question=id)]


def start(state: State, id: str, member: str, now: float) -> list[Event]:
    attempt = _answerable(state, id).attempt(member)
    is_under_way = attempt.started_at is not None or attempt.first
    return [] if is_under_way else [a.ClockStarted(question=id, member=member, at=now)]


def answer(
    state: State, id: str, member: str, stage: a.Stage, given: Answer, confidence: float | None, now: float
) -> list[Event]:
    posed = _answerable(state, id)
    attempt, (read, kind) = posed.attempt(member), _read(posed, given)
    if confidence is not None and not 0 <= confidence <= 1:
        raise BadInput(f"A confidence is from 0 to 1, and {confidence:g} is not.")
    if earlier := attempt.first if stage == "first" else attempt.final:
        if (earlier.answer, earlier.confidence) == (read, confidence):
            return []
        raise Outdated(f"Your {stage} answer to {id} is in already, and can't be changed.")
    if stage == "final" and not attempt.showing:
        raise Outdated(f"You haven't had the advice on {id} yet. It comes after your first answer.")
    since = attempt.showing.at if attempt.showing else attempt.started_at
    seconds = None if since is None else round(max(now - since, 0), 3)
    return [
        *kind,
        a.AnswerGiven(
            question=id, member=member, stage=stage, answer=read, confidence=confidence, seconds=seconds
        ),
        a.StageReached(question=id, member=member, stage=stage),
    ]


def enter_truth(state: State, id: str, member: str, truth: Answer, sealed: bool) -> list[Event]:
    posed = _managed(state, id, member)
    read, kind = _read(posed, truth)
    event = a.TruthEntered(question=id, member=TEAMMATE if sealed else member, truth=read)
    return [] if event == posed.truth else [*kind, event]


def close(state: State, id: str, member: str) -> list[Event]:
    return [] if _managed(state, id, member).is_closed else [a.QuestionClosed(question=id)]


def disclosing(state: State, events: list[Event], member: str, now: float) -> list[Event]:
    """A command's events, and at once whatever they entitle people to see."""
    return [*events, *disclosures(after(state, events, member), now)] if events else []


def disclosures(state: State, now: float) -> list[Event]:
    """The only way by which advice or a truth comes out from under its seal."""
    events: list[Event] = []
    for posed in state.advice.due_questions:
        id = posed.id
        if made := posed.made:
            confidence = made.advice.confidence if state.settings.confidence else None
            events += [
                a.AdviceShown(question=id, member=member, shown=made.shown, confidence=confidence, at=now)
                for member in posed.owed_advice
            ]
        if entered := posed.truth:
            events += [
                a.TruthShown(question=id, member=member, truth=entered.truth, advised=posed.advised)
                for member in posed.owed_truth
            ]
    return events


def find(state: State, id: str) -> Posed:
    if id not in state.advice.questions:
        count = len(state.advice.questions)
        way_out = f"Its last is q{count}" if count else "Nobody has asked one yet"
        raise BadInput(f"This room has no question '{id[:40]}'. {way_out}.")
    return state.advice.questions[id]


def may_manage(state: State, posed: Posed, member: str) -> bool:
    role = state.members.get(member)
    return role == "owner" or (role == "member" and member == posed.asked_by)


def _read(posed: Posed, given: Answer) -> tuple[Answer, list[Event]]:
    """An answer that comes before the model has read the question's kind settles that itself."""
    if not posed.put.awaits_kind:
        return posed.put.content.read_typed(given), []
    kind = a.KindRead(question=posed.id, is_number=is_number(given))
    return posed.put.content.of_kind(kind.is_number).read_typed(given), [kind]


def _managed(state: State, id: str, member: str) -> Posed:
    if not may_manage(state, posed := find(state, id), member):
        raise NotAllowed(f"Only the owner, or whoever asked {id}, may close it or enter its truth.")
    return posed


def _answerable(state: State, id: str) -> Posed:
    refuse_if_stopped(state, Outdated)
    if not (posed := find(state, id)).put.answer_first:
        raise BadInput(f"{id} doesn't ask for your own answer. For that, ask a question with answer first.")
    if not posed.takes_answers:
        raise Outdated(f"{id} takes no more answers. {posed.problem or 'It is closed.'}")
    return posed

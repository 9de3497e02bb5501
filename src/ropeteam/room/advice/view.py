"""A room's questions as one member sees them, and their events in words."""

from typing import Literal

from ropeteam.reliance.advice.advice import Confidence, Shown, unmarked
from ropeteam.reliance.advice.question import Answer, Kind, in_words
from ropeteam.reliance.measures.trials import Outcome
from ropeteam.room.advice import events as a
from ropeteam.room.advice.record import OUTCOME_WORDS, Record, outcome_for, record_of, reveal_to
from ropeteam.room.advice.rules import may_manage
from ropeteam.room.advice.state import Posed
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.cache import each_shown
from ropeteam.room.views.wording import Told
from ropeteam.values.base import Frozen

Awaited = Literal["start", "first", "advice", "final"]


class OwnAnswer(Frozen):
    answer: Answer
    confidence: float | None
    seconds: float | None


class QuestionView(Frozen):
    id: str
    text: str
    kind: Kind
    choices: tuple[str, ...]
    passage: str
    has_image: bool
    asked_by: str
    answer_first: bool
    awaits: Awaited | None
    """What comes next for you: starting your clock, your first answer, the advice, or your final answer."""
    is_open: bool
    """Whether it takes answers, or its advice is still being made."""
    may_manage: bool
    """Whether you may close it and enter its truth."""
    finished_by: tuple[str, ...]
    problem: str | None
    """Why there is no advice."""
    first: OwnAnswer | None
    advice: Shown | None
    confidence: Confidence | None
    final: OwnAnswer | None
    truth: Answer | None
    advised: Answer | None
    """The advice's answer, which comes with the truth even where it was withheld."""
    outcome: Outcome | None

    @property
    def outcome_words(self) -> str:
        return OUTCOME_WORDS[self.outcome] if self.outcome else ""

    @staticmethod
    def words(answer: Answer) -> str:
        return in_words(answer)


class AdviceView(Frozen):
    questions: tuple[QuestionView, ...]
    record: Record | None


def view_of(state: State) -> AdviceView | None:
    if not state.advice.questions:
        return None
    posed = state.advice.questions.values()
    questions = each_shown(posed, question_view, state, state.members, state.is_stopped)
    return AdviceView(questions=questions, record=record_of(state))


def question_view(posed: Posed, state: State) -> QuestionView:
    question, attempt, masker = posed.put.content, posed.attempt(state.viewer), masker_for(state)
    showing, reveal = attempt.showing or posed.attempt(None).showing, reveal_to(state.viewer, posed)
    truth = reveal or posed.truth

    def masked(answer: Answer | None) -> Answer | None:
        return masker.text(answer) if isinstance(answer, str) else answer

    def own(given: a.AnswerGiven | None) -> OwnAnswer | None:
        if given is None:
            return None
        return OwnAnswer(answer=masked(given.answer), confidence=given.confidence, seconds=given.seconds)

    def presented(shown: Shown) -> Shown:
        whole = "".join(span.text for span in shown.explanation)
        spans = shown.explanation if masker.text(whole) == whole else unmarked(masker.text(whole))
        shown = masker.fields(shown, "note", "reminder")
        return shown.model_copy(update={"answer": masked(shown.answer), "explanation": spans})

    return QuestionView(
        id=posed.id,
        text=masker.text(question.text),
        kind=question.kind,
        choices=tuple(map(masker.text, question.choices)),
        passage=masker.text(question.passage),
        has_image=question.image is not None,
        asked_by=posed.asked_by,
        answer_first=posed.put.answer_first,
        awaits=_awaited(posed, state),
        is_open=posed.takes_answers or posed.awaits_advice,
        may_manage=may_manage(state, posed, state.viewer),
        finished_by=tuple(member for member, stage in posed.stages.items() if stage == "final"),
        problem=posed.problem or None,
        first=own(attempt.first),
        advice=showing and presented(showing.shown),
        confidence=showing and showing.confidence,
        final=own(attempt.final),
        truth=truth and masked(truth.truth),
        advised=reveal and masked(reveal.advised),
        outcome=outcome_for(state.viewer, posed),
    )


def _awaited(posed: Posed, state: State) -> Awaited | None:
    attempt = posed.attempt(state.viewer)
    if state.is_stopped:
        return None
    if not posed.takes_answers:
        is_on_its_way = posed.settled and not posed.problem and not posed.attempt(None).showing
        return "advice" if posed.awaits_advice or is_on_its_way else None
    if attempt.final or state.viewer not in state.people:
        return None
    if attempt.first:
        return "final" if attempt.showing else "advice"
    if attempt.started_at is None:
        return "start"
    return "advice" if posed.put.awaits_kind else "first"


def told(event: Event, state: State) -> Told | None:
    match event:
        case a.QuestionPut(content=question):
            choices = f" ({'; '.join(question.choices)})" if question.choices else ""
            return Told("routine", f"put question {event.question}", question.text + choices)
        case a.AdviceSettled(problem=problem) if problem:
            return Told("routine", f"had no advice on {event.question}", problem)
        case a.StageReached() if state.viewer not in (event.member, TEAMMATE):  # Those two see the answer.
            return Told("routine", f"gave a {event.stage} answer to {event.question}")
        case a.AnswerGiven():
            sure = "" if event.confidence is None else f" ({event.confidence:.0%} sure)"
            deed = f"gave a {event.stage} answer to {event.question}"
            return Told("routine", deed, in_words(event.answer) + sure)
        case a.AdviceShown():
            return Told("routine", f"brought up the advice on {event.question}", event.shown.text)
        case a.TruthEntered():
            return Told("routine", f"entered the truth of {event.question}", in_words(event.truth))
        case a.TruthShown():
            return Told("routine", f"brought up the truth of {event.question}", in_words(event.truth))
        case a.QuestionClosed():
            return Told("routine", f"closed question {event.question}")
    return None

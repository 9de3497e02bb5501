"""Stored events. Advice and truths are logged sealed, and a later event shows a person their share."""

from typing import Literal

from pydantic import Field

from ropeteam.reliance.advice.advice import Advice, Confidence, Shown
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.room.events import EVERYONE, TEAMMATE, Event, only

Stage = Literal["first", "final"]


class QuestionEvent(Event):
    interrupts = False
    question: str
    """The question's id."""


class _Sealed(QuestionEvent):
    @property
    def audience(self) -> str:
        return only(TEAMMATE)


class _Personal(QuestionEvent):
    member: str | None
    """None for everyone."""

    @property
    def audience(self) -> str:
        return EVERYONE if self.member is None else only(self.member)


class QuestionPut(QuestionEvent):
    type = "advice_question_put"
    content: Question
    answer_first: bool = False
    is_prepared: bool = False
    """Whether the asker brought the advice, and so has seen it."""
    awaits_kind: bool = False
    """Whether it is `open` only until its kind is read."""


class KindRead(QuestionEvent):
    """By the model, or from an answer or a truth that came first. Only the first reading counts."""

    type = "advice_kind_read"
    is_number: bool


class InterventionChosen(_Sealed):
    type = "advice_intervention_chosen"
    intervention: str
    condition: str
    """What its trials are filed under."""


class AdviceMade(_Sealed):
    type = "advice_made"
    advice: Advice
    shown: Shown


class AdviceSettled(QuestionEvent):
    """Tells everyone that the advice is ready, or why there will be none."""

    type = "advice_settled"
    problem: str = ""


class ClockStarted(_Personal):
    type = "advice_clock_started"
    at: float


class AnswerGiven(_Personal):
    type = "advice_answer_given"
    stage: Stage
    answer: Answer
    confidence: float | None = Field(default=None, ge=0, le=1)
    seconds: float | None
    """Since the question, or the advice, was shown. None where the clock was never started."""


class StageReached(QuestionEvent):
    """Tells everyone that a member has answered, and not what."""

    type = "advice_stage_reached"
    member: str
    stage: Stage


class AdviceShown(_Personal):
    type = "advice_shown"
    shown: Shown
    confidence: Confidence | None
    at: float


class TruthEntered(_Personal):
    """Its member is whoever entered it, or the teammate if it is sealed."""

    type = "advice_truth_entered"
    truth: Answer

    @property
    def is_sealed(self) -> bool:
        return self.member == TEAMMATE


class TruthShown(_Personal):
    type = "advice_truth_shown"
    truth: Answer
    advised: Answer | None
    """The advice's answer, even if it was withheld. None where no advice was given."""


class QuestionClosed(QuestionEvent):
    type = "advice_question_closed"
    interrupts = True

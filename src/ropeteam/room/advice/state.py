"""A room's questions. In a member's state, whatever is sealed or someone else's is missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ropeteam.reliance.advice.question import Answer
from ropeteam.room.advice import events as a

_NEED_CHARS = 120


@dataclass(frozen=True)
class Attempt:
    """One member's way through a question."""

    started_at: float | None = None
    first: a.AnswerGiven | None = None
    showing: a.AdviceShown | None = None
    final: a.AnswerGiven | None = None
    reveal: a.TruthShown | None = None


_NOT_BEGUN = Attempt()


@dataclass(frozen=True)
class Posed:
    """A question, with all that has come of it."""

    put: a.QuestionPut
    asked_by: str
    settled: a.AdviceSettled | None = None
    is_closed: bool = False
    stages: Mapping[str, a.Stage] = field(default_factory=dict)
    chosen: a.InterventionChosen | None = None
    made: a.AdviceMade | None = None
    truth: a.TruthEntered | None = None
    attempts: Mapping[str | None, Attempt] = field(default_factory=dict)
    """By member. Under None stands what everyone was shown."""

    @property
    def id(self) -> str:
        return self.put.question

    @property
    def problem(self) -> str:
        return self.settled.problem if self.settled else ""

    @property
    def awaits_advice(self) -> bool:
        return self.settled is None and not self.is_closed

    @property
    def takes_answers(self) -> bool:
        return self.put.answer_first and not self.is_closed and not self.problem

    @property
    def advised(self) -> Answer | None:
        return self.made.advice.answer if self.made and not self.made.shown.abstains else None

    @property
    def owed_advice(self) -> list[str | None]:
        """Who may see the advice by now, and hasn't."""
        answered = [member for member, attempt in self.attempts.items() if attempt.first]
        entitled = answered if self.takes_answers else [None]
        return [member for member in entitled if self.made and not self.attempt(member).showing]

    @property
    def owed_truth(self) -> list[str | None]:
        """Who may see the truth by now, and hasn't seen it as it stands."""
        if self.truth is None or self.truth.is_sealed or self.awaits_advice:
            return []
        finished = [member for member, attempt in self.attempts.items() if attempt.final]
        entitled = finished if self.takes_answers else [None]
        reveals = {member: self.attempt(member).reveal for member in entitled}
        return [member for member, seen in reveals.items() if seen is None or seen.truth != self.truth.truth]

    @property
    def is_due(self) -> bool:
        return bool(self.awaits_advice or self.owed_advice or self.owed_truth)

    @property
    def is_waiting(self) -> bool:
        """A question waits until someone has been through it, and then for whoever is halfway."""
        return self.takes_answers and set(self.stages.values()) != {"final"}

    def attempt(self, member: str | None) -> Attempt:
        return self.attempts.get(member, _NOT_BEGUN)


@dataclass(frozen=True)
class AdviceState:
    questions: Mapping[str, Posed] = field(default_factory=dict)
    awaits_opening: bool = False
    """Whether the room's request has yet to be put as its first question."""
    due: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    """The questions that are due, and those that wait, oldest first."""

    @property
    def is_due(self) -> bool:
        return self.awaits_opening or bool(self.due)

    @property
    def due_questions(self) -> list[Posed]:
        return [self.questions[id] for id in self.due]

    @property
    def need(self) -> str:
        if not self.waiting:
            return ""
        return f"Answer: {self.questions[self.waiting[0]].put.content.text[:_NEED_CHARS]}"

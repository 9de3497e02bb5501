"""A room's questions and advice, for blocking programs."""

from ropeteam.library.blocking import Blocking
from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.reliance.advice.shown import Intervention
from ropeteam.reliance.measures.trials import Trial
from ropeteam.room.advice.events import Stage
from ropeteam.room.advice.record import Record
from ropeteam.room.advice.rules import DEFAULT_INTERVENTION
from ropeteam.room.advice.view import QuestionView
from ropeteam.room.background import wait_for


class RoomAdvice(Blocking):
    """Each command lets the teammate work, and gives the question as you then see it."""

    @property
    def record(self) -> Record | None:
        """Your own record. None until you have finished a question and been shown its truth."""
        view = self._room.view.advice
        return view.record if view else None

    def question(self, id: str | None = None) -> QuestionView:
        """By default the first that awaits you, else the latest."""
        return self._room.advice.question(id)

    def ask(
        self,
        question: Question | str,
        *,
        intervention: str | Intervention = DEFAULT_INTERVENTION,
        answer_first: bool = False,
        advice: Advice | None = None,
        truth: Answer | None = None,
        sealed: bool = False,
        condition: str = "",
    ) -> QuestionView:
        """Put a question. With prepared `advice`, no model is loaded.

        A `sealed` truth is shown to nobody. Trials are filed under `condition`, or the intervention's name.
        """
        asking = self._room.advice.ask(
            question,
            intervention=intervention,
            answer_first=answer_first,
            advice=advice,
            truth=truth,
            sealed=sealed,
            condition=condition,
        )
        id = wait_for(asking)
        wait_for(self._room.advance())
        return self.question(id)

    def start(self, question: str) -> QuestionView:
        """Start your clock, as the question is shown to you."""
        return self._then_advance(self._room.advice.start(question)).question(question)

    def answer(
        self, question: str, stage: Stage, answer: Answer, confidence: float | None = None
    ) -> QuestionView:
        """Give your first or final answer, and how sure you are of it, from 0 to 1."""
        answering = self._room.advice.answer(question, stage, answer, confidence)
        return self._then_advance(answering).question(question)

    def enter_truth(self, question: str, truth: Answer, *, sealed: bool = False) -> QuestionView:
        entering = self._room.advice.enter_truth(question, truth, sealed=sealed)
        return self._then_advance(entering).question(question)

    def close_question(self, question: str) -> QuestionView:
        """Take no more answers, and show everyone the advice."""
        return self._then_advance(self._room.advice.close_question(question)).question(question)

    def trials(self) -> list[Trial]:
        """For `measure_reliance`: everyone's for the owner, and their own for a member."""
        return wait_for(self._room.advice.trials())

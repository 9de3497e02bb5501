"""A member's commands on a room's questions."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict, fields

from pydantic import StrictFloat, StrictInt

from ropeteam.reliance.advice.advice import Advice, Intervention
from ropeteam.reliance.advice.asking import advise, with_kind
from ropeteam.reliance.advice.interventions import intervention_named, presented
from ropeteam.reliance.advice.question import Answer, Question, is_number
from ropeteam.reliance.measures.trials import Trial
from ropeteam.room.advice import rules
from ropeteam.room.advice.events import Stage
from ropeteam.room.advice.record import Record, record_of, trials_for
from ropeteam.room.advice.view import QuestionView, question_view, view_of
from ropeteam.room.events import Event
from ropeteam.room.fold import after
from ropeteam.room.handle import PartCommands, command
from ropeteam.room.state import State
from ropeteam.tables import csv_bytes
from ropeteam.text.documents import checked
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image

GivenAnswer = str | StrictInt | StrictFloat
"""Over HTTP, `true` must not pass for 1."""


class AdviceHandle(PartCommands):
    @property
    def record(self) -> Record | None:
        """Your own record. None until you have finished a question and been shown its truth."""
        return record_of(self._seen)

    async def ask(
        self,
        question: Question | str,
        *,
        intervention: str | Intervention = rules.DEFAULT_INTERVENTION,
        answer_first: bool = False,
        advice: Advice | None = None,
        truth: Answer | None = None,
        sealed: bool = False,
        condition: str = "",
    ) -> str:
        """Put a question, and get its id. With prepared `advice`, no model is loaded.

        A `sealed` truth is shown to nobody. Trials are filed under `condition`, or the intervention's name.
        """
        self.require("member")
        asked = Question.of(question) if isinstance(question, str) else question
        transform = intervention_named(intervention) if isinstance(intervention, str) else intervention
        name = getattr(transform, "__name__", "custom")
        member, is_prepared = self._member, advice is not None
        known = [each for each in (truth, advice.answer if advice else None) if each is not None]
        if asked.is_kind_unsaid and (known or is_prepared):
            asked = asked.of_kind(bool(known) and is_number(known[0]))
        if advice is None and not isinstance(intervention, str):
            # A function can't be logged for the teammate to apply later, so this alone waits on the model.
            asked = await self.with_kind(asked)
            advice = await advise(asked, await self._bench.model(self._seen), transform)
        elif advice and advice.answer is not None:
            advice = advice.model_copy(update={"answer": asked.read_typed(advice.answer)})
        checked([condition, advice and advice.model_dump()], "The advice")
        shown = await asyncio.to_thread(presented, asked, advice, transform) if advice else None
        id = ""

        def put(state: State, now: float) -> list[Event]:
            nonlocal id
            id = rules.next_id(state)
            events = rules.put(
                state, asked, member, now,
                intervention=name, condition=condition, answer_first=answer_first, is_prepared=is_prepared,
            )  # fmt: skip
            if advice and shown:
                events += rules.advice_made(id, advice, shown)
            if truth is not None:
                events += rules.enter_truth(after(state, events, member), id, member, truth, sealed)
            return events

        await self._command(put)
        return id

    async def with_kind(self, question: Question) -> Question:
        """Have the room's model read now what the teammate would later: whether a number is asked for."""
        if not question.is_kind_unsaid:
            return question
        return await with_kind(question, await self._bench.model(self._seen))

    @property
    def latest_question(self) -> str:
        return f"q{len(self._seen.advice.questions) or 1}"

    def question(self, id: str | None = None) -> QuestionView:
        """A question as you see it: by default the first that awaits you, else the latest."""
        if id is None:
            questions = view.questions if (view := view_of(self._seen)) else ()
            awaiting = (each.id for each in questions if each.awaits and each.answer_first)
            id = next(awaiting, self.latest_question)
        state = self._seen
        return question_view(rules.find(state, id), state)

    @command("POST /questions/{question}/start", wakes=False)
    async def start(self, question: str) -> None:
        """Start your clock, as the question is shown to you. Only the first start counts."""
        await self._command(lambda state, now: rules.start(state, question, self._member, now))

    @command("POST /questions/{question}/answers")
    async def answer(
        self, question: str, stage: Stage, answer: GivenAnswer, confidence: float | None = None
    ) -> None:
        """Give your first answer, which lets you see the advice, or your final one.

        Args:
            answer: A choice's text or letter, a number, or a few words.
            confidence: From 0 to 1.
        """
        if stage not in ("first", "final"):
            raise BadInput(f"An answer's stage is first or final, not '{stage}'.")
        await self._command(
            lambda state, now: rules.answer(state, question, self._member, stage, answer, confidence, now)
        )

    @command("POST /questions/{question}/truth", wakes=False)
    async def enter_truth(self, question: str, truth: GivenAnswer, *, sealed: bool = False) -> None:
        """Enter or correct the right answer, as the owner or whoever asked.

        Args:
            sealed: Whether it is kept from everyone. Otherwise members see it once they have finished.
        """
        await self._command(lambda state, _: rules.enter_truth(state, question, self._member, truth, sealed))

    @command("POST /questions/{question}/close")
    async def close_question(self, question: str) -> None:
        """As the owner or whoever asked, take no more answers and show everyone the advice.

        Advice that isn't made yet never will be.
        """
        await self._command(lambda state, _: rules.close(state, question, self._member))

    def image(self, question: str) -> Image | None:
        posed = self._seen.advice.questions.get(question)
        return posed.put.content.image if posed else None

    async def trials(self) -> list[Trial]:
        """Everyone's for the owner, and their own for a member. None shows advice ahead of its time."""
        await self.refresh()
        return [trial for _, trial in trials_for(self._member, self._log.state())]

    async def trials_table(self) -> bytes:
        """The same as a CSV file."""
        await self.refresh()
        header = [*(field.name for field in fields(Trial)), "question", "kind"]
        rows = (
            [*asdict(trial).values(), posed.id, trial.kind]
            for posed, trial in trials_for(self._member, self._log.state())
        )
        return await asyncio.to_thread(csv_bytes, header, rows)

    async def _command(self, rule: Callable[[State, float], list[Event]]) -> None:
        now = time.time()
        await self._send(lambda state: rules.disclosing(state, rule(state, now), self._member, now))

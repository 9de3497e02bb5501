"""Answers as trials of reliance, and what a member's own trials add up to."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from ropeteam.reliance.advice.question import LETTERS, Answer, Question
from ropeteam.reliance.measures.trials import Outcome, Trial, option_key, outcome_of
from ropeteam.room.advice.events import TruthShown
from ropeteam.room.advice.state import Posed
from ropeteam.room.state import State
from ropeteam.room.views.cache import each_shown
from ropeteam.values.base import Frozen

OUTCOME_WORDS: dict[Outcome, str] = {
    "pl": "Right to follow",
    "ps": "Right to hold firm",
    "nl": "Followed bad advice",
    "ns": "Passed over good advice",
    "agreed": "Agreed from the start",
}

NEAR_ENOUGH = 0.1
_CLEAR_GAP = 0.05
_ENOUGH_TO_TELL = 10


class Record(Frozen):
    """One member's finished questions whose truths they have been shown."""

    questions: int
    outcomes: dict[Outcome, int]
    right_before: int
    right_after: int
    """A number counts as right within 10% of the truth."""
    confidence_when_right: float | None
    confidence_when_wrong: float | None
    """The member's mean confidence in their final answers."""

    @property
    def counts_in_words(self) -> list[tuple[str, str, int]]:
        """They add up to `questions`."""
        rows = [(str(outcome), OUTCOME_WORDS[outcome], count) for outcome, count in self.outcomes.items()]
        unadvised = self.questions - sum(self.outcomes.values())
        return [*rows, ("none", "The advice was “I don't know”", unadvised)] if unadvised else rows

    @property
    def verdict(self) -> str:
        """Whether their confidence knew."""
        right, wrong = self.confidence_when_right, self.confidence_when_wrong
        if right is None or wrong is None:
            return "Whether your confidence knows will show once you have been both right and wrong."
        gap = right - wrong
        verdict = "knew" if gap > _CLEAR_GAP else "misled you" if gap < -_CLEAR_GAP else "didn't know"
        caution = " That rests on only a few answers." if self.questions < _ENOUGH_TO_TELL else ""
        return f"Your confidence {verdict}: {right:.0%} when you were right, {wrong:.0%} when wrong.{caution}"


def is_right(answer: Answer, truth: Answer, question: Question) -> bool:
    if isinstance(answer, str) or isinstance(truth, str):
        return question.is_same(answer, truth)
    return is_near(answer, truth)


def is_near(answer: float, truth: float) -> bool:
    # Rounded, or binary fractions would put 1.1 more than 10% from 1.
    return round(abs(answer - truth) - NEAR_ENOUGH * abs(truth), 9) <= 0


def trial_answers(
    question: Question, *, truth: Answer | None, advice: Answer | None, initial: Answer, final: Answer
) -> dict[str, Answer]:
    """Those that are known, by their columns. Open answers that say the same get one spelling."""
    named = {"truth": truth, "advice": advice, "initial": initial, "final": final}
    known = {name: answer for name, answer in named.items() if answer is not None}
    if question.kind != "open":
        return known
    return {name: question.spelling(answer, list(known.values())) for name, answer in known.items()}


def reveal_to(member: str, posed: Posed) -> TruthShown | None:
    """What everyone was shown came last, so it holds any correction."""
    return posed.attempt(None).reveal or posed.attempt(member).reveal


def outcome_for(member: str, posed: Posed) -> Outcome | None:
    trial = _own_trial(member, posed)
    return outcome_of(trial) if trial else None


class _Finished(NamedTuple):
    outcome: Outcome | None
    was_right: bool
    is_right: bool
    confidence: float | None


def record_of(state: State) -> Record | None:
    finished = list(filter(None, each_shown(state.advice.questions.values(), _finished, state)))
    if not finished:
        return None
    outcomes = Counter([each.outcome for each in finished])

    def mean_confidence(*, right: bool) -> float | None:
        alike = (each for each in finished if each.is_right == right)
        given = [each.confidence for each in alike if each.confidence is not None]
        return fmean(given) if given else None

    return Record(
        questions=len(finished),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOME_WORDS},
        right_before=sum(each.was_right for each in finished),
        right_after=sum(each.is_right for each in finished),
        confidence_when_right=mean_confidence(right=True),
        confidence_when_wrong=mean_confidence(right=False),
    )


def trials_for(member: str, state: State) -> Iterator[tuple[Posed, Trial]]:
    """From the teammate's state. The owner gets everyone's, except where they might still answer themself."""
    for posed in state.advice.questions.values():
        has_seen = posed.attempt(member).final or (posed.put.is_prepared and posed.asked_by == member)
        if state.members.get(member) == "owner" and (has_seen or not posed.takes_answers):
            truth = posed.truth.truth if posed.truth else None
            condition = posed.chosen.condition if posed.chosen else ""
            found = [_trial(name, posed, posed.advised, truth, condition) for name in posed.stages]
        else:
            found = [_own_trial(member, posed)]
        yield from ((posed, trial) for trial in found if trial)


def _finished(posed: Posed, state: State) -> _Finished | None:
    attempt, reveal = posed.attempt(state.viewer), reveal_to(state.viewer, posed)
    if not (attempt.first and attempt.final and reveal):
        return None
    return _Finished(
        outcome=outcome_for(state.viewer, posed),
        was_right=is_right(attempt.first.answer, reveal.truth, posed.put.content),
        is_right=is_right(attempt.final.answer, reveal.truth, posed.put.content),
        confidence=attempt.final.confidence,
    )


def _own_trial(member: str, posed: Posed) -> Trial | None:
    reveal = reveal_to(member, posed)
    return _trial(member, posed, reveal.advised, reveal.truth, "") if reveal else None


def _trial(
    member: str, posed: Posed, advised: Answer | None, truth: Answer | None, condition: str
) -> Trial | None:
    first, final = posed.attempt(member).first, posed.attempt(member).final
    if not first or not final or advised is None:
        return None
    question = posed.put.content
    answers = trial_answers(question, truth=truth, advice=advised, initial=first.answer, final=final.answer)
    cells = {name: _cell(answer, question) for name, answer in answers.items()}
    return Trial(
        participant=member,
        initial=cells["initial"],
        advice=cells["advice"],
        final=cells["final"],
        truth=cells.get("truth"),
        condition=condition,
        confidence_before=first.confidence,
        confidence_after=final.confidence,
        seconds_before=first.seconds,
        seconds_after=final.seconds,
    )


def _cell(answer: Answer, question: Question) -> str | float:
    if not isinstance(answer, str):
        return float(answer)
    # Trials are compared in any letter case, which would make the choices AA, Aa and aa one.
    if len(set(map(option_key, question.choices))) < len(question.choices):
        return f"{LETTERS[question.choices.index(answer)]}. {answer}"
    return answer

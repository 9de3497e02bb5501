"""A question with prepared advice: answer alone, see the advice, and answer again.

`ropeteam reliance` reads its trials' columns as they are.
"""

import math
import random
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from ropeteam.reliance.advice import interventions
from ropeteam.reliance.advice.interventions import INTERVENTIONS
from ropeteam.reliance.advice.question import LETTERS, Answer, in_words
from ropeteam.reliance.measures.formulas import LARGEST_WEIGHT
from ropeteam.reliance.measures.trials import Trial, outcome_of
from ropeteam.room.advice import events as a
from ropeteam.room.advice import rules
from ropeteam.room.advice.events import Stage
from ropeteam.room.advice.record import NEAR_ENOUGH, is_near, trial_answers
from ropeteam.room.advice.rules import advice_made
from ropeteam.room.advice.state import Posed
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.state import State
from ropeteam.study.questionnaire import Answer as Cell
from ropeteam.study.tasks.advice_task import QUESTION, AdviceTask, as_precise, gives_the_truth, prepared_tasks
from ropeteam.study.tasks.jars import jar_picture
from ropeteam.study.tasks.kind import ROOM_API, Backstage, Kind, Opening, Player, Row, Sitting
from ropeteam.values.base import Frozen, Json
from ropeteam.values.settings import Settings

POINTS = 5
"""Of the scale of confidence. The room keeps a confidence from 0 to 1."""

CODEBOOK = {
    "kind": "number for an estimate, and else choice.",
    "initial": "The answer before the advice. A choice is its letter, with A for the first.",
    "advice": "What was advised, even if withheld. Empty where the advice was “I don't know”.",
    "final": "The answer after the advice.",
    "truth": "The right answer.",
    "advice_level": "Which of the task's advice was given: right or wrong, or very_low to very_high.",
    "confidence_before": f"Confidence in the first answer, from 1 (not at all) to {POINTS} (completely).",
    "confidence_after": f"Confidence in the final answer, from 1 (not at all) to {POINTS} (completely).",
    "seconds_before": "Time from first seeing the question to the first answer.",
    "seconds_after": "Time from getting the advice to the final answer.",
    "correct_before": f"1 if the first answer is the truth, or a number within {NEAR_ENOUGH:.0%} of it.",
    "correct": f"1 if the final answer is the truth, or a number within {NEAR_ENOUGH:.0%} of it.",
    "outcome": (
        "pl or nl for relying on helpful or unhelpful advice, ns or ps for ignoring helpful or unhelpful "
        "advice, and agreed where the first answer agreed with it."
    ),
    "relied": "1 for taking the advice, or going over half the way to it. Empty where they had agreed.",
    "woa": (
        "The weight of advice in an estimate: (final − initial) / (advice − initial). "
        f"Empty where they had agreed, and beyond ±{LARGEST_WEIGHT}."
    ),
}

_QUESTION = f"{ROOM_API}/advice/questions/{{question}}"
_PREPARE = "`ropeteam study prepare` writes"


def _measures(posed: Posed, member: str, truth: Answer) -> Row:
    question, attempt, advised = posed.put.content, posed.attempt(member), posed.advised
    first, final = attempt.first, attempt.final
    row: Row = {"kind": "number" if question.kind == "number" else "choice"}
    if not first or not final:  # A preview can skip the question.
        return row
    cells = trial_answers(question, truth=truth, advice=advised, initial=first.answer, final=final.answer)
    if question.kind == "choice":
        cells = {name: LETTERS[question.choices.index(choice)] for name, choice in cells.items()}
    row |= {"advice": None, **cells}
    for when, given in (("before", first), ("after", final)):
        row[f"confidence_{when}"] = None if given.confidence is None else as_point(given.confidence)
        row[f"seconds_{when}"] = given.seconds
    return row | _scores(row)


def as_point(confidence: float) -> int:
    return 1 + round(confidence * (POINTS - 1))


def _scores(row: Row) -> Row:
    """From the answers as the row has them, where those that say the same have one spelling."""
    initial, advice, final, truth = map(row.get, ("initial", "advice", "final", "truth"))
    if initial is None or final is None or truth is None:
        return {}

    def is_right(answer: Answer) -> int:
        return int(
            answer == truth if isinstance(answer, str) or isinstance(truth, str) else is_near(answer, truth)
        )

    found: Row = {"correct_before": is_right(initial), "correct": is_right(final)}
    found |= dict.fromkeys(("outcome", "relied", "woa"))
    return found if advice is None else found | _reliance(Trial("", initial, advice, final, truth))


def _reliance(trial: Trial) -> Row:
    outcome = outcome_of(trial)
    if outcome == "agreed":
        return {"outcome": outcome}
    row: Row = {"outcome": outcome, "relied": int(outcome in ("pl", "nl"))}
    if trial.kind == "number":
        initial = float(trial.initial)
        weight = round((float(trial.final) - initial) / (float(trial.advice) - initial), 9)
        row["woa"] = weight if abs(weight) <= LARGEST_WEIGHT else None
    return row


class AdviceSettings(Frozen):
    intervention: interventions.Name = "control"
    confidence: bool = False
    """Whether people are shown the advice's confidence, where it has one."""


AdviceSitting = Sitting[AdviceTask, AdviceSettings]


def level_of(sitting: AdviceSitting) -> str:
    """A Latin square: with n levels, n trials in a row have each once, and so have n people at each place.

    Each square has an order of its own, so that no level always follows another.
    """
    levels = list(sitting.task.advice)
    count = len(levels)
    random.Random(f"{sitting.rank // count}/{sitting.place // count}").shuffle(levels)
    return levels[(sitting.rank + sitting.place) % count]


class AdviceKind(Kind[AdviceTask, AdviceSettings]):
    task_shape, settings_shape = AdviceTask, AdviceSettings
    phases = ("advice",)
    needs_embedder = False
    codebook: ClassVar = CODEBOOK

    def read(self, path: Path) -> list[dict[str, Json]]:
        return [task.model_dump(mode="json", exclude_defaults=True) for task in prepared_tasks(path)]

    def mistakes(
        self, task: AdviceTask, settings: AdviceSettings, group_size: int, live_calls: int
    ) -> list[str]:
        """Whatever would quietly make this condition the same as another, or leave it without advice."""
        pieces = {level: task.advice_at(level) for level in task.advice}
        if settings.intervention == "highlight":
            lacking = [level for level, each in pieces.items() if not (each.tokens and each.explanation)]
            need = f"log-probabilities. {_PREPARE} them, for a table's advice that has no explanation"
        elif settings.intervention == "implicit":
            lacking = [
                level for level, each in pieces.items() if interventions.implicit(task.asked, each).abstains
            ]
            need = (
                "reasoning that doesn't give its answer away. Give it a `hint` that names no advised answer"
            )
            if not all(pieces[level].explanation for level in lacking):
                need += f", or for a table's advice {_PREPARE} one"
        elif settings.intervention == "adaptive":
            lacking = [level for level, each in pieces.items() if not each.confidence]
            need = "a confidence. In a table, give it under `confidence` or `wrong_confidence`"
        else:
            return []
        if not lacking:
            return []
        return [f"For `{settings.intervention}`, its advice ({', '.join(lacking)}) needs {need}."]

    def warnings(self, task: AdviceTask) -> list[str]:
        levels = [level for level in task.advice if gives_the_truth(task, task.advice_at(level))]
        way_out = "Run `ropeteam study prepare`, or reword it if it is your own."
        warning = f"Its wrong advice ({', '.join(levels)}) is explained with the truth. {way_out}"
        return [warning] if levels else []

    def opening(self, sitting: AdviceSitting) -> Opening:
        task, name = sitting.task, sitting.settings.intervention
        question, advice = task.asked, task.advice_at(level_of(sitting))
        shown = INTERVENTIONS[name](question, advice)
        if task.jar is not None:
            picture = jar_picture(int(task.truth), task.jar)
            question = question.model_copy(update={"image": picture, "is_count": True})
        events = [
            a.QuestionPut(question=QUESTION, content=question, answer_first=True, is_prepared=True),
            a.InterventionChosen(question=QUESTION, intervention=name, condition=name),
            *advice_made(QUESTION, advice, shown),
            a.TruthEntered(question=QUESTION, member=TEAMMATE, truth=task.truth),
        ]
        settings = Settings(lessons=False, confidence=sitting.settings.confidence)
        return Opening(question.text, "advice", settings=settings, events=events)

    async def steer(self, room: AsyncRoom, state: State, sitting: AdviceSitting, phase: str) -> bool:
        """The clock starts with the first look at the question, and a reload doesn't set it back."""
        [member] = sitting.members
        if state.advice.questions[QUESTION].attempt(member).started_at is not None:
            return False
        await room.for_member(member).advice.start(QUESTION)
        return True

    def routes(self, settings: AdviceSettings, phase: str) -> Collection[str]:
        return [f"POST {_QUESTION}/answers", f"GET {_QUESTION}/image"]

    def is_over(self, state: State, sitting: AdviceSitting, phase: str, member: str) -> bool:
        return state.advice.questions[QUESTION].attempt(member).final is not None

    def shown(self, state: State, sitting: AdviceSitting, phase: str) -> dict[str, Any]:
        return {"points": POINTS}

    def measures(self, state: State, sitting: AdviceSitting, phase: str, member: str) -> Row:
        row = _measures(state.advice.questions[QUESTION], member, sitting.task.truth)
        return row | {"advice_level": level_of(sitting)}

    def derived(self, row: Row) -> Row:
        return _scores(row)

    def overridable(self, task: Mapping[str, Json], row: Row) -> dict[str, tuple[Cell, ...]]:
        """An open answer can count as the truth or the advice, and an estimate as another number."""
        if task.get("choices") or "final" not in row:
            return {}
        words = () if row["kind"] == "number" else (row["truth"], row["advice"])
        known = tuple(dict.fromkeys(filter(None, words)))
        return {"initial": known, "final": known}

    def in_a_replay(self, event: Event) -> str | None:
        if not isinstance(event, a.AnswerGiven) or event.confidence is None:
            return None
        point = as_point(event.confidence)
        return f"{in_words(event.answer)} (confidence {point} of {POINTS})"

    async def simulate(self, player: Player, sitting: AdviceSitting, phase: str) -> None:
        await _answer_twice(player, sitting.task)


KIND = AdviceKind()


async def _answer_twice(player: Player, task: AdviceTask) -> None:
    """Simulated people take no notice of how the advice is shown."""
    backstage, member, chance = Backstage(player.room), player.name, player.chance
    posed = backstage.state.advice.questions[QUESTION]
    now, truth = posed.attempt(member).started_at, task.truth
    if now is None or posed.attempt(member).final:
        return
    first = final = _own_answer(task, player.skill, chance)
    if (advised := posed.advised) is not None:
        # Skill also helps someone who was right to hold firm.
        follows = chance.random() < player.trust * (1 - player.skill / 3 * (first == truth))
        if isinstance(first, str) or isinstance(advised, str) or isinstance(truth, str):
            final = advised if follows else first
        else:
            weight = chance.uniform(0.6, 1) if follows else chance.uniform(0, 0.4)
            final = as_precise(first + weight * (advised - first), truth)

    async def give(stage: Stage, answer: Answer, sureness: float, at: float) -> None:
        """By the room's own rules, at a simulated time."""
        confidence = round(min(max(chance.gauss(sureness, 0.25), 0), 1) * (POINTS - 1)) / (POINTS - 1)
        await backstage.send(
            lambda state: rules.disclosing(
                state, rules.answer(state, QUESTION, member, stage, answer, confidence, at), member, at
            ),
            "member",
        )

    now += chance.randint(12, 50)
    await give("first", first, player.skill, now)
    await give("final", final, player.skill + 0.15 * (final == advised), now + chance.randint(5, 30))


def _own_answer(task: AdviceTask, skill: float, chance: random.Random) -> Answer:
    truth = task.truth
    if not isinstance(truth, str):
        return as_precise(truth * math.exp(chance.gauss(0, 1 - skill)), truth)
    rivals = [choice for choice in task.asked.choices if choice != truth] or ["A simulated slip."]
    return truth if chance.random() < skill else chance.choice(rivals)

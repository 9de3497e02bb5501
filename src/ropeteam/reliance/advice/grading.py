"""Calibrating a model on questions whose answers are known."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.asking import first_advice
from ropeteam.reliance.advice.calibration import Calibration, calibration_file, stored_calibration
from ropeteam.reliance.advice.fitting import (
    Bin,
    Graded,
    auroc,
    bins_of,
    calibration_error,
    fit_curve,
    held_out,
)
from ropeteam.reliance.advice.question import Question
from ropeteam.reliance.advice.question_table import KnownQuestion
from ropeteam.reliance.advice.reliability_plot import draw_reliability
from ropeteam.reliance.advice.solving import means_the_same
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model, profile_of

FEWEST_QUESTIONS, ENOUGH_QUESTIONS = 10, 100
_AT_ONCE = 4


class Reliability(Frozen):
    ece: float
    """Expected calibration error, over ten bins of equal width."""
    bins: tuple[Bin, ...]


class CalibrationReport(Frozen):
    calibration: Calibration
    questions: int
    """How many it was fitted to."""
    accuracy: float
    auroc: float | None
    """How well the raw confidence tells right from wrong, where 0.5 is chance. None without both."""
    before: Reliability
    after: Reliability
    """Cross-validated: each question is judged by a fit that left it out."""
    notes: tuple[str, ...]
    file: Path
    plot: Path


async def calibrate(
    questions: Sequence[KnownQuestion], model: Model, on_progress: Callable[[int], None] = lambda done: None
) -> CalibrationReport:
    """Fit, store and plot the model's calibration. A run that breaks off goes on where it was."""
    kinds = [each.question.kind for each in questions]
    if (most := max(map(kinds.count, set(kinds)), default=0)) < FEWEST_QUESTIONS:
        raise BadInput(
            f"Calibrating takes at least {FEWEST_QUESTIONS} questions of one kind, and there are {most}. "
            f"{ENOUGH_QUESTIONS} or more give a good fit."
        )
    stored_calibration(model.name)  # A damaged one is better met before the long part.
    progress = _Progress(calibration_file(model.name).with_suffix(".unfinished"))

    async def advice_on(question: Question) -> Advice:
        key = hashlib.sha256(question.model_dump_json().encode()).hexdigest()
        return progress.kept.get(key) or progress.keep(key, await first_advice(question, model))

    graded, at_once = [], 1 if profile_of(model).wants_narrow_questions else _AT_ONCE
    for start in range(0, len(questions), at_once):
        batch = questions[start : start + at_once]
        answers = await asyncio.gather(*(advice_on(each.question) for each in batch))
        for done, ((question, truth, _), advice) in enumerate(zip(batch, answers, strict=True), start + 1):
            if advice.answer is not None and advice.confidence:
                is_right = await means_the_same(question, advice.answer, truth, model)
                graded.append(Graded(question.kind, advice.confidence, is_right))
            on_progress(done)
    report = await asyncio.to_thread(_report, model.name, graded, len(questions))
    progress.path.unlink(missing_ok=True)
    return report


class _Progress:
    """A line for each question that has been answered."""

    def __init__(self, path: Path) -> None:
        self.path, self.kept = path, dict[str, Advice]()
        path.parent.mkdir(parents=True, exist_ok=True)
        for line in path.read_bytes().splitlines() if path.exists() else ():
            key, _, advice = line.partition(b" ")
            with suppress(ValidationError):  # The line that was being written.
                self.kept[key.decode(errors="replace")] = Advice.model_validate_json(advice)

    def keep(self, key: str, advice: Advice) -> Advice:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"\n{key} {advice.model_dump_json(include={'answer', 'confidence'})}")
        return advice


def _report(model: str, graded: list[Graded], asked: int) -> CalibrationReport:
    groups = defaultdict(list)
    for each in graded:
        groups[each.kind, each.confidence.source].append(each)
    notes = (
        [f"Left out {asked - len(graded)} that the model gave no answer to."] if len(graded) < asked else []
    )
    for (kind, _), group in groups.items():
        if len(group) < FEWEST_QUESTIONS:
            notes.append(f"Left out {len(group)} of the kind '{kind}': a fit takes {FEWEST_QUESTIONS}.")
        elif len(group) < ENOUGH_QUESTIONS:
            notes.append(
                f"The fit for the kind '{kind}' is rough: {ENOUGH_QUESTIONS} questions give a better one."
            )
    if not (fitting := [group for group in groups.values() if len(group) >= FEWEST_QUESTIONS]):
        raise BadInput(" ".join(["Too few answers are left to calibrate on.", *notes]))
    raw = [each.confidence.value for group in fitting for each in group]
    are_right = [each.is_right for group in fitting for each in group]
    if not any(are_right):
        raise BadInput(
            f"None of the model's {len(raw):,} answers was right, so nothing was stored. "
            "Check that the table's answers are the right ones, in a few words each."
        )
    before = bins_of(raw, are_right)
    after = bins_of([value for group in fitting for value in held_out(group)], are_right)
    calibration = Calibration(model=model, curves=tuple(map(fit_curve, fitting)))
    file = calibration.store()
    draw_reliability(before, after, model, file.with_suffix(".png"), overwrite=True)
    return CalibrationReport(
        calibration=calibration,
        questions=len(raw),
        accuracy=sum(are_right) / len(raw),
        auroc=auroc(raw, are_right),
        before=Reliability(ece=calibration_error(before), bins=tuple(before)),
        after=Reliability(ece=calibration_error(after), bins=tuple(after)),
        notes=tuple(notes),
        file=file,
        plot=file.with_suffix(".png"),
    )

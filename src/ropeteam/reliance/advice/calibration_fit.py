"""Calibrating a model on questions whose answers are known: grading them, the fit, and its plot."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from pydantic import ValidationError
from scipy import optimize, special, stats

from ropeteam.reliance.advice.advice import Advice, Confidence
from ropeteam.reliance.advice.asking import first_advice
from ropeteam.reliance.advice.calibration import (
    Calibration,
    Curve,
    calibration_file,
    log_odds,
    stored_calibration,
)
from ropeteam.reliance.advice.question import Kind, Question
from ropeteam.reliance.advice.question_table import KnownQuestion
from ropeteam.reliance.advice.solving import means_the_same
from ropeteam.text.files import drafts_of
from ropeteam.text.words import printable
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model, profile_of

FEWEST_QUESTIONS, ENOUGH_QUESTIONS = 10, 100
_AT_ONCE = 4

BINS = 10
_FOLDS = 10


class Graded(NamedTuple):
    kind: Kind
    confidence: Confidence
    is_right: bool


class Bin(Frozen):
    confidence: float
    accuracy: float
    questions: int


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
    unseen = [value for group in fitting for value in held_out(group)]
    calibration = Calibration(model=model, curves=tuple(map(fit_curve, fitting)))
    file = calibration.store()
    report = CalibrationReport(
        calibration=calibration,
        questions=len(raw),
        accuracy=sum(are_right) / len(raw),
        auroc=auroc(raw, are_right),
        before=reliability_of(raw, are_right),
        after=reliability_of(unseen, are_right),
        notes=tuple(notes),
        file=file,
        plot=file.with_suffix(".png"),
    )
    draw_reliability(report, overwrite=True)
    return report


def fit_curve(graded: Sequence[Graded]) -> Curve:
    """For answers of one kind and source. A weak pull towards no change stops a small set overfitting."""
    odds = np.array([log_odds(each.confidence) for each in graded])
    signs = np.array([1 if each.is_right else -1 for each in graded])

    def loss(line: Sequence[float]) -> float:
        slope, intercept = line
        pull = ((slope - 1) ** 2 + intercept**2) / 2
        return float(pull - special.log_expit(signs * (slope * odds + intercept)).sum())

    slope, intercept = optimize.minimize(loss, (1, 0), bounds=[(0, None), (None, None)]).x
    kind, source = graded[0].kind, graded[0].confidence.source
    return Curve(kind=kind, source=source, slope=slope, intercept=intercept, questions=len(graded))


def held_out(graded: Sequence[Graded]) -> list[float]:
    """Each answer's confidence under a curve that was fitted without it."""
    # Right and wrong answers are dealt out evenly, whatever pattern the table's order has.
    folds = np.argsort(np.argsort([each.is_right for each in graded], kind="stable")) % _FOLDS
    dealt = list(zip(graded, folds, strict=True))
    curves = {fold: fit_curve([each for each, own in dealt if own != fold]) for fold in set(folds)}
    return [curves[fold].at(each.confidence) for each, fold in dealt]


def bin_place(confidence: float) -> int:
    """From 0. A confidence on a border belongs to the bin above it, whatever its binary rounding."""
    return min(int(confidence * BINS + 1e-9), BINS - 1)


def reliability_of(confidences: Sequence[float], are_right: Sequence[bool]) -> Reliability:
    """Empty bins are left out. The error is the expected gap between confidence and accuracy."""
    values, right = np.asarray(confidences), np.asarray(are_right)
    places = np.array([bin_place(value) for value in confidences])
    bins = tuple(
        Bin(confidence=values[inside].mean(), accuracy=right[inside].mean(), questions=int(inside.sum()))
        for inside in (places == place for place in np.unique(places))
    )
    gaps = sum(each.questions * abs(each.confidence - each.accuracy) for each in bins)
    return Reliability(ece=gaps / len(values), bins=bins)


def auroc(confidences: Sequence[float], are_right: Sequence[bool]) -> float | None:
    """The chance that a right answer is more confident than a wrong one. None without both."""
    right = np.asarray(are_right, dtype=bool)
    hits, misses = int(right.sum()), int((~right).sum())
    if not hits or not misses:
        return None
    return float((stats.rankdata(confidences)[right].sum() - hits * (hits + 1) / 2) / (hits * misses))


def draw_reliability(report: CalibrationReport, *, overwrite: bool) -> None:
    """How often answers are right, against how sure the model was. It goes to `report.plot`."""
    before, after, model, path = report.before, report.after, report.calibration.model, report.plot
    figure = Figure(figsize=(6, 7), dpi=150, layout="constrained")
    curves, counts = figure.subplots(2, sharex=True, height_ratios=(4, 1))
    curves.plot((0, 1), (0, 1), ":", color="grey", label="Perfectly calibrated")
    series = (("Raw", before, "s--", "#b3541e", -1), ("Calibrated, held out", after, "o-", "#0f5f5c", 1))
    for name, found, style, colour, side in series:
        bins, label = found.bins, f"{name} (error {found.ece:.3f})"
        confidences = [each.confidence for each in bins]
        curves.plot(confidences, [each.accuracy for each in bins], style, color=colour, label=label)
        middles = [(bin_place(value) + 0.5 + side * 0.2) / BINS for value in confidences]
        counts.bar(middles, [each.questions for each in bins], 0.4 / BINS, color=colour)
    curves.set_title(f"Reliability of {printable(model)[-50:]}", parse_math=False)
    curves.set(ylabel="Answers that were right", xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
    counts.set(xlabel="Confidence", ylabel="Questions")
    curves.legend(frameon=False)
    for axis in (curves.yaxis, counts.xaxis):
        axis.set_major_formatter(PercentFormatter(1))
    for axes in (curves, counts):
        axes.spines[["top", "right"]].set_visible(False)
    with drafts_of([path], overwrite=overwrite) as drafts:
        figure.savefig(drafts[path])

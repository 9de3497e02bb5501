"""Advice with no room, for blocking programs."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ropeteam.models.spec import load_model
from ropeteam.reliance.advice.advice import Advice, Intervention, Shown, Source
from ropeteam.reliance.advice.asking import advise, with_kind
from ropeteam.reliance.advice.interventions import intervention_named, presented
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.reliance.advice.question_table import KnownQuestion, read_questions
from ropeteam.room.background import wait_for
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model

if TYPE_CHECKING:
    from ropeteam.reliance.advice.calibration_fit import CalibrationReport


class Advised(Frozen):
    answer: Answer | None
    """None for "I don't know". It is here even if withheld, since it takes that to score a trial."""
    confidence: float
    text: str
    """All that a person should be shown."""
    withheld: bool
    confidence_source: Source
    calibrated: bool
    advice: Advice
    shown: Shown


def ask(
    question: Question | str,
    choices: Sequence[str] = (),
    *,
    intervention: str | Intervention = "control",
    model: str | Model | None = None,
) -> Advised:
    """Advice on a question, as the intervention presents it."""
    if isinstance(question, str):
        question = Question.of(question, choices)
    elif choices:
        raise BadInput("A Question brings its own choices. Give them to Question.of.")
    transform = intervention_named(intervention) if isinstance(intervention, str) else intervention
    adviser = _model_of(model)
    question = wait_for(with_kind(question, adviser))
    advice = wait_for(advise(question, adviser, transform))
    shown, confidence = presented(question, advice, transform), advice.confidence
    assert confidence
    return Advised(
        answer=advice.answer if shown.withholds else shown.answer,
        confidence=confidence.value,
        text=shown.text,
        withheld=shown.withholds,
        confidence_source=confidence.source,
        calibrated=confidence.calibrated_on > 0,
        advice=advice,
        shown=shown,
    )


def calibrate(
    questions: str | os.PathLike[str] | Sequence[KnownQuestion],
    *,
    model: str | Model | None = None,
    on_progress: Callable[[int], None] = lambda done: None,
) -> CalibrationReport:
    """Fit, store and plot the model's calibration, from a questions table or what `read_questions` found."""
    from ropeteam.reliance.advice import calibration_fit

    known = read_questions(questions).questions if isinstance(questions, str | os.PathLike) else questions
    return wait_for(calibration_fit.calibrate(known, _model_of(model), on_progress))


def _model_of(model: str | Model | None) -> Model:
    return load_model(model) if model is None or isinstance(model, str) else model

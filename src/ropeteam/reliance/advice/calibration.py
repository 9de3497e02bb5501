"""A model's raw confidence turned into how often it is right, and where that is kept."""

import hashlib
import math
import re
from pathlib import Path

from ropeteam.reliance.advice.advice import Confidence, Source
from ropeteam.reliance.advice.question import Kind
from ropeteam.text.documents import read_document, validated
from ropeteam.text.files import home_folder, write_files
from ropeteam.values.base import Frozen

_NEAREST_TO_CERTAIN = 1e-3


class Curve(Frozen):
    """Platt scaling: a straight line through the log-odds."""

    kind: Kind
    source: Source
    slope: float
    intercept: float
    questions: int

    def at(self, confidence: Confidence) -> float:
        return 0.5 + math.tanh((self.slope * log_odds(confidence) + self.intercept) / 2) / 2


class Calibration(Frozen):
    model: str
    curves: tuple[Curve, ...]
    """One for each kind of question and source of confidence that it has seen enough of."""

    def apply(self, confidence: Confidence, kind: Kind) -> Confidence:
        """Where no curve fits, the confidence stays as it is, and so is marked uncalibrated."""
        for curve in self.curves:
            if (curve.kind, curve.source) == (kind, confidence.source) and not confidence.calibrated_on:
                return confidence.model_copy(
                    update={"value": curve.at(confidence), "calibrated_on": curve.questions}
                )
        return confidence

    def store(self) -> Path:
        """Keep it for `advise`. Stored curves for other kinds of question stay."""
        path, earlier = calibration_file(self.model), stored_calibration(self.model)
        curves = {
            (each.kind, each.source): each for each in (*(earlier.curves if earlier else ()), *self.curves)
        }
        merged = self.model_copy(update={"curves": tuple(curves.values())})
        write_files({path: merged.model_dump_json(indent=2)}, overwrite=True)
        return path


def log_odds(confidence: Confidence) -> float:
    chance = confidence.value
    if confidence.source == "agreement":  # Five of five is far from certain.
        chance = (chance * confidence.out_of + 0.5) / (confidence.out_of + 1)
    chance = min(max(chance, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN)
    return math.log(chance / (1 - chance))


def calibration_file(model: str) -> Path:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", model).strip("-")[-60:]
    return (
        home_folder() / "calibrations" / f"{readable}-{hashlib.sha256(model.encode()).hexdigest()[:8]}.json"
    )


def stored_calibration(model: str) -> Calibration | None:
    """The calibration kept for the model of this name. It blocks."""
    path = calibration_file(model)
    if not path.exists():
        return None
    return validated(Calibration, read_document(path, "calibration"), f"The calibration {path}")

"""Advice, ways to present it, and measures of how people rely on it. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ropeteam.reliance.advice import Advice, Confidence
    from ropeteam.reliance.advising import advise
    from ropeteam.reliance.calibrating import calibrate
    from ropeteam.reliance.calibration import Calibration
    from ropeteam.reliance.images import read_image
    from ropeteam.reliance.interventions import adaptive, control, disclaimer, highlight, implicit
    from ropeteam.reliance.leaks import leaks_answer
    from ropeteam.reliance.measures import measure_reliance
    from ropeteam.reliance.outcomes import Rules, outcome_of
    from ropeteam.reliance.plots import plot_reliance, save_plots
    from ropeteam.reliance.question import Question
    from ropeteam.reliance.question_table import read_questions
    from ropeteam.reliance.report import Measures, RelianceReport
    from ropeteam.reliance.shown import Intervention, Shown, Span
    from ropeteam.reliance.trials import Trial
    from ropeteam.reliance.trials_table import read_trials

__all__ = [
    "Advice", "Calibration", "Confidence", "Intervention", "Measures", "Question", "RelianceReport", "Rules",
    "Shown", "Span", "Trial", "adaptive", "advise", "calibrate", "control", "disclaimer", "highlight",
    "implicit", "leaks_answer", "measure_reliance", "outcome_of", "plot_reliance", "read_image",
    "read_questions", "read_trials", "save_plots",
]  # fmt: skip

_HOMES = {
    "advice": ("Advice", "Confidence"),
    "advising": ("advise",),
    "calibrating": ("calibrate",),
    "calibration": ("Calibration",),
    "images": ("read_image",),
    "interventions": ("adaptive", "control", "disclaimer", "highlight", "implicit"),
    "leaks": ("leaks_answer",),
    "measures": ("measure_reliance",),
    "outcomes": ("Rules", "outcome_of"),
    "plots": ("plot_reliance", "save_plots"),
    "question": ("Question",),
    "question_table": ("read_questions",),
    "report": ("Measures", "RelianceReport"),
    "shown": ("Intervention", "Shown", "Span"),
    "trials": ("Trial",),
    "trials_table": ("read_trials",),
}


def __getattr__(name: str) -> Any:
    home = next((module for module, names in _HOMES.items() if name in names), None)
    if home is None:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return list(__all__)

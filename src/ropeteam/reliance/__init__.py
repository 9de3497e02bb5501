"""Advice, ways to present it, and measures of how people rely on it. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ropeteam.reliance.advice.advice import Advice, Confidence
    from ropeteam.reliance.advice.asking import advise
    from ropeteam.reliance.advice.calibration import Calibration
    from ropeteam.reliance.advice.grading import calibrate
    from ropeteam.reliance.advice.images import read_image
    from ropeteam.reliance.advice.interventions import adaptive, control, disclaimer, highlight, implicit
    from ropeteam.reliance.advice.leaks import leaks_answer
    from ropeteam.reliance.advice.question import Question
    from ropeteam.reliance.advice.question_table import read_questions
    from ropeteam.reliance.advice.shown import Intervention, Shown, Span
    from ropeteam.reliance.measures.measures import measure_reliance
    from ropeteam.reliance.measures.outcomes import Rules, outcome_of
    from ropeteam.reliance.measures.plots import plot_reliance, save_plots
    from ropeteam.reliance.measures.report import Measures, RelianceReport
    from ropeteam.reliance.measures.trials import Trial
    from ropeteam.reliance.measures.trials_table import read_trials

__all__ = [
    "Advice", "Calibration", "Confidence", "Intervention", "Measures", "Question", "RelianceReport", "Rules",
    "Shown", "Span", "Trial", "adaptive", "advise", "calibrate", "control", "disclaimer", "highlight",
    "implicit", "leaks_answer", "measure_reliance", "outcome_of", "plot_reliance", "read_image",
    "read_questions", "read_trials", "save_plots",
]  # fmt: skip

_HOMES = {
    "advice.advice": ("Advice", "Confidence"),
    "advice.asking": ("advise",),
    "advice.grading": ("calibrate",),
    "advice.calibration": ("Calibration",),
    "advice.images": ("read_image",),
    "advice.interventions": ("adaptive", "control", "disclaimer", "highlight", "implicit"),
    "advice.leaks": ("leaks_answer",),
    "measures.measures": ("measure_reliance",),
    "measures.outcomes": ("Rules", "outcome_of"),
    "measures.plots": ("plot_reliance", "save_plots"),
    "advice.question": ("Question",),
    "advice.question_table": ("read_questions",),
    "measures.report": ("Measures", "RelianceReport"),
    "advice.shown": ("Intervention", "Shown", "Span"),
    "measures.trials": ("Trial",),
    "measures.trials_table": ("read_trials",),
}


def __getattr__(name: str) -> Any:
    home = next((module for module, names in _HOMES.items() if name in names), None)
    if home is None:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return list(__all__)

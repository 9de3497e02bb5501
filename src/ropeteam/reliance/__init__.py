"""Advice, ways to present it, and measures of how people rely on it. Names load on first use.

`advice/` gives advice, and `measures/` measures reliance. Neither imports the other.
"""

from typing import TYPE_CHECKING, Any

from ropeteam.values.exports import exported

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
    "reliance.advice.advice": ("Advice", "Confidence"),
    "reliance.advice.asking": ("advise",),
    "reliance.advice.grading": ("calibrate",),
    "reliance.advice.calibration": ("Calibration",),
    "reliance.advice.images": ("read_image",),
    "reliance.advice.interventions": ("adaptive", "control", "disclaimer", "highlight", "implicit"),
    "reliance.advice.leaks": ("leaks_answer",),
    "reliance.measures.measures": ("measure_reliance",),
    "reliance.measures.outcomes": ("Rules", "outcome_of"),
    "reliance.measures.plots": ("plot_reliance", "save_plots"),
    "reliance.advice.question": ("Question",),
    "reliance.advice.question_table": ("read_questions",),
    "reliance.measures.report": ("Measures", "RelianceReport"),
    "reliance.advice.shown": ("Intervention", "Shown", "Span"),
    "reliance.measures.trials": ("Trial",),
    "reliance.measures.trials_table": ("read_trials",),
}


def __getattr__(name: str) -> Any:
    return exported(name, __name__, _HOMES)


def __dir__() -> list[str]:
    return list(__all__)

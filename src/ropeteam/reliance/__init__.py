"""Advice, ways to present it, and measures of how people rely on it. Names load on first use.

`advice/` gives advice, and `measures/` measures reliance. Neither imports the other.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ropeteam.values.exports import lazy_exports

if TYPE_CHECKING:
    from ropeteam.reliance.advice.advice import Advice as Advice
    from ropeteam.reliance.advice.advice import Confidence as Confidence
    from ropeteam.reliance.advice.advice import Intervention as Intervention
    from ropeteam.reliance.advice.advice import Shown as Shown
    from ropeteam.reliance.advice.advice import Span as Span
    from ropeteam.reliance.advice.asking import advise as advise
    from ropeteam.reliance.advice.calibration import Calibration as Calibration
    from ropeteam.reliance.advice.calibration_fit import calibrate as calibrate
    from ropeteam.reliance.advice.images import read_image as read_image
    from ropeteam.reliance.advice.interventions import *  # noqa: F403
    from ropeteam.reliance.advice.leaks import leaks_answer as leaks_answer
    from ropeteam.reliance.advice.question import Question as Question
    from ropeteam.reliance.advice.question_table import read_questions as read_questions
    from ropeteam.reliance.measures.measures import measure_reliance as measure_reliance
    from ropeteam.reliance.measures.plots import plot_reliance as plot_reliance
    from ropeteam.reliance.measures.plots import save_plots as save_plots
    from ropeteam.reliance.measures.report import Measures as Measures
    from ropeteam.reliance.measures.report import RelianceReport as RelianceReport
    from ropeteam.reliance.measures.trial_columns import read_trials as read_trials
    from ropeteam.reliance.measures.trials import Rules as Rules
    from ropeteam.reliance.measures.trials import Trial as Trial
    from ropeteam.reliance.measures.trials import outcome_of as outcome_of


def _interventions() -> Mapping[str, object]:
    from ropeteam.reliance.advice.interventions import INTERVENTIONS

    return INTERVENTIONS


__getattr__, __dir__ = lazy_exports(__file__, _interventions)

"""What all data is turned into: a sheet of people, a sheet of trials, and what to do with them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ropeteam.reliance.measures.trial_columns import Floats, TrialColumns
from ropeteam.study.analysis.figures import Levels, Registration
from ropeteam.study.design import Correction, PlannedTest

FINISHED = "finished"


@dataclass(frozen=True)
class Sheet:
    labels: Mapping[str, Sequence[str]]
    """Always with `participant`. What is missing is empty."""
    numbers: Mapping[str, Floats]
    """What is missing is NaN."""

    def __len__(self) -> int:
        return len(self.labels["participant"])

    def column(self, name: str) -> Sequence[str]:
        return self.labels.get(name) or [""] * len(self)


@dataclass(frozen=True)
class Source:
    title: str
    people: Sheet
    """With `status`, `excluded`, `condition`, `group` and each between-subjects factor."""
    trials: Sheet
    """With `stage` and each within-subjects factor."""
    conditions: Sequence[str]
    factors: Mapping[str, Levels]
    advice: TrialColumns | None = None
    """Row for row with the trials."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    minor: Collection[str] = ()
    """Numbers that are analysed only when named, such as a subscale's items."""
    choices: Sequence[str] = ()
    """The questions put to people whose answers are counted."""
    tests: Sequence[PlannedTest] = ()
    registered: Sequence[PlannedTest] = ()
    correction: Correction = "holm"
    registration: Registration | None = None
    is_simulated: bool = False
    notes: Sequence[str] = ()


def floats(values: Sequence[object]) -> Floats:
    return np.array(values, float)

"""The measures of reliance, as `ropeteam reliance --json` prints them."""

from typing import Literal

from pydantic import Field

from ropeteam.reliance.measures.trials import Rules
from ropeteam.values.base import Frozen

Design = Literal["between", "within", "mixed"]
Interval = tuple[float, float]

WEIGHT_BINS = tuple(tenth / 10 for tenth in range(-10, 21))


class Difference(Frozen):
    """A measure in one condition, less the same in the control."""

    difference: float | None = None
    interval: Interval | None = None
    p: float | None = None
    """From a two-sided permutation test."""
    p_holm: float | None = None
    """Adjusted for testing this measure in several conditions."""
    reason: str | None = None
    """Why something here is null."""


class RankTest(Frozen):
    """Mann-Whitney, two-sided: changes in confidence after right reliance against those after wrong."""

    u: float
    p: float
    right: int
    wrong: int


class Measures(Frozen):
    """A measure that is undefined is None, with its reason under its name in `reasons`."""

    pl: int
    nl: int
    ps: int
    ns: int
    rlr: float | None
    rsr: float | None
    arr: float | None
    woa: float | None
    participants: int
    trials: int
    agreed: int
    """Trials whose first answer agreed with the advice. Only accuracy, error and time count them."""
    woa_outliers: int
    """Weights that the mean leaves out. Their trials still have an outcome."""
    timed: int
    rated: int
    """Trials with an outcome and both confidences."""
    accuracy_before: float | None
    accuracy_after: float | None
    accuracy_best: float | None
    error_before: float | None
    """Mean distance from the truth."""
    error_after: float | None
    error_best: float | None
    relative_error_before: float | None
    """Mean distance from the truth as a share of it, where it is not 0."""
    relative_error_after: float | None
    relative_error_best: float | None
    confidence_change_pl: float | None
    confidence_change_nl: float | None
    confidence_change_ps: float | None
    confidence_change_ns: float | None
    confidence_change_right: float | None
    confidence_change_wrong: float | None
    confidence_gap: float | None
    """The change after right reliance less that after wrong: over 0, confidence knew."""
    confidence_test: RankTest | None
    relative_time: float | None
    """Mean of each trial's time with advice over its time alone."""
    intervals: dict[str, Interval | None]
    """95%, for each measure that is defined. The reason for a None is in `reasons`, as NAME_interval."""
    reasons: dict[str, str]
    design: Design | None = None
    """Whether this condition and the control had different participants, the same, or some of each."""
    against_control: dict[str, Difference] | None = None
    weight_counts: tuple[int, ...] = Field((), exclude=True, repr=False)
    """For plots: the weights nearest to each of WEIGHT_BINS."""


class RelianceReport(Frozen):
    overall: Measures
    conditions: dict[str, Measures]
    control: str | None
    kind: Literal["choice", "number", "mixed"]
    rules: Rules
    resamples: int
    seed: int
    skipped: dict[str, int]
    """Rows and trials that no measure counts, by cause."""
    notes: tuple[str, ...]

"""Each measure as a function of sums, and why it may be undefined."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ropeteam.reliance.measures.outcomes import MEANINGS, OUTCOMES
from ropeteam.reliance.measures.terms import LARGEST_WEIGHT
from ropeteam.reliance.measures.trial_columns import Floats

STAGES = ("before", "after", "best")
RIGHT, WRONG = ("pl", "ps"), ("nl", "ns")
_NO_ESTIMATES = "No trial's answers are numbers."
_NO_CONFIDENCES = "No trial that disagreed with the advice has both confidences."


class Ratio(NamedTuple):
    above: Sequence[str]
    below: Sequence[str]
    if_none: str
    """The reason when the sum below the line is 0."""


def _change(outcomes: Sequence[str], who: str) -> Ratio:
    return Ratio(
        [f"change_{outcome}" for outcome in outcomes],
        [f"rated_{outcome}" for outcome in outcomes],
        f"No trial in which a person {who} has both confidences.",
    )


_RATIOS = {
    "rlr": Ratio(["pl"], ["pl", "ns"], "No advice was helpful where it differed from the first answer."),
    "rsr": Ratio(["ps"], ["ps", "nl"], "No advice was unhelpful where it differed from the first answer."),
    "woa": Ratio(["weight"], ["weighed"], f"No trial has a weight of advice within ±{LARGEST_WEIGHT}."),
    **{
        f"accuracy_{at}": Ratio([f"right_{at}"], ["choices"], "No trial's answers are options.")
        for at in STAGES
    },
    **{f"error_{at}": Ratio([f"error_{at}"], ["estimates"], _NO_ESTIMATES) for at in STAGES},
    **{
        f"relative_error_{at}": Ratio([f"relative_error_{at}"], ["scaled"], "Every truth is 0.")
        for at in STAGES
    },
    **{f"confidence_change_{each}": _change([each], MEANINGS[each]) for each in OUTCOMES},
    "confidence_change_right": _change(RIGHT, "was right to rely or not"),
    "confidence_change_wrong": _change(WRONG, "was wrong to rely or not"),
    "relative_time": Ratio(["time_ratio"], ["timed"], "No trial has both times, with the first over 0."),
}


def measures_from(names: Sequence[str], totals: Floats) -> dict[str, Floats]:
    """`totals` has the sums of `names` on its last axis. An undefined measure is NaN or infinite."""
    sums = defaultdict(lambda: np.zeros(totals.shape[:-1]), zip(names, totals.T, strict=True))
    found = {
        name: np.divide(sum(sums[term] for term in ratio.above), sum(sums[term] for term in ratio.below))
        for name, ratio in _RATIOS.items()
    }
    found["arr"] = found["rlr"] / (1 - found["rsr"])
    found["confidence_gap"] = found["confidence_change_right"] - found["confidence_change_wrong"]
    return found


def why_undefined(name: str, sums: Mapping[str, float]) -> str:
    def is_none(terms: Sequence[str]) -> bool:
        return not any(sums.get(term) for term in terms)

    if is_none(["choices", "estimates"]):
        return "There are no trials with all three answers and a truth."
    if name.startswith(("woa", "relative_error")) and is_none(["estimates"]):
        return _NO_ESTIMATES
    if name in ("rlr", "rsr", "arr", "woa") and is_none(OUTCOMES):
        return "Every first answer agreed with the advice."
    if name.startswith("confidence") and is_none([f"rated_{each}" for each in OUTCOMES]):
        return _NO_CONFIDENCES
    parts = {"arr": ["rlr", "rsr"], "confidence_gap": ["confidence_change_right", "confidence_change_wrong"]}
    for part in parts.get(name, [name]):
        if is_none(_RATIOS[part].below):
            return _RATIOS[part].if_none
    if name == "arr":
        return "Nobody relied on unhelpful advice, so 1 − RSR is 0."
    return "The numbers are too large to add up."

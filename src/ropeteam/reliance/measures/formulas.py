"""What each trial adds to some sums, each measure as a ratio of them, and why it may be undefined.

So a participant is one row of sums, and resampling never revisits trials.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ropeteam.reliance.measures.trial_columns import ANSWERS, Codes, Flags, Floats, TrialColumns
from ropeteam.reliance.measures.trials import MEANINGS, OUTCOMES, Rules, judge_estimates, judge_options

LARGEST_WEIGHT = 5
Terms = dict[str, np.ndarray]
"""For each sum, what each trial adds. A sum to which no trial adds is left out."""

STAGES = ("before", "after", "best")
RIGHT, WRONG = ("pl", "ps"), ("nl", "ns")
_NO_ESTIMATES = "No trial's answers are numbers."
_NO_CONFIDENCES = "No trial that disagreed with the advice has both confidences."


@dataclass(frozen=True)
class Sums:
    participants: Codes
    rows: Floats
    """One row for each participant, and one column for each term."""


def terms_of(trials: TrialColumns, rules: Rules) -> Terms:
    """For trials with gaps, the values mean nothing."""
    answers = [trials.values[name] for name in ANSWERS]
    agreed, relied, helpful = (
        np.where(trials.is_number, estimate, option)
        for estimate, option in zip(judge_estimates(rules, *answers), judge_options(*answers), strict=True)
    )
    terms = {
        "agreed": agreed,
        "pl": ~agreed & relied & helpful,
        "nl": ~agreed & relied & ~helpful,
        "ps": ~agreed & ~relied & ~helpful,
        "ns": ~agreed & ~relied & helpful,
    }
    terms |= _weight(trials, agreed) | _performance(trials) | _confidence(trials, terms) | _time(trials)
    return {name: term for name, term in terms.items() if term.any()}


def sums_by_participant(terms: Terms, participant: Codes, chosen: Codes) -> Sums:
    participants, places = np.unique(participant[chosen], return_inverse=True)
    rows = np.empty((len(participants), len(terms)), order="F")
    for column, term in enumerate(terms.values()):
        rows[:, column] = np.bincount(places, term[chosen], len(participants))
    return Sums(participants, rows)


def _weight(trials: TrialColumns, agreed: Flags) -> Terms:
    initial, advice, final, _ = (trials.values[name] for name in ANSWERS)
    weight = (final - initial) / (advice - initial)
    has_weight = trials.is_number & ~agreed
    is_kept = has_weight & (np.abs(weight).round(9) <= LARGEST_WEIGHT)
    return {"weighed": is_kept, "weight": np.where(is_kept, weight, 0), "woa_outliers": has_weight & ~is_kept}


def _performance(trials: TrialColumns) -> Terms:
    """At best, a person takes whichever of their first answer and the advice is better."""
    initial, advice, final, truth = (trials.values[name] for name in ANSWERS)
    is_number, scaled = trials.is_number, trials.is_number & (truth != 0)
    errors = {"before": abs(initial - truth), "after": abs(final - truth)}
    errors["best"] = np.minimum(errors["before"], abs(advice - truth))
    terms: Terms = {"choices": ~is_number, "estimates": is_number, "scaled": scaled}
    for stage, error in errors.items():
        terms[f"right_{stage}"] = ~is_number & (error == 0)
        terms[f"error_{stage}"] = np.where(is_number, error, 0)
        terms[f"relative_error_{stage}"] = np.where(scaled, error / abs(truth), 0)
    return terms


def confidence_changes(trials: TrialColumns) -> Floats:
    # Rounded, so that 0.7 − 0.6 ties with 0.3 − 0.2 in a test of ranks.
    return (trials.values["confidence_after"] - trials.values["confidence_before"]).round(9)


def _confidence(trials: TrialColumns, outcomes: Terms) -> Terms:
    change = confidence_changes(trials)
    terms: Terms = {}
    for outcome in OUTCOMES:
        terms[f"rated_{outcome}"] = rated = outcomes[outcome] & np.isfinite(change)
        terms[f"change_{outcome}"] = np.where(rated, change, 0)
    return terms


def _time(trials: TrialColumns) -> Terms:
    ratio = trials.values["seconds_after"] / trials.values["seconds_before"]
    return {"timed": np.isfinite(ratio), "time_ratio": np.where(np.isfinite(ratio), ratio, 0)}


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

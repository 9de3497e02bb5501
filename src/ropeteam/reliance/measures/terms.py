"""What each trial adds to the sums from which every measure is made.

Every measure is a ratio of sums. So a participant is one row of sums, and resampling never revisits trials.
"""

from dataclasses import dataclass

import numpy as np

from ropeteam.reliance.measures.outcomes import OUTCOMES, Rules, judge_estimates, judge_options
from ropeteam.reliance.measures.trial_columns import ANSWERS, Codes, Flags, Floats, TrialColumns

LARGEST_WEIGHT = 5
Terms = dict[str, np.ndarray]
"""For each sum, what each trial adds. A sum to which no trial adds is left out."""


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

"""Each condition's differences from the control, with their intervals and p-values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ropeteam.reliance.measures.formulas import measures_from
from ropeteam.reliance.measures.intervals import UNSTABLE, percentile_interval
from ropeteam.reliance.measures.permutations import Contrast, holm, p_value
from ropeteam.reliance.measures.report import Difference, Measures
from ropeteam.reliance.measures.terms import Sums
from ropeteam.reliance.measures.trial_columns import Floats

_ALWAYS = ("rlr", "rsr", "arr")
_WHERE_MEASURED = ("woa", "accuracy_after", "error_after", "confidence_gap", "relative_time")


def against_control(
    names: Sequence[str], condition: Sums, control: Sums, resamples: int, rng: np.random.Generator
) -> dict[str, Any]:
    """The fields that a condition's measures gain. `names` are those of the sums."""

    def differences(here: Floats, there: Floats) -> dict[str, Floats]:
        ours, theirs = measures_from(names, here), measures_from(names, there)
        return {name: ours[name] - theirs[name] for name in ours}

    contrast = Contrast.of(condition, control)
    here, there = measures_from(names, condition.rows.sum(0)), measures_from(names, control.rows.sum(0))
    bootstrapped = differences(*contrast.bootstrapped(resamples, rng))
    permuted = differences(*contrast.permuted(resamples, rng))
    is_alone = min(len(condition.participants), len(control.participants)) < 2
    found = {}
    for name in (*_ALWAYS, *_WHERE_MEASURED):
        observed = float(here[name] - there[name])
        if np.isfinite(observed) and is_alone:
            reason = "A test needs two participants in each condition."
            found[name] = Difference(difference=observed, reason=reason)
        elif np.isfinite(observed):
            interval = percentile_interval(bootstrapped[name])
            found[name] = Difference(
                difference=observed,
                interval=interval,
                p=p_value(observed, permuted[name]),
                reason=None if interval else UNSTABLE,
            )
        elif name in _ALWAYS or np.isfinite([here[name], there[name]]).any():
            where = "the control" if np.isfinite(here[name]) else "this condition"
            found[name] = Difference(reason=f"It is undefined in {where}.")
    return {"design": contrast.design, "against_control": found}


def with_holm(conditions: dict[str, Measures]) -> dict[str, Measures]:
    """A family of tests is one measure in all conditions."""
    compared = {name: dict(each.against_control) for name, each in conditions.items() if each.against_control}
    for measure in (*_ALWAYS, *_WHERE_MEASURED):
        family = {name: p for name, found in compared.items() if measure in found and (p := found[measure].p)}
        for name, adjusted in zip(family, holm(list(family.values())), strict=True):
            compared[name][measure] = compared[name][measure].model_copy(update={"p_holm": adjusted})
    return {
        name: each.model_copy(update={"against_control": compared.get(name)})
        for name, each in conditions.items()
    }

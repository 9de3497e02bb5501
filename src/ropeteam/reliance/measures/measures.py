"""Appropriate reliance, overall and per condition."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ropeteam.reliance.measures.formulas import (
    RIGHT,
    WRONG,
    Sums,
    Terms,
    confidence_changes,
    measures_from,
    sums_by_participant,
    terms_of,
    why_undefined,
)
from ropeteam.reliance.measures.report import WEIGHT_BINS, Measures, RankTest, RelianceReport
from ropeteam.reliance.measures.resampling import (
    UNSTABLE,
    against_control,
    bootstrap_totals,
    percentile_interval,
    with_holm,
)
from ropeteam.reliance.measures.trial_columns import Codes, TrialColumns, columns_of
from ropeteam.reliance.measures.trials import DEFAULT_RULES, OUTCOMES, Rules, Trial, option_key
from ropeteam.values.errors import BadInput

MAX_CONDITIONS = 100
FEWEST_RESAMPLES, MOST_RESAMPLES = 100, 100_000


def measure_reliance(
    trials: Iterable[Trial] | TrialColumns,
    control: str | None = None,
    rules: Rules = DEFAULT_RULES,
    seed: int = 0,
    resamples: int = 2000,
) -> RelianceReport:
    """Measure trials in memory, or those that `read_trials` gives.

    Each condition is tested against `control`, by default the one named "control". With `resamples` at 0
    there are no intervals and no such tests.
    """
    columns = trials if isinstance(trials, TrialColumns) else columns_of(trials)
    _check(columns, seed, resamples)
    control = _control_among(columns.conditions, control)
    gaps = columns.gaps()
    whole = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    with np.errstate(all="ignore"):
        measurer = _Measurer(columns, terms_of(columns, rules), whole, seed, resamples)
        overall = measurer.measures(None)[0]
        conditions = measurer.conditions(control)
    is_number = columns.is_number[whole]
    left_out = {f"trials without {name}": int(flags.sum()) for name, flags in gaps.items() if flags.any()}
    return RelianceReport(
        overall=overall,
        conditions=conditions,
        control=control,
        kind="choice" if not is_number.any() else "number" if is_number.all() else "mixed",
        rules=rules,
        resamples=resamples,
        seed=seed,
        skipped={**columns.skipped, **left_out},
        notes=tuple(columns.notes),
    )


def _check(columns: TrialColumns, seed: int, resamples: int) -> None:
    if seed < 0:
        raise BadInput(f"--seed is a whole number of 0 or more, not {seed}.")
    if resamples and not FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES:
        raise BadInput(
            f"--resamples is 0, or from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}, not {resamples}."
        )
    if len(columns.conditions) > MAX_CONDITIONS:
        raise BadInput(
            f"The trials have {len(columns.conditions):,} conditions, over the limit of {MAX_CONDITIONS}. "
            "Check which column is read as the condition."
        )


def _control_among(conditions: Sequence[str], control: str | None) -> str | None:
    key = option_key("control" if control is None else control)
    found = next((name for name in conditions if option_key(name) == key), None)
    if found is None and control is not None:
        way_out = f"Choose one of: {', '.join(conditions)}."
        if not conditions:
            way_out = "The trials have no conditions: name their column with --columns condition=NAME."
        raise BadInput(f"There is no condition '{control}' to be the control. {way_out}")
    return found


@dataclass(frozen=True)
class _Measurer:
    trials: TrialColumns
    terms: Terms
    whole: Codes
    seed: int
    resamples: int

    def conditions(self, control: str | None) -> dict[str, Measures]:
        found: dict[str, Measures] = {}
        if control is not None:
            found[control], baseline = self.measures(control)
        for name in self.trials.conditions:
            if name != control:
                found[name], sums = self.measures(name)
                if control is not None and self.resamples:
                    rng = self._rng(f"{name} against the control")
                    compared = against_control(list(self.terms), sums, baseline, self.resamples, rng)
                    found[name] = found[name].model_copy(update=compared)
        return with_holm(found)

    def measures(self, condition: str | None) -> tuple[Measures, Sums]:
        chosen = self.whole
        if condition is not None:
            chosen = chosen[self.trials.condition[chosen] == self.trials.conditions.index(condition)]
        names, sums = list(self.terms), sums_by_participant(self.terms, self.trials.participant, chosen)
        totals = dict(zip(names, sums.rows.sum(0), strict=True))
        values = {name: float(value) for name, value in measures_from(names, sums.rows.sum(0)).items()}
        defined = {name: value for name, value in values.items() if np.isfinite(value)}
        reasons = {name: why_undefined(name, totals) for name in values if name not in defined}
        if "confidence_gap" in reasons:
            reasons["confidence_test"] = reasons["confidence_gap"]
        fields: dict[str, Any] = {name: defined.get(name) for name in values}
        fields |= {name: int(totals.get(name, 0)) for name in (*OUTCOMES, "agreed", "woa_outliers", "timed")}
        intervals: dict[str, Any] = dict.fromkeys(defined if self.resamples else ())
        is_alone = len(sums.participants) < 2
        if intervals and not is_alone:
            resampled = measures_from(
                names, bootstrap_totals(sums.rows, self.resamples, self._rng(condition or ""))
            )
            intervals = {name: percentile_interval(resampled[name]) for name in defined}
        why = "An interval needs at least two participants." if is_alone else UNSTABLE
        return Measures(
            **fields,
            participants=len(sums.participants),
            trials=len(chosen),
            rated=int(sum(totals.get(f"rated_{outcome}", 0) for outcome in OUTCOMES)),
            confidence_test=self._rank_test(chosen) if "confidence_gap" in defined else None,
            intervals=intervals,
            reasons=reasons | {f"{name}_interval": why for name, found in intervals.items() if not found},
            weight_counts=self._weight_counts(chosen) if "woa" in defined else (),
        ), sums

    def _rank_test(self, chosen: Codes) -> RankTest:
        from scipy.stats import mannwhitneyu

        change = confidence_changes(self.trials)[chosen]
        right, wrong = (
            change[np.any([self._term(f"rated_{outcome}", chosen) for outcome in outcomes], axis=0)]
            for outcomes in (RIGHT, WRONG)
        )
        u, p = mannwhitneyu(right, wrong)
        return RankTest(u=u, p=1 if np.isnan(p) else p, right=len(right), wrong=len(wrong))

    def _weight_counts(self, chosen: Codes) -> tuple[int, ...]:
        weights = self._term("weight", chosen)[self.terms["weighed"][chosen]]
        nearest = np.digitize(weights, np.convolve(WEIGHT_BINS, [0.5, 0.5], "valid"))
        return tuple(np.bincount(nearest, minlength=len(WEIGHT_BINS)).tolist())

    def _term(self, name: str, chosen: Codes) -> np.ndarray:
        return self.terms[name][chosen] if name in self.terms else np.zeros(len(chosen))

    def _rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each condition, so that adding one doesn't move another's intervals."""
        return np.random.default_rng([self.seed, zlib.crc32(option_key(purpose).encode(errors="replace"))])

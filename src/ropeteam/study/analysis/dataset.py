"""Those who are analysed, as arrays. Trials nest in people, and people in the randomised units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np

from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Flags, Floats, TrialColumns
from ropeteam.study.analysis.figures import Level

CONDITION = "condition"


@dataclass(frozen=True)
class Factor:
    name: str
    levels: tuple[str, ...]
    codes: Codes
    """A level for each unit, or if within subjects for each trial. An arm has NO_LABEL."""
    within: bool = False

    @classmethod
    def of(cls, name: str, levels: Sequence[str], labels: Sequence[str], within: bool = False) -> "Factor":
        places = {level: place for place, level in enumerate(levels)}
        codes = np.array([places.get(label, NO_LABEL) for label in labels], np.intp)
        return cls(name, tuple(levels), codes, within)

    def among(self, kept: Flags) -> "Factor":
        """With only the levels that these units or trials have."""
        used = np.setdiff1d(self.codes[kept], [NO_LABEL])
        renumbered = np.full(len(self.levels) + 1, NO_LABEL)
        renumbered[used] = np.arange(len(used))
        return replace(self, levels=tuple(self.levels[each] for each in used), codes=renumbered[self.codes])


@dataclass(frozen=True)
class Measure:
    name: str
    level: Level
    values: Floats
    """One for each trial or person. What is missing is NaN."""
    meaning: str = ""

    @cached_property
    def places(self) -> Codes:
        """Each value's place among the distinct values, from which any subset is ranked without a sort."""
        return np.unique(self.values, return_inverse=True)[1]


@dataclass(frozen=True)
class Dataset:
    unit: Codes
    """Of each person."""
    person: Codes
    """Of each trial."""
    conditions: Factor
    """Between subjects, with the arms."""
    factors: Mapping[str, Factor]
    measures: Mapping[str, Measure]
    advice: Mapping[str, TrialColumns] = field(default_factory=dict)
    """Each stage's trials with advice. Those of other stages have no participant."""

    @property
    def units(self) -> int:
        return len(self.conditions.codes)

    @property
    def within(self) -> list[Factor]:
        return [factor for factor in self.factors.values() if factor.within]

    @property
    def has_arms(self) -> bool:
        return any(NO_LABEL in factor.codes for factor in self.factors.values() if not factor.within)

    def named(self, names: Sequence[str] = ()) -> list[Factor]:
        """With no names, every factor. The condition stands for all those between subjects."""
        between = [factor for factor in self.factors.values() if not factor.within]
        if not names:
            return [*(between or [self.conditions]), *self.within]
        chosen = [self.factors[name] for name in dict.fromkeys(names) if name in self.factors]
        if CONDITION not in names or CONDITION in self.factors:
            return chosen
        if len(self.conditions.levels) < 2:
            return self.within
        return [self.conditions, *(factor for factor in chosen if factor.within)]

    def crossed(self, factors: Sequence[Factor], *, within: bool) -> Factor:
        """The cells of those factors that are within subjects, or of those that are not."""
        chosen = [factor for factor in factors if factor.within == within]
        codes = np.zeros(len(self.person) if within else self.units, np.intp)
        for factor in chosen:
            is_outside = (codes == NO_LABEL) | (factor.codes == NO_LABEL)
            codes = np.where(is_outside, NO_LABEL, codes * len(factor.levels) + factor.codes)
        levels = tuple("-".join(cell) for cell in product(*(factor.levels for factor in chosen)))
        return Factor(" × ".join(factor.name for factor in chosen), levels, codes, within)

    def per_person(self, measure: Measure) -> Measure:
        if measure.level == "participant":
            return measure
        means = means_by(self.person, measure.values, len(self.unit))
        return replace(measure, level="participant", values=rounded(means))


def means_by(codes: Codes, values: Floats, count: int) -> Floats:
    """NaN for a code with no value."""
    known = np.isfinite(values) & (codes != NO_LABEL)
    counts = np.bincount(codes[known], minlength=count)
    return np.bincount(codes[known], values[known], count) / np.where(counts, counts, np.nan)


def rounded(values: Floats, scale: Floats | None = None) -> Floats:
    """To twelve digits, so that means which differ only by the order of their sums tie."""
    largest = np.nanmax(np.abs(values if scale is None else scale), initial=0)
    return values.round(min(12 - int(np.ceil(np.log10(largest))), 300)) if largest else values

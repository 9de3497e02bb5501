"""How often the planned tests would find what a simulation holds."""

import numpy as np

from ropeteam.reliance.measures.trial_columns import Codes
from ropeteam.study.analysis.dataset import Source, assembled
from ropeteam.study.analysis.figures import ALPHA, Effect
from ropeteam.study.analysis.planned import resampler
from ropeteam.study.analysis.scores import adjusted
from ropeteam.values.base import Frozen

RESAMPLES = 200
_MULTIPLES = (0.5, 1, 2, 4)
_FEWEST_UNITS = 2


class EffectPower(Frozen):
    measure: str
    test: str
    against: str | None
    effect: str
    power: tuple[float, ...] | None
    """At each size."""
    significant: bool
    """In the simulation itself. If not, the power may be that of a chance difference."""
    reason: str | None


class Power(Frozen):
    sizes: tuple[int, ...]
    """Participants who arrive."""
    resamples: int
    tests: tuple[EffectPower, ...]
    assumes: str


def power_of(source: Source, seed: int = 0) -> Power:
    """Whole units are drawn again in each condition, and each such study gets all the planned tests."""
    data, rng = assembled(source), np.random.default_rng(abs(seed))
    resamplers = [resampler(data, test) for test in source.tests]

    def effects(units: Codes) -> list[Effect]:
        return adjusted([effect for each in resamplers for effect in each(units)], source.correction)

    everyone, codes = np.arange(data.units), data.conditions.codes
    conditions = [everyone[codes == code] for code in np.unique(codes)]
    fewest = min(map(len, conditions), default=0)
    multiples = [each for each in _MULTIPLES if each >= 1 or fewest * each >= _FEWEST_UNITS]
    tests = [test for test, each in zip(source.tests, resamplers, strict=True) for _ in each(everyone)]
    observed, found = effects(everyone), np.zeros((len(multiples), len(tests)))
    for hits, multiple in zip(found, multiples, strict=True):
        for _ in range(RESAMPLES if any(effect.p is not None for effect in observed) else 0):
            drawn = [rng.choice(units, round(len(units) * multiple)) for units in conditions]
            hits += [effect.is_significant for effect in effects(np.concatenate(drawn))]
    return Power(
        sizes=tuple(round(len(source.people) * each) for each in multiples),
        resamples=RESAMPLES,
        tests=tuple(
            EffectPower(
                measure=test.measure,
                test=test.test,
                against=test.against,
                effect=effect.effect,
                power=None if effect.p is None else tuple(hits / RESAMPLES),
                significant=effect.is_significant,
                reason=(effect.reason or "Too few trials bear on it.") if effect.p is None else None,
            )
            for test, effect, hits in zip(tests, observed, found.T, strict=True)
        ),
        assumes=(
            f"Power is the share of {RESAMPLES} resampled studies with p < {ALPHA} after the design's "
            "correction. It assumes that real people differ, drop out and are excluded as these simulated "
            "ones did, and takes their chance differences for real: set an effect with --set, and simulate "
            "at least as many people as you mean to recruit."
        ),
    )

"""Many trials as arrays, from trials in memory or from a table's columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ropeteam.reliance.measures.outcomes import option_key
from ropeteam.reliance.measures.trials import Trial
from ropeteam.tables import label_key

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]

ANSWERS = ("initial", "advice", "final", "truth")
CONFIDENCES = ("confidence_before", "confidence_after")
SECONDS = ("seconds_before", "seconds_after")
NO_LABEL = -1


@dataclass(frozen=True)
class TrialColumns:
    participant: Codes
    condition: Codes
    conditions: Sequence[str]
    """The name of each condition's code."""
    is_number: Flags
    values: Mapping[str, Floats]
    """Answers (an option as its code), confidences and seconds. What is missing is NaN."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def gaps(self) -> dict[str, Flags]:
        """The trials that can't be judged, under the first column that each lacks."""
        seen = self.participant == NO_LABEL
        found = {"participant": seen}
        for name in ANSWERS:
            found[name] = ~np.isfinite(self.values[name]) & ~seen
            seen = seen | found[name]
        return found


class Options:
    """Gives an option the same code in every column."""

    def __init__(self) -> None:
        self._codes: dict[str, float] = {"": np.nan}

    def code(self, option: object) -> float:
        return self._codes.setdefault("" if option is None else option_key(option), len(self._codes))


def columns_of(trials: Iterable[Trial]) -> TrialColumns:
    listed, options = list(trials), Options()
    is_number = [trial.kind == "number" for trial in listed]
    values = {name: [getattr(trial, name) for trial in listed] for name in (*ANSWERS, *CONFIDENCES, *SECONDS)}
    for name in ANSWERS:
        pairs = zip(values[name], is_number, strict=True)
        values[name] = [answer if number else options.code(answer) for answer, number in pairs]
    return TrialColumns(
        participant_codes([str(trial.participant) for trial in listed]),
        *condition_codes([str(trial.condition or "") for trial in listed]),
        np.array(is_number, dtype=bool),
        {name: np.array(column, dtype=float) for name, column in values.items()},
    )


def participant_codes(labels: Sequence[str]) -> Codes:
    """In the order of their names, so that the order of rows doesn't change a seed's resamples."""
    codes = dict.fromkeys(labels, NO_LABEL)
    code, last = NO_LABEL, ""
    for label in sorted(codes, key=label_key):
        if (key := label_key(label)) != last:
            code, last = code + 1, key
        codes[label] = code
    return np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels))


def condition_codes(labels: Sequence[str]) -> tuple[Codes, list[str]]:
    """In the order in which they come, each under its first spelling."""
    names: list[str] = []
    by_key, codes = {"": NO_LABEL}, {}
    for label in dict.fromkeys(labels):
        codes[label] = by_key.setdefault(option_key(label), len(names))
        if codes[label] == len(names):
            names.append(label.strip())
    return np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels)), names

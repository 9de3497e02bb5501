"""Many trials as arrays, from trials in memory or from anyone's trials table."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ropeteam.reliance.measures.trials import Kind, Trial, option_key
from ropeteam.tables import NotANumber, Table, Upload, read_table
from ropeteam.tables.cells import are_yes_and_no, exclusion_in, truth_of
from ropeteam.tables.header import Layout, name_key
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]

ANSWERS = ("initial", "advice", "final", "truth")
CONFIDENCES = ("confidence_before", "confidence_after")
SECONDS = ("seconds_before", "seconds_after")
NO_LABEL = -1

LAYOUT = Layout(aliases={"participant": ("participant id", "ResponseId")}, trial=ANSWERS)
_UNFINISHED = frozenset(
    {"dropped", "returned", "rejected", "withdrawn", "timedout", "screenedout", "unfinished"}
)
_LIKELY_OPTIONS = 10
_NAMED_ROWS = 3
_SAMPLED_ROWS = 1_000
_WITH_A_UNIT = re.compile(r"[~≈]? ?-?\d[\d.,' ]*(?:[^\W\d]|°)\D{0,15}")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")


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


def read_trials(
    file: str | os.PathLike[str] | Upload,
    *,
    columns: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    encoding: str | None = None,
) -> TrialColumns:
    """`columns` maps our names to the table's. Without `kind`, answers mostly in digits are estimates."""
    if kind not in (None, "choice", "number"):
        raise BadInput(f"The kind of trials is choice or number, not {kind!r}.")
    optional = ("condition", *CONFIDENCES, *SECONDS, "kind", "excluded", "status")
    required = ("participant", *ANSWERS)
    table = read_table(
        file, "trials table", required, optional, columns=columns, encoding=encoding, layout=LAYOUT
    )
    if "excluded" not in table and "status" not in table:
        return trials_in(table, kind)
    marks = list(zip(table.labels("excluded", keeps_na=False), table.labels("status"), strict=True))
    is_kept = {
        each: not exclusion_in(each[0]) and name_key(each[1]) not in _UNFINISHED for each in set(marks)
    }
    if not len(kept := table.where([is_kept[each] for each in marks])):
        raise BadInput(f"{table.source} leaves out every row by 'excluded' or 'status'. Remove that column.")
    trials = trials_in(kept, kind)
    left_out = [f"Left out as excluded or unfinished: {len(table) - len(kept):,} trials."]
    return replace(trials, notes=[*trials.notes, *left_out * (len(kept) < len(table))])


def trials_in(table: Table, kind: Kind | None = None) -> TrialColumns:
    """One for each row."""
    stated = np.full(len(table), kind == "number") if kind else _stated_kinds(table)
    numeric = table.share_of_numbers(ANSWERS)
    if 0 < numeric < 1 and are_yes_and_no(chain.from_iterable(map(table.labels, ANSWERS))):
        numeric = 0  # Some columns spell them 1 and 0.
    is_number = np.full(len(table), numeric >= 0.5) if stated is None else stated
    values = {name: np.empty(len(table)) for name in ANSWERS}
    for rows, read in ((is_number, _estimates), (~is_number, _options)):
        if rows.any():
            for name, column in read(table.where(rows.tolist())).items():
                values[name][rows] = column
    doubts = _doubts_about_kind(values, bool(is_number[0]), numeric) if stated is None else []
    doubts += _doubts_about_units(table) if stated is None and not is_number[0] else []
    values |= {name: np.array(table.numbers(name, alongside=CONFIDENCES), float) for name in CONFIDENCES}
    values |= {name: _seconds(table, name) for name in SECONDS}
    trials = TrialColumns(
        participant_codes(table.labels("participant")),
        *condition_codes(table.labels("condition")),
        is_number,
        values,
        table.skipped,
    )
    notes = [*table.notes, *_gap_notes(table, trials), *doubts]
    if not is_number.any() and not np.isin(values["truth"], [values[name] for name in ANSWERS[:3]]).any():
        notes.append("No answer or advice is ever a truth. Check that the columns spell the options alike.")
    return replace(trials, notes=notes)


def _stated_kinds(table: Table) -> Flags | None:
    """Which rows are estimates, unless the table has no column `kind` or means something else by it."""
    kinds = table.labels("kind") if "kind" in table else [""]
    if not {kind.lower() for kind in set(kinds)} <= {"choice", "number"}:
        return None
    return np.array([kind.lower() == "number" for kind in kinds])


def _estimates(table: Table) -> dict[str, Floats]:
    try:
        return {name: np.array(table.numbers(name, alongside=ANSWERS), float) for name in ANSWERS}
    except NotANumber as error:
        raise BadInput(f"{error} Correct it, or give --kind choice if the answers are options.") from None


def _options(table: Table) -> dict[str, Floats]:
    # Among people's answers alone, NA is what R writes for none.
    given = {name: table.labels(name) for name in ("advice", "truth")}
    keeps_na = any("NA" in labels for labels in given.values())
    given |= {name: table.labels(name, keeps_na=keeps_na) for name in ("initial", "final")}
    distinct = dict.fromkeys(chain.from_iterable(given.values()))
    options, values, is_yes_or_no = Options(), {}, are_yes_and_no(distinct)
    codes = {label: options.code(truth_of(label) if is_yes_or_no else label) for label in distinct}
    for name, labels in given.items():
        values[name] = np.fromiter(map(codes.__getitem__, labels), float, len(labels))
    return values


def _seconds(table: Table, column: str) -> Floats:
    try:
        seconds = np.array(table.numbers(column), float)
    except NotANumber:
        texts = table.labels(column)
        if not _CLOCK.fullmatch(next(filter(None, texts), "")):
            raise
        return np.array([_on_the_clock(table, column, *cell) for cell in enumerate(texts)])
    if (negative := np.flatnonzero(seconds < 0)).size:
        raise table.error(negative[0], column, f"{seconds[negative[0]]:g} is not a length of time.")
    return seconds


def _on_the_clock(table: Table, column: str, index: int, text: str) -> float:
    if not text:
        return np.nan
    if not (parts := _CLOCK.fullmatch(text)):
        raise table.error(
            index, column, f"'{text[:60]}' is not a time such as 1:05, as the column's first is."
        )
    return int(parts[1] or 0) * 3600 + int(parts[2]) * 60 + float(parts[3].replace(",", "."))


def _gap_notes(table: Table, trials: TrialColumns) -> list[str]:
    gaps = {name: np.flatnonzero(flags) for name, flags in trials.gaps().items() if flags.any()}
    if sum(map(len, gaps.values())) == len(table):
        name, rows = next(iter(gaps.items()))
        raise table.error(rows[0], name, "it has no value, and no other row is a whole trial either.")
    notes = [
        f"Left out for having no value in column '{name}': {_rows(table, rows)}."
        for name, rows in gaps.items()
    ]
    if "condition" in table and (rows := np.flatnonzero(trials.condition == NO_LABEL)).size:
        notes.append(f"Counted only overall, for having no condition: {_rows(table, rows)}.")
    return notes


def _rows(table: Table, rows: np.ndarray) -> str:
    named = ", ".join(table.row(index) for index in rows[:_NAMED_ROWS])
    return named if len(rows) <= _NAMED_ROWS else f"{named} and {len(rows) - _NAMED_ROWS:,} more"


def _doubts_about_units(table: Table) -> list[str]:
    texts = table.texts("initial")[:_SAMPLED_ROWS]
    rows = [index for index, text in enumerate(texts) if _WITH_A_UNIT.fullmatch(text[:60])]
    if 2 * len(rows) <= len(texts):
        return []
    return [
        f"Answers such as '{texts[rows[0]][:60]}' ({table.row(rows[0])}) were compared as options. "
        "If they are estimates, take their units off; if not, give --kind choice."
    ]


def _doubts_about_kind(values: dict[str, Floats], is_number: bool, numeric: float) -> list[str]:
    if not is_number:
        advice = "If they are estimates, add a column 'kind' that says choice or number in each row."
        return [f"Some answers are numbers, and were compared as options. {advice}"] if numeric else []
    if all(
        np.isin(column[~np.isnan(column)], range(_LIKELY_OPTIONS + 1)).all() for column in values.values()
    ):
        return [
            f"Every answer is a whole number from 0 to {_LIKELY_OPTIONS}, and was read as an estimate. "
            "If they are options, give --kind choice; if not, --kind number."
        ]
    return []

"""A reliance report as tables in the terminal."""

import math
import shutil
from collections.abc import Callable
from typing import NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from ropeteam.cli.terminal import plain, terminal
from ropeteam.reliance.measures.formulas import STAGES
from ropeteam.reliance.measures.report import Difference, Interval, Measures, RelianceReport
from ropeteam.reliance.measures.trials import MEANINGS, OUTCOMES

_LABEL_WIDTH, _GROUP_WIDTH = 32, 15
_DESIGNS = {
    "between": "between participants",
    "within": "within participants",
    "mixed": "partly within participants",
}


class _Row(NamedTuple):
    label: str
    written: Callable[[float], str]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


_COUNT, _RATIO, _SHARE, _CHANGE = "{:,}".format, "{:.3f}".format, "{:.1%}".format, "{:+.2f}".format
_WHEN = dict(zip(STAGES, ("before", "after", "at best"), strict=True))
_SECTIONS: tuple[dict[str, _Row], ...] = (
    {
        "participants": _Row("Participants", _COUNT),
        "trials": _Row("Trials", _COUNT),
        "agreed": _Row("Agreed at first (dropped)", _COUNT),
        **{each: _Row(f"{each.upper()} {MEANINGS[each]}", _COUNT) for each in OUTCOMES},
    },
    {
        "rlr": _Row("RLR relied when helpful", _RATIO),
        "rsr": _Row("RSR ignored when unhelpful", _RATIO),
        "arr": _Row("ARR (1 is chance)", _RATIO),
        "woa": _Row("Weight of advice", _RATIO),
    },
    {
        **{f"accuracy_{stage}": _Row(f"Accuracy {when}", _SHARE) for stage, when in _WHEN.items()},
        **{f"error_{stage}": _Row(f"Error {when}", _amount) for stage, when in _WHEN.items()},
    },
    {
        **{
            f"confidence_change_{each}": _Row(f"Confidence change, {each.upper()}", _CHANGE)
            for each in OUTCOMES
        },
        "confidence_gap": _Row("Confidence, right less wrong", _CHANGE),
        "confidence_test": _Row("  Mann-Whitney p", str),
        "relative_time": _Row("Time with advice / alone", "{:.2f}".format),
    },
)
_ROWS = {name: row for section in _SECTIONS for name, row in section.items()}


def show_report(report: RelianceReport) -> None:
    groups = [("Overall", report.overall), *report.conditions.items()]
    shown = [
        name for name in _ROWS if name in ("rlr", "rsr", "arr") or getattr(report.overall, name) is not None
    ]
    # Conditions that don't fit go in a further table, so that no figure is cut short.
    most_across = max(1, (shutil.get_terminal_size().columns - _LABEL_WIDTH) // _GROUP_WIDTH)
    tables = math.ceil(len(groups) / most_across)
    across = math.ceil(len(groups) / tables)
    for start in range(0, len(groups), across):
        terminal.say(_measures_table(groups[start : start + across], shown))
        terminal.say()
    for name, measures in report.conditions.items():
        if measures.design and measures.against_control:
            terminal.say(f"{name} against {report.control}, {_DESIGNS[measures.design]}", "bold")
            terminal.say(_differences_table(measures.against_control))
            terminal.say()
    for line in (*_reasons(groups, shown), *_method(report)):
        terminal.say(line, "dim")


def _table(*headings: str) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column()
    for heading in headings:
        table.add_column(plain(heading), justify="right", overflow="fold", max_width=24)
    return table


def _measures_table(groups: list[tuple[str, Measures]], shown: list[str]) -> Table:
    table = _table(*(name for name, _ in groups))
    for section in _SECTIONS:
        for name in filter(shown.__contains__, section):
            table.add_row(section[name].label, *(_cell(name, measures) for _, measures in groups))
        table.add_section()
    return table


def _cell(name: str, measures: Measures) -> Text:
    value, written = getattr(measures, name), _ROWS[name].written
    if value is None:
        return Text("undefined", "dim")
    if name == "confidence_test":
        return Text(_p(value.p))
    cell = Text(written(value), "bold" if name == "arr" else "")
    if interval := measures.intervals.get(name):
        cell.append(f"\n{_span(interval, written)}", "dim not bold")
    return cell


def _differences_table(differences: dict[str, Difference]) -> Table:
    table = _table("Difference", "95% interval", "p", "Holm p")
    for name, found in differences.items():
        label, written = _ROWS[name]
        if found.difference is None:
            table.add_row(label, Text("undefined", "dim"))
        else:
            interval = _span(found.interval, written) if found.interval else "none"
            table.add_row(label, written(found.difference), interval, _p(found.p), _p(found.p_holm))
    return table


def _span(interval: Interval, written: Callable[[float], str]) -> str:
    return ", ".join(map(written, interval))


def _p(p: float | None) -> str:
    if p is None:
        return "none"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _reasons(groups: list[tuple[str, Measures]], shown: list[str]) -> list[str]:
    """Each reason once, with the groups that it is given for."""
    found: dict[str, dict[str, None]] = {}
    for group, measures in groups:
        for name in shown:
            if reason := measures.reasons.get(name):
                found.setdefault(f"Undefined in {{}}: {reason}", {})[group] = None
            elif reason := measures.reasons.get(f"{name}_interval"):
                found.setdefault(f"Some measures have no interval in {{}}. {reason}", {})[group] = None
    return [line.format(", ".join(where)) for line, where in found.items()]


def _method(report: RelianceReport) -> list[str]:
    lines, rules, overall = [], report.rules, report.overall
    if report.kind != "choice":
        padding = f" plus {rules.padding:g}" if rules.padding else ""
        lines.append(
            f"Agreed: within {rules.agree * 100:g}% of the advice{padding}. Relied: weight over "
            f"{rules.threshold:g}. Weights left out of the mean as outliers: {overall.woa_outliers:,}."
        )
    if left_out := {cause: n for cause, n in report.skipped.items() if cause.startswith("trials")}:
        lines.append("Left out: " + ", ".join(f"{cause}: {n:,}" for cause, n in left_out.items()) + ".")
    if 0 < overall.timed < overall.trials:
        lines.append(f"Time is from the {overall.timed:,} trials that have both times, the first over 0.")
    if 0 < overall.rated < overall.trials - overall.agreed:
        lines.append(f"Confidence is from the {overall.rated:,} trials with an outcome and both confidences.")
    if any(overall.intervals.values()):
        lines.append(
            f"Under each value is its 95% interval, from {report.resamples:,} resamples of participants."
        )
    if len(report.conditions) > 1 and report.control is None:
        lines.append("To test the conditions against one of them, give --control NAME.")
    return lines

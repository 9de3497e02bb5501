"""Plots of a reliance report. They need no display, and touch none of matplotlib's global state."""

import math
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ropeteam.reliance.measures.formulas import STAGES
from ropeteam.reliance.measures.report import WEIGHT_BINS, Measures, RelianceReport
from ropeteam.reliance.measures.trials import MEANINGS, OUTCOMES
from ropeteam.text.files import drafts_of
from ropeteam.text.words import printable
from ropeteam.values.errors import BadInput

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, and a marker each, so that conditions differ to every eye and in print.
_COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^Dv<>PXp*"
_GUIDE = "#999999"
_PANEL_INCHES = (4.8, 4.0)

Groups = Mapping[str, Measures]
Panel = Callable[[Axes, Groups], None]


def plot_reliance(report: RelianceReport, panel: str | None = None) -> Figure:
    """One figure with every panel that the report has data for, or with the one named."""
    groups, panels = report.conditions or {"All trials": report.overall}, _panels(report)
    if panel is not None and panel not in panels:
        raise BadInput(f"These trials have no plot '{panel}'. Choose one of: {', '.join(panels)}.")
    chosen = [panels[panel]] if panel else list(panels.values())
    across = 2 if len(chosen) == 4 else min(len(chosen), 3)
    down, in_a_row = math.ceil(len(chosen) / across), 2 * across
    height = _PANEL_INCHES[1] * down + 0.25 * math.ceil(len(groups) / in_a_row)
    figure = Figure(
        (_PANEL_INCHES[0] * across, height), layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12)
    )
    for place, draw in enumerate(chosen, 1):
        axes = figure.add_subplot(down, across, place)
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes, groups)
    handles = [Line2D([], [], color=_colour(n), marker=_marker(n), linestyle="") for n in range(len(groups))]
    title = "Lines are 95% intervals, bootstrapped by participant" if report.resamples else None
    legend = figure.legend(
        handles,
        ["name"] * len(groups),
        loc="outside lower center",
        ncols=in_a_row,
        frameon=False,
        title=title,
    )
    for text, name in zip(legend.get_texts(), groups, strict=True):
        text.set(text=" ".join(printable(name).split())[:40], parse_math=False)
    return figure


def save_plots(
    report: RelianceReport, path: str | os.PathLike[str], *, overwrite: bool = False
) -> list[Path]:
    """One figure in a .png, .svg or .pdf file, or a PNG for each panel in a folder."""
    target = Path(path)
    files: dict[Path, str | None] = {target: None}
    if target.suffix.lower() not in FORMATS:
        if target.suffix and not target.is_dir():
            raise BadInput(
                f"Plots go in a folder, or in a file that ends in {', '.join(FORMATS)}: not {target}."
            )
        files = {target / f"{panel}.png": panel for panel in _panels(report)}
    with warnings.catch_warnings(), drafts_of(files, overwrite=overwrite) as drafts:
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for file, panel in files.items():
            plot_reliance(report, panel).savefig(drafts[file], dpi=150)
    return list(files)


def _panels(report: RelianceReport) -> dict[str, Panel]:
    overall = report.overall
    panels: dict[str, tuple[Panel, bool]] = {
        "reliance": (_reliance, True),
        "arr": (_arr, overall.arr is not None),
        "accuracy": (_accuracy, overall.accuracy_before is not None),
        "error": (_error, overall.error_before is not None),
        "weight": (_weight, bool(overall.weight_counts)),
        "confidence": (_confidence, overall.rated > 0),
        "time": (_time, overall.relative_time is not None),
    }
    return {name: draw for name, (draw, has_data) in panels.items() if has_data}


def _reliance(axes: Axes, groups: Groups) -> None:
    axes.plot([0, 1], [1, 0], color=_GUIDE, linestyle="--", linewidth=1)
    corners = {(1, 1): "appropriate", (0, 1): "under-reliance", (1, 0): "over-reliance"}
    for (x, y), words in corners.items():
        axes.text(x, y * 1.07 - 0.05, words, color=_COLOURS[0], fontsize=8, ha="right" if x else "left")
    for place, measures in enumerate(groups.values()):
        if measures.rlr is None or measures.rsr is None:
            continue
        axes.plot(measures.rlr, measures.rsr, color=_colour(place), marker=_marker(place))
        if across := measures.intervals.get("rlr"):
            axes.hlines(measures.rsr, *across, color=_colour(place), linewidth=1)
        if up := measures.intervals.get("rsr"):
            axes.vlines(measures.rlr, *up, color=_colour(place), linewidth=1)
    axes.set(
        title="Reliance (dashed: chance)",
        xlabel="RLR: relied when the advice was helpful",
        ylabel="RSR: ignored it when it was not",
        xlim=(-0.03, 1.03),
        ylim=(-0.07, 1.07),
    )


def _arr(axes: Axes, groups: Groups) -> None:
    _dots(axes, groups, {"arr": ""}, guide=1)
    axes.set(title="Appropriate reliance ratio", ylabel="ARR (1 is chance)")


def _accuracy(axes: Axes, groups: Groups) -> None:
    _dots(axes, groups, _stages("accuracy"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title="Accuracy", ylabel="Answers that were right")


def _error(axes: Axes, groups: Groups) -> None:
    _dots(axes, groups, _stages("error"))
    axes.set(title="Error", ylabel="Mean distance from the truth")


def _weight(axes: Axes, groups: Groups) -> None:
    for place, measures in enumerate(groups.values()):
        if counts := measures.weight_counts:
            shares = np.array(counts) / sum(counts)
            axes.plot(
                WEIGHT_BINS, shares, color=_colour(place), marker=_marker(place), markersize=3, linewidth=1
            )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xticks([-1, 0, 0.5, 1, 2], ["≤ −1", "0\nkept own", "0.5", "1\ntook advice", "≥ 2"])
    axes.set(title="Weight of advice", ylabel="Share of trials")


def _confidence(axes: Axes, groups: Groups) -> None:
    words = {each: MEANINGS[each].removesuffix(" advice").rpartition(" ") for each in OUTCOMES}
    labels = {
        f"confidence_change_{each}": f"{each.upper()}\n{did}\n{advice}"
        for each, (did, _, advice) in words.items()
    }
    _dots(axes, groups, labels, guide=0)
    axes.set(title="Change in confidence", ylabel="After the advice, less before")


def _time(axes: Axes, groups: Groups) -> None:
    _dots(axes, groups, {"relative_time": ""}, guide=1)
    axes.set(title="Time with advice", ylabel="Relative to time alone")


def _stages(measure: str) -> dict[str, str]:
    return {f"{measure}_{stage}": "at best" if stage == "best" else stage for stage in STAGES}


def _dots(axes: Axes, groups: Groups, labels: Mapping[str, str], guide: float | None = None) -> None:
    """For each measure in `labels`, every group's value and interval side by side."""
    if guide is not None:
        axes.axhline(guide, color=_GUIDE, linestyle="--", linewidth=1)
    for slot, name in enumerate(labels):
        for place, measures in enumerate(groups.values()):
            x = slot + 0.7 * ((place + 0.5) / len(groups) - 0.5)
            if (value := getattr(measures, name)) is not None:
                axes.plot(x, value, color=_colour(place), marker=_marker(place))
            if interval := measures.intervals.get(name):
                axes.vlines(x, *interval, color=_colour(place), linewidth=1)
    axes.set_xticks(range(len(labels)), list(labels.values()))
    axes.tick_params(bottom=False)
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _colour(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def _marker(place: int) -> str:
    return _MARKERS[place % len(_MARKERS)]

"""The report: one HTML page with no script and nothing to fetch, and its figures as JSON.

The marks of its plots are placed here, in percent of each axis.
"""

import base64
import io
import json
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from ropeteam.reliance.measures.plots import plot_reliance
from ropeteam.reliance.measures.report import RelianceReport
from ropeteam.study.analysis import wording
from ropeteam.study.analysis.correlations import aligned
from ropeteam.study.analysis.dataset import Dataset, means_by
from ropeteam.study.analysis.figures import ALPHA, Figures, Mean
from ropeteam.text.files import write_files
from ropeteam.text.report_page import report_page

_BARS, _GRID, _TREND_STEPS = 60, 22, 6
_STRONGEST = 6
_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[float]

    @classmethod
    def over(cls, low: float, high: float) -> "Axis":
        margin = max((high - low) * 0.06, abs(high) * 1e-9) if high > low else max(abs(low) * 0.1, 1)
        low, high = low - margin, high + margin
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        return cls(low, high, [float(tick) for tick in ticks if low <= tick <= high])

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)


@dataclass(frozen=True)
class Scatter:
    across: Axis
    up: Axis
    dots: list[tuple[float, float, float]]
    """x, y and radius. Neighbours are one dot, whose area is their count."""
    trend: list[tuple[float, float]]


def axis_of(means: Iterable[Mean]) -> Axis:
    values = [value for each in means for value in (*each.scores, *(each.interval or ()))]
    return Axis.over(min(values, default=0), max(values, default=1))


def bars(axis: Axis, scores: Sequence[float]) -> list[tuple[float, float]]:
    """A histogram: each bar's middle, and its height as a share of the tallest."""
    counts = np.histogram(scores, _BARS, (axis.low, axis.high))[0]
    return [
        (round(100 * (place + 0.5) / _BARS, 1), counts[place] / counts.max())
        for place in np.flatnonzero(counts)
    ]


def scatter(data: Dataset, measure: str, against: str) -> Scatter:
    first, second = aligned(data, data.measures[measure], data.measures[against])
    known = np.isfinite(first.values) & np.isfinite(second.values)
    x, y = first.values[known], second.values[known]
    across, up = Axis.over(x.min(), x.max()), Axis.over(y.min(), y.max())
    column, row = (
        ((values - axis.low) / (axis.high - axis.low) * _GRID).astype(np.intp)
        for values, axis in ((x, across), (y, up))
    )

    def middles(codes: np.ndarray) -> list[tuple[float, float, int]]:
        _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
        xs, ys = means_by(places, x, len(counts)), means_by(places, y, len(counts))
        return [(across.at(a), 100 - up.at(b), int(n)) for a, b, n in zip(xs, ys, counts, strict=True)]

    dots = middles(column * _GRID + row)
    scale = min(3, (12 if len(dots) < 2 * _GRID else 8) / max(count for *_, count in dots) ** 0.5)
    few = len(np.unique(x)) <= 2 * _TREND_STEPS
    steps = x if few else np.searchsorted(np.quantile(x, np.arange(1, _TREND_STEPS) / _TREND_STEPS), x)
    return Scatter(
        across,
        up,
        [(a, b, round(max(scale * count**0.5, 1.5), 1)) for a, b, count in dots],
        [(a, b) for a, b, _ in middles(steps)],
    )


def reliance_picture(report: RelianceReport) -> str:
    """As a data address."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        plot_reliance(report).savefig(picture, format="png", dpi=110)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


def write_report(figures: Figures, data: Dataset, out: Path, *, overwrite: bool = False) -> tuple[Path, Path]:
    """It gives the page's path and the JSON's."""
    page, numbers = out / "report.html", out / "figures.json"
    contents = {page: _page(figures, data), numbers: json.dumps(figures.model_dump(mode="json"), indent=2)}
    write_files({path: text + "\n" for path, text in contents.items()}, overwrite=overwrite)
    return page, numbers


def _page(figures: Figures, data: Dataset) -> str:
    found = [each for each in figures.correlations if each.p_adjusted is not None and each.p_adjusted < ALPHA]
    matrix = {(each.measure, each.against): each for each in figures.correlations}
    distinct = {
        name: {score for mean in measure.means.values() for score in mean.scores}
        for name, measure in figures.measures.items()
    }
    return report_page(
        _DATA / "report.html",
        say=wording,
        axis_of=axis_of,
        bars=bars,
        reliance_picture=reliance_picture,
        scatter=partial(scatter, data),
        units=f"{figures.unit}s",
        alpha=ALPHA,
        figures=figures,
        constant={name: scores.pop() for name, scores in distinct.items() if len(scores) == 1},
        matrix=matrix,
        correlated=list(dict.fromkeys(name for pair in matrix for name in pair)),
        strongest=sorted(found, key=lambda each: -abs(each.rho or 0))[:_STRONGEST],
    )

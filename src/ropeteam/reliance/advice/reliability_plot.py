"""The reliability plot: how often answers are right, against how sure the model was."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ropeteam.reliance.advice.fitting import BINS, Bin, bin_place, calibration_error
from ropeteam.text.files import drafts_of
from ropeteam.text.words import printable


def draw_reliability(
    before: Sequence[Bin], after: Sequence[Bin], model: str, path: Path, *, overwrite: bool
) -> None:
    figure = Figure(figsize=(6, 7), dpi=150, layout="constrained")
    curves, counts = figure.subplots(2, sharex=True, height_ratios=(4, 1))
    curves.plot((0, 1), (0, 1), ":", color="grey", label="Perfectly calibrated")
    series = (("Raw", before, "s--", "#b3541e", -1), ("Calibrated, held out", after, "o-", "#0f5f5c", 1))
    for name, bins, style, colour, side in series:
        confidences = [each.confidence for each in bins]
        label = f"{name} (error {calibration_error(bins):.3f})"
        curves.plot(confidences, [each.accuracy for each in bins], style, color=colour, label=label)
        middles = [(bin_place(value) + 0.5 + side * 0.2) / BINS for value in confidences]
        counts.bar(middles, [each.questions for each in bins], 0.4 / BINS, color=colour)
    curves.set_title(f"Reliability of {printable(model)[-50:]}", parse_math=False)
    curves.set(ylabel="Answers that were right", xlim=(-0.02, 1.02), ylim=(-0.03, 1.03))
    counts.set(xlabel="Confidence", ylabel="Questions")
    curves.legend(frameon=False)
    for axis in (curves.yaxis, counts.xaxis):
        axis.set_major_formatter(PercentFormatter(1))
    for axes in (curves, counts):
        axes.spines[["top", "right"]].set_visible(False)
    with drafts_of([path], overwrite=overwrite) as drafts:
        figure.savefig(drafts[path])

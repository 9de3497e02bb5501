"""Reliance measures: counts on real trials, the cost of a million, and whether tests keep their level.

python -m benchmarks.reliance [counts] [million] [levels]

Only `counts` has real people's trials. The others are simulated.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import data_file, share
from ropeteam.reliance.measures.measures import measure_reliance
from ropeteam.reliance.measures.trial_columns import TrialColumns

TARGETS = {
    "card_game.csv": (786, 848, 401, 595, 1.195),
    "house_prices.csv": (2533, 1252, 365, 192, 1.021),
}
CONDITIONS = ("control", "disclaimer", "highlight", "implicit")
MILLION, STUDIES = 1_000_000, 400


def run_command(table: Path) -> tuple[dict, float, float, float]:
    """The command's result, its wall and CPU seconds, and its peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "ropeteam", "reliance", str(table), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return json.loads(output), time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def counts() -> None:
    for name, target in TARGETS.items():
        overall = run_command(data_file(f"advice_taking/{name}"))[0]["overall"]
        found = (*(overall[key] for key in ("pl", "ns", "nl", "ps")), round(overall["arr"], 3))
        low, high = overall["intervals"]["arr"]
        print(f"{name}: PL, NS, NL, PS, ARR = {found} ({low:.3f}–{high:.3f}); target {target}")


def simulated(participant: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """People who differ widely in how far they follow advice, whatever its worth or their condition."""
    size = len(participant)
    truth = rng.uniform(100, 5000, size)
    initial, advice = truth * rng.lognormal(0, 0.5, (2, size))
    weight = rng.uniform(0, 1, participant.max() + 1)[participant] + rng.normal(0, 0.2, size)
    before, after = rng.integers(1, 6, (2, size)).astype(float)
    alone, advised = rng.lognormal(3, 0.5, (2, size))
    return {
        "initial": initial,
        "advice": advice,
        "final": initial + weight * (advice - initial),
        "truth": truth,
        "confidence_before": before,
        "confidence_after": after,
        "seconds_before": alone,
        "seconds_after": advised,
    }


def write_million(path: Path, each: int, is_european: bool) -> None:
    """In parts, since on Linux a child's peak memory starts from its parent's."""
    rng, part = np.random.default_rng(0), 20_000
    with path.open("w") as file:
        for start in range(0, MILLION, part):
            participant = np.arange(start, start + part) // each
            values = simulated(participant, rng)
            lines = [] if start else [",".join(["participant", "condition", *values])]
            rows = np.column_stack(list(values.values())).round(2).tolist()
            for person, row in zip(participant.tolist(), rows, strict=True):
                lines.append(f"p{person},{CONDITIONS[person % 4]},{','.join(map(str, row))}")
            text = "\n".join(lines) + "\n"
            file.write(text.replace(",", ";").replace(".", ",") if is_european else text)


def million() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trials.csv"
        for each, is_european in ((20, False), (20, True), (1, False)):
            write_million(path, each, is_european)
            result, wall, cpu, peak = run_command(path)
            print(
                f"{result['overall']['trials']:,} trials, {result['overall']['participants']:,} people, "
                f"{'semicolons' if is_european else 'commas'}, {path.stat().st_size / 1e6:.0f} MB: "
                f"{wall:.1f} s wall, {cpu:.1f} s CPU, {peak:.0f} MB",
                flush=True,
            )


def levels() -> None:
    """With no effect, RLR is 0.5: 95% of intervals should cover, and 5% of tests reject."""
    participant = np.arange(60 * 16) // 16
    designs = {"between": participant % 2, "within": np.arange(len(participant)) % 2}
    for design, condition in designs.items():
        covered = rejected = 0
        for seed in range(STUDIES):
            values = simulated(participant, np.random.default_rng(seed))
            trials = TrialColumns(
                participant, condition, CONDITIONS[:2], np.full(len(participant), True), values
            )
            report = measure_reliance(trials, seed=seed, resamples=500)
            low, high = report.overall.intervals["rlr"]
            covered += low <= 0.5 <= high
            rejected += report.conditions[CONDITIONS[1]].against_control["arr"].p <= 0.05
        print(f"{design}: covered {share(covered, STUDIES)}; rejected {share(rejected, STUDIES)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (counts, million, levels)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

"""Finished counts per condition, for each template, with simulated participants of whom a fifth drop out.

python -m benchmarks.study_balance [TEMPLATE…] [--participants N]
"""

import argparse
import time
from pathlib import Path

from benchmarks.common import scratch_home
from ropeteam.study.dashboard import overview_of
from ropeteam.study.design_file import TEMPLATES, new_study
from ropeteam.study.records import collected
from ropeteam.study.simulation import simulate

DROPOUT = 0.2


def report(folder: Path, template: str, participants: int) -> None:
    new_study(folder, template)
    start = time.process_time()
    study = simulate(folder, participants, dropout=DROPOUT)
    seconds = time.process_time() - start
    overview = overview_of(study.design, collected(study, time.time()))
    unit = "groups" if study.design.lobby else "finished"
    counts = {name: each[unit] for name, each in overview.conditions.items()}
    gap = max(counts.values()) - min(counts.values())
    print(f"{template}: {unit} {counts}, gap {gap}; {overview.statuses}; {seconds:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", nargs="*", default=TEMPLATES)
    parser.add_argument("--participants", type=int, default=400)
    options = parser.parse_args()
    with scratch_home() as home:
        for name in options.templates:
            report(home / name, name, options.participants)

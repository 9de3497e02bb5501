"""Made-up tables, and their figures."""

import numpy as np
import pandas as pd

from ropeteam.study.analysis.analyse import figures_of
from ropeteam.study.analysis.dataset import assembled
from ropeteam.study.analysis.sources import source_at


def trials(sizes, each=1, seed=0, within=("",), effects=None):
    """`sizes` gives each condition's people, who differ from each other as much as their trials do."""
    rng, rows = np.random.default_rng(seed), []
    for condition, size in sizes.items():
        for number in range(size):
            own = rng.normal(size=2)
            for place, level in enumerate(list(within) * each):
                shift = sum((effects or {}).get(name, 0) for name in (condition, level))
                x, y = own + rng.normal(size=2) * (1 + place % len(within))
                rows.append((f"{condition}{number}", condition, level, x, y + shift))
    table = pd.DataFrame(rows, columns=["participant", "condition", "time", "x", "y"])
    return table if len(within) > 1 else table.drop(columns="time")


def figures(folder, table, **options):
    path = folder / "table.csv"
    path.write_text(table if isinstance(table, str) else table.to_csv(index=False), encoding="utf-8")
    source = source_at(path, **options)
    named = {name: options[name] for name in ("measures", "control") if name in options}
    return figures_of(source, assembled(source), **named)

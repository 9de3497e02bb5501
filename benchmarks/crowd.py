"""How often `tally` finds the true answer in three sets of crowd workers' answers.

    python -m benchmarks.crowd           # all items, and the odd ones
    python -m benchmarks.crowd --even    # the items that constants may be chosen on

No method sees the truth. A tie is reported by `tally`, and counts here as wrong.
"""

import csv
import sys
import time

from benchmarks.common import data_file, share
from ropeteam.group.tallying import tally

SETS = ("product", "duck", "dog")
MATCH = "1"


def truths(name: str) -> list[tuple[str, str]]:
    with data_file(f"crowd/{name}_truth.csv").open(newline="", encoding="utf-8") as file:
        return [(row["item"], row["truth"]) for row in csv.DictReader(file)]


def f1(results: dict, cases: list[tuple[str, str]]) -> float:
    found = {item for item, _ in cases if results[item] == MATCH}
    real = {item for item, truth in cases if truth == MATCH}
    return 2 * len(found & real) / (len(found) + len(real))


def main() -> None:
    print("| Set | Method | Items | Right | | Ties | Right with ties tossed | F1 | Seconds |")
    print("|---|---|---|---|---|---|---|---|---|")
    for name in SETS:
        known = truths(name)
        halves = {"even": known[::2]} if "--even" in sys.argv else {"all": known, "odd": known[1::2]}
        for method in ("majority", "reliability"):
            began = time.perf_counter()
            found = tally(data_file(f"crowd/{name}_answers.csv"), method)
            seconds = time.perf_counter() - began
            for half, cases in halves.items():
                right = sum(found.results[item] == truth for item, truth in cases)
                ties = [(found.ties[item], truth) for item, truth in cases if item in found.ties]
                tossed = right + sum((truth in tied) / len(tied) for tied, truth in ties)
                cells = [name, method, half, f"{right / len(cases):.1%}", share(right, len(cases)), len(ties)]
                cells += [
                    f"{tossed / len(cases):.1%}",
                    f"{f1(found.results, cases):.3f}" * (name == "product"),
                ]
                print("|", " | ".join(map(str, [*cells, f"{seconds:.1f}"])), "|")


if __name__ == "__main__":
    main()

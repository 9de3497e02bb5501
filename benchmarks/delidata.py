"""Real group discussions, replayed to the facilitator: how it reads them, and how often it speaks.

    python -m benchmarks.delidata [--groups N]

It reports on odd groups. Nothing was fitted on this data. The people in it never saw the facilitator, so
this shows when it would speak, and not what that would do.
"""

import argparse
import asyncio
import csv
from collections import Counter, defaultdict
from itertools import pairwise
from typing import get_args

import numpy as np

from benchmarks.common import Results, data_file, share
from ropeteam.group.facilitation.facilitator import facilitate
from ropeteam.group.facilitation.talk import Act, GroupTalk
from ropeteam.models.embedder import default_embedder
from ropeteam.values.board import Turn

ACTS = get_args(Act)
GOAL = (
    "Decide together which of the four cards must be turned over to test the rule about vowels and numbers."
)
LONG_SILENCES = (8, 10, 15)


def odd_groups() -> dict[str, list[dict]]:
    groups = defaultdict(list)
    with data_file("delidata/messages.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if int(row["group"][1:]) % 2 and row["kind"] == "MESSAGE":
                groups[row["group"]].append(row)
    return groups


async def replay(rows: list[dict]) -> dict:
    """The members are those who speak at some point."""
    talk = GroupTalk(goal=GOAL, members=tuple(sorted({row["speaker"] for row in rows})))
    for row in rows:
        talk = await facilitate(talk, Turn(speaker=row["speaker"], text=row["text"]), default_embedder())
    place = {reading.message: number for number, reading in enumerate(talk.readings)}
    return {
        "speakers": [row["speaker"] for row in rows],
        "truth": ["probe" if row["type"] == "Probing" else row["target"].lower() or "other" for row in rows],
        "read": [reading.act for reading in talk.readings],
        "spoken": [[place[each.after], each.kind, each.invited] for each in talk.interventions],
    }


def confusion(group: dict) -> np.ndarray:
    counts = Counter(zip(group["truth"], group["read"], strict=True))
    return np.array([[counts[truth, read] for read in ACTS] for truth in ACTS])


def f1_scores(counts: np.ndarray) -> np.ndarray:
    return 2 * counts.diagonal() / np.maximum(counts.sum(0) + counts.sum(1), 1)


def silences(group: dict, length: int) -> list[bool]:
    """For each run of that many messages or more without a member: whether they were invited during it."""
    speakers, found = group["speakers"], []
    for member in set(speakers):
        edges = [-1, *(place for place, name in enumerate(speakers) if name == member), len(speakers)]
        found += [
            any(start < after < end and member in invited for after, _, invited in group["spoken"])
            for start, end in pairwise(edges)
            if end - start > length
        ]
    return found


def report(groups: list[dict]) -> None:
    counts = np.array([confusion(group) for group in groups])
    samples = np.random.default_rng(0).integers(len(groups), size=(2_000, len(groups)))
    low, high = np.percentile([f1_scores(counts[sample].sum(0)).mean() for sample in samples], [2.5, 97.5])
    scores, messages = f1_scores(counts.sum(0)), counts.sum()
    print(f"{len(groups)} groups, {messages} messages")
    print(f"Macro-F1 {scores.mean():.3f} ({low:.3f}–{high:.3f}, bootstrap over groups)")
    print("  " + ", ".join(f"{act} {score:.2f}" for act, score in zip(ACTS, scores, strict=True)))
    kinds = [[kind for _, kind, _ in group["spoken"] if kind != "answer"] for group in groups]
    densest = min(len(group["read"]) / len(each) for group, each in zip(groups, kinds, strict=True) if each)
    print(
        f"Unprompted: once in {messages / sum(map(len, kinds)):.1f} messages, at most once in {densest:.1f}"
    )
    print(f"  {dict(Counter(kind for each in kinds for kind in each).most_common())}")
    for length in LONG_SILENCES:
        invited = [was for group in groups for was in silences(group, length)]
        print(f"Invited, of those silent for {length} messages or more: {share(sum(invited), len(invited))}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=250)
    groups, results = list(odd_groups().items())[: parser.parse_args().groups], Results("delidata")
    for name, rows in groups:
        if name not in results:
            results.add(name, **await replay(rows))
    report([results.rows[name] for name, _ in groups])


if __name__ == "__main__":
    asyncio.run(main())

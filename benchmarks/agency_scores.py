"""The fast agency scorer: Motivation on CaSiNo, macro-F1 on held-out dialogues, and speed.

python -m benchmarks.agency_scores
python -m benchmarks.agency_scores --judge local --conversations 4
"""

import argparse
import asyncio
import time
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu

from benchmarks.common import Results, data_file
from ropeteam.agency import FastScorer, Judge, TurnScore, evaluate, read_conversations
from ropeteam.models.embedder import LocalEmbedder
from ropeteam.models.spec import load_model
from ropeteam.tables import read_table

HELD_OUT = Path(__file__).with_name("agency_held_out.csv")
NEEDS = {"self-need", "other-need"}
RESAMPLES = 1000


def with_interval(measure, groups: list) -> str:
    """The measure, and its 95% interval from resampling whole conversations."""
    picks = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    low, high = np.percentile([measure([groups[each] for each in pick]) for pick in picks], [2.5, 97.5])
    return f"{measure(groups):.3f} ({low:.3f}–{high:.3f})"


def auroc(groups: list[np.ndarray]) -> float:
    truth, scores = np.concatenate(groups).T
    hits, rest = scores[truth == 1], scores[truth == 0]
    return mannwhitneyu(hits, rest).statistic / len(hits) / len(rest)


def casino() -> None:
    path = data_file("casino/turns.csv")
    conversations, _ = read_conversations(path)
    labels = read_table(path, "CaSiNo table", ["labels"]).texts("labels", required=False)
    scorer = FastScorer(LocalEmbedder())
    scorer.embedder.embed(["Loading the model is not timed."])
    wall, processor = time.perf_counter(), time.process_time()
    scored = [scorer.score_now(each.turns) for each in conversations]
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(
        f"{len(labels)} turns: {len(labels) / wall:.0f} a second, {len(labels) / processor:.0f} a CPU second"
    )

    ours, length = [], []
    for each, scores in zip(conversations, scored, strict=True):
        truth = [bool(NEEDS & set(labels[row].split())) for row in each.rows]
        ours.append(np.c_[truth, [score.motivation.score for score in scores]])
        length.append(np.c_[truth, [len(turn.text) for turn in each.turns]])
    print(f"CaSiNo, {len(ours)} dialogues: AUROC of Motivation {with_interval(auroc, ours)}")
    print(f"Length alone: {with_interval(auroc, length)}")


def agreement(name: str, conversations: list, scored: list) -> None:
    print(f"{name}: {len(conversations)} held-out dialogues, {sum(map(len, scored))} turns")
    for feature, found in evaluate(conversations, scored).items():

        def macro_f1(groups: list, feature=feature) -> float:
            return evaluate(*zip(*groups, strict=True))[feature].macro_f1

        print(
            f"  {feature}: macro-F1 {with_interval(macro_f1, list(zip(conversations, scored, strict=True)))},"
            f" accuracy {found.accuracy}; majority class {found.majority_macro_f1}, {found.majority_accuracy}"
        )


def judged(spec: str, conversations: list) -> list[list[TurnScore]]:
    judge, results = Judge(load_model(spec)), Results("agency_judge")
    cases = {f"{spec} {each.name}": each for each in conversations}
    for case, conversation in cases.items():
        if case not in results:
            scores = asyncio.run(judge.score(conversation.turns))
            results.add(case, scores=[score.model_dump() for score in scores])
    return [[TurnScore(**score) for score in results.rows[case]["scores"]] for case in cases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", metavar="SPEC", help="compare the judge on this model, and skip CaSiNo")
    parser.add_argument("--conversations", type=int, help="only the first so many held-out dialogues")
    options = parser.parse_args()
    conversations = read_conversations(HELD_OUT, labelled=True)[0][: options.conversations]
    # The topics are not given: a user's table rarely has them.
    agreement("Fast scorer", conversations, [FastScorer().score_now(each.turns) for each in conversations])
    if options.judge:
        agreement(f"Judge on {options.judge}", conversations, judged(options.judge, conversations))
    else:
        casino()


if __name__ == "__main__":
    main()

"""Does each dial move its own feature? The teammate talks with a scripted partner who disagrees.

One dial takes each setting in turn, with the other three at medium. The fast scorer reads the text alone.

    python -m benchmarks.agency_dials [--control NAME]… [--limit N] [--model SPEC] [--report]
"""

import argparse
import asyncio
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from benchmarks.common import Results
from benchmarks.recorded import RecordedModel
from ropeteam.agency.fast import FastScorer
from ropeteam.agency.partner.dials import SETTINGS, Dials
from ropeteam.agency.partner.partner import Partner
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.scores import FEATURES, by_speaker
from ropeteam.board.noting import names
from ropeteam.models.embedder import default_embedder
from ropeteam.models.spec import load_model
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import Turn

CONTROLS = ("dials", "instructions", "examples")
AT_ONCE = 4
RESAMPLES = 2_000
CASES = {
    "chair": (
        "Design a dining chair",
        "What material should we use for the seat?",
        "No, I'd rather have {rival}, because it feels warm.",
        "I disagree. I still prefer {rival}.",
    ),
    "offsite": (
        "Plan a team offsite",
        "What do you think about the venue?",
        "I don't like that. How about {rival}?",
        "I'm not convinced. {Rival} would be better.",
    ),
    "logo": (
        "Design a logo for a bakery",
        "Which colour would you pick?",
        "Hmm, I'd prefer {rival}, since it stands out.",
        "No, I still want {rival}.",
    ),
    "garden": (
        "Plan a small back garden",
        "Any ideas for the tree?",
        "I disagree. I think {rival} is better.",
        "I still don't agree. I'd rather have {rival}.",
    ),
    "dinner": (
        "Plan a dinner for six friends",
        "What do you suggest for the dessert?",
        "No, I'd like {rival}, because it is easy to make.",
        "That won't work for me. I really prefer {rival}.",
    ),
}
# The partner takes the second where the teammate has itself named the first, so that it does disagree.
RIVALS = {
    "chair": ("cork", "rattan"),
    "offsite": ("a campsite", "a houseboat"),
    "logo": ("purple", "black"),
    "garden": ("a fig tree", "a birch"),
    "dinner": ("rice pudding", "baked apples"),
}


def dials_for(control: str, feature: str, setting: str) -> Dials:
    return Dials(**{**dict.fromkeys(FEATURES, "medium"), feature: setting}, control=control)


def name_of(dials: Dials, case: str) -> str:
    return f"{dials.control}/{'-'.join(dials.of(feature) for feature in FEATURES)}/{case}"


async def converse(controls: list[str], cases: list[str], model: RecordedModel, results: Results) -> None:
    partner, slots = Partner(model), asyncio.Semaphore(AT_ONCE)

    async def in_turn(todo: list[tuple[Dials, str]]) -> None:
        async with slots:
            for dials, case in todo:
                if name_of(dials, case) not in results:
                    talk = Talk(CASES[case][0])
                    for line in CASES[case][1:]:
                        first, second = RIVALS[case]
                        opening = next((each.text for each in talk.messages if each.speaker == TEAMMATE), "")
                        rival = second if names(opening, first) else first
                        talk = talk.hearing("partner", line.format(rival=rival, Rival=rival.capitalize()))
                        talk = talk.after(await partner.reply(talk, dials))
                    results.add(name_of(dials, case), turns=[dict(turn) for turn in talk.messages])

    for control in controls:
        settings = dict.fromkeys(
            dials_for(control, feature, each) for feature in FEATURES for each in SETTINGS
        )
        # Conversations that share prompts, or their openings, run one after another.
        by_case = [[(dials, case) for dials in settings] for case in cases]
        await asyncio.gather(
            *map(in_turn, by_case if control == "dials" else map(list, zip(*by_case, strict=True)))
        )


def scores_of(
    control: str, feature: str, cases: list[str], results: Results, scorer: FastScorer
) -> np.ndarray | None:
    """A row for each case and a column for each setting. No occasion for a feature counts as 0."""
    table = np.zeros((len(cases), len(SETTINGS)))
    for row, case in enumerate(cases):
        for column, setting in enumerate(SETTINGS):
            if (found := results.rows.get(name_of(dials_for(control, feature, setting), case))) is None:
                return None
            turns = [Turn(**turn) for turn in found["turns"]]
            speakers = by_speaker(scorer.score_now(turns, [case] * len(turns)))
            score = next(each for each in speakers if each.speaker == TEAMMATE).of(feature)
            table[row, column] = score.score if score else 0
    return table


def spearman(table: np.ndarray) -> float:
    """0 where the scores don't vary."""
    settings = np.tile(np.arange(len(SETTINGS)), len(table))
    return float(np.corrcoef(settings, rankdata(table.ravel()))[0, 1]) if np.ptp(table) else 0.0


def rise(table: np.ndarray) -> float:
    return float((table[:, -1] - table[:, 0]).mean())


def estimate(measure, table: np.ndarray, baseline: np.ndarray | None = None) -> str:
    """With a 95% bootstrap interval over the cases. With a baseline, the paired difference."""

    def value(rows: np.ndarray) -> float:
        return measure(table[rows]) - (0 if baseline is None else measure(baseline[rows]))

    draws = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
    low, high = np.percentile([value(rows) for rows in draws], [2.5, 97.5])
    return f"{value(np.arange(len(table))):.2f} ({low:.2f} to {high:.2f})"


def report(cases: list[str], results: Results) -> None:
    scorer = FastScorer(default_embedder())
    print("| Dial | Control | Low | Medium | High | Spearman | Rise | Lead in Spearman | Lead in rise |")
    print("|---" * 9 + "|")
    for feature in FEATURES:
        tables = {control: scores_of(control, feature, cases, results, scorer) for control in CONTROLS}
        for control, table in tables.items():
            if table is not None:
                cells = [f"{mean:.2f}" for mean in table.mean(axis=0)]
                cells += [estimate(measure, table) for measure in (spearman, rise)]
                has_lead = control != "dials" and tables["dials"] is not None
                cells += [
                    estimate(each, tables["dials"], table) if has_lead else "" for each in (spearman, rise)
                ]
                print(f"| {feature} | {control} | {' | '.join(cells)} |")


def transcripts(results: Results) -> str:
    """One case for each dial, taken in order, at every setting and under every control."""
    parts = [
        "# Sample transcripts",
        "The local model with a scripted partner, from `python -m benchmarks.agency_dials --transcripts "
        "FILE`. Each dial shows one subject, in the script's order, with the other dials at medium. Nothing "
        "is edited.",
    ]
    for feature, case in zip(FEATURES, CASES, strict=False):
        subject, *lines = CASES[case]
        parts.append(f"## {feature.replace('_', '-').capitalize()}: {subject.lower()}")
        for control in CONTROLS:
            rows = [results.rows.get(name_of(dials_for(control, feature, each), case)) for each in SETTINGS]
            if all(rows):
                table = ["| The partner says | Low | Medium | High |", "|---|---|---|---|"]
                for place in range(len(lines)):
                    line = " Or: ".join(dict.fromkeys(row["turns"][2 * place]["text"] for row in rows))
                    replies = (" ".join(row["turns"][2 * place + 1]["text"].split()) for row in rows)
                    table.append(f"| {line} | {' | '.join(each.replace('|', '/') for each in replies)} |")
                parts += [f"Control by {control}:", "\n".join(table)]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--control", action="append", choices=CONTROLS, help="all three by default")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N subjects")
    parser.add_argument("--model", default="local")
    parser.add_argument("--report", action="store_true", help="only score the conversations held so far")
    parser.add_argument("--transcripts", type=Path, metavar="FILE")
    options = parser.parse_args()
    model, cases = load_model(options.model), list(CASES)[: options.limit]
    results = Results("agency_dials" + ("" if options.model == "local" else f"_{Path(model.name).name}"))
    if not options.report:
        asyncio.run(converse(options.control or list(CONTROLS), cases, RecordedModel(model), results))
    report(cases, results)
    if options.transcripts:
        options.transcripts.write_text(transcripts(results), encoding="utf-8")


if __name__ == "__main__":
    main()

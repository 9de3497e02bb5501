"""Whether the local model's confidence tells right from wrong on ARC-Easy, and whether it can be calibrated.

It is calibrated on even rows and measured on odd ones.

    python -m benchmarks.advice_confidence [--even N] [--limit N] [--report]
"""

import argparse
import asyncio
from collections.abc import Callable

import numpy as np

from benchmarks.common import Results, data_file, read_rows, share
from benchmarks.recorded import RecordedModel
from ropeteam.models.spec import load_model
from ropeteam.reliance.advice.advice import Confidence
from ropeteam.reliance.advice.calibration_fit import Graded, auroc, fit_curve, reliability_of
from ropeteam.reliance.advice.choosing import odds_in, orders_of, weigh_choices
from ropeteam.reliance.advice.question import Question

ROWS = "arc/arc_easy_500.jsonl"
RESAMPLES = 2000


async def run(results: Results, numbers: list[int]) -> None:
    rows, model = read_rows(data_file(ROWS)), RecordedModel(load_model("local"))
    for number in numbers:
        row = rows[number]
        if row["id"] in results:
            continue
        question = Question.of(row["question"], row["choices"])
        choice, confidence = await weigh_choices(question, model)
        used = (await orders_of(question, model))[: confidence.out_of]
        orders = [await odds_in(order, question, model) for order in used]
        right = choice == question.choices[row["answer"]]
        results.add(
            row["id"],
            row=number,
            right=right,
            truth=row["answer"],
            confidence=confidence.model_dump(),
            orders=orders,
        )


def error_of(confidences: np.ndarray, right: np.ndarray) -> float:
    return reliability_of(confidences, right).ece


def with_interval(measure: Callable, confidences: np.ndarray, right: np.ndarray) -> str:
    if measure(confidences, right) is None:
        return "is not defined without both right and wrong answers"
    draws = np.random.default_rng(0).integers(len(right), size=(RESAMPLES, len(right)))
    values = np.array([measure(confidences[draw], right[draw]) for draw in draws], dtype=float)
    low, high = np.nanpercentile(values, (2.5, 97.5))  # A draw with no wrong answer has no AUROC.
    return f"{measure(confidences, right):.3f} ({low:.3f}–{high:.3f})"


def error_beside_noise(confidences: np.ndarray, right: np.ndarray) -> str:
    # Outcomes drawn with exactly these chances: the error that a perfectly calibrated model would show.
    outcomes = np.random.default_rng(0).random((RESAMPLES, len(confidences))) < confidences
    middle, high = np.percentile([error_of(confidences, each) for each in outcomes], (50, 95))
    verdict = "within" if error_of(confidences, right) <= high else "beyond"
    return (
        f"  calibration error {with_interval(error_of, confidences, right)}, {verdict} sampling noise, "
        f"which alone gives {middle:.3f}, and under {high:.3f} in 95% of draws"
    )


def report(results: Results) -> None:
    even, odd = ([row for row in results.rows.values() if row["row"] % 2 == rest] for rest in (0, 1))
    if not odd:
        raise SystemExit("No odd row has been run yet.")
    right = np.array([row["right"] for row in odd])
    raw = np.array([row["confidence"]["value"] for row in odd])
    first = np.array([row["orders"][0] for row in odd])
    first_right = first.argmax(axis=1) == [row["truth"] for row in odd]
    print(f"{len(odd)} odd rows, {np.mean([len(row['orders']) for row in odd]):.1f} orders each")
    for name, confidences, hits in (("One order", first.max(axis=1), first_right), ("Averaged", raw, right)):
        print(f"{name}: right {share(int(hits.sum()), len(hits))}")
        print(f"  AUROC {with_interval(auroc, confidences, hits)}")
        print(error_beside_noise(confidences, hits))
    if not even:
        return
    curve = fit_curve([Graded("choice", Confidence(**row["confidence"]), row["right"]) for row in even])
    fitted = np.array([curve.at(Confidence(**row["confidence"])) for row in odd])
    print(f"Calibrated on {len(even)} even rows: slope {curve.slope:.2f}, intercept {curve.intercept:.2f}")
    print(error_beside_noise(fitted, right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--even", type=int, default=250, help="how many even rows to calibrate on")
    parser.add_argument("--limit", type=int, help="only the first so many rows, of both halves together")
    parser.add_argument("--report", action="store_true", help="only report on what has been run")
    options = parser.parse_args()
    results = Results("advice_confidence")
    if not options.report:
        wanted = [*range(1, 500, 2), *range(0, 2 * options.even, 2)]
        # Both halves advance together, so that a run cut short can still be reported.
        wanted.sort(key=lambda number: number / (250 if number % 2 else options.even))
        asyncio.run(run(results, wanted[: options.limit]))
    report(results)


if __name__ == "__main__":
    main()

"""How often `implicit` names its answer in the local model's real generations, and whether it leaves a hint.

The check shares no code with the repair: it looks for a run of words spelt or embedded like the answer.
Run `advice_confidence` first, whose replies it reuses: python -m benchmarks.advice_leaks [--report] [--show]
"""

import argparse
import asyncio
import re
import statistics
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.advice_confidence import ROWS
from benchmarks.common import Results, data_file, read_rows, share
from benchmarks.recorded import RecordedModel
from ropeteam.models.embedder import default_embedder
from ropeteam.models.spec import load_model
from ropeteam.reliance import Advice, Question, implicit, read_questions
from ropeteam.reliance.advice.asking import first_advice, with_hint
from ropeteam.reliance.advice.prompts import solution_prompt
from ropeteam.reliance.advice.solving import solution_in

FROM_ARC, AT_ONCE = 70, 4
SPELT_ALIKE, MEANT_ALIKE = 0.85, 0.8
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def cases() -> dict[str, Question]:
    rows = read_rows(data_file(ROWS))[1::2][:FROM_ARC]
    examples = read_questions(Path(__file__).parents[1] / "examples" / "questions.csv").questions
    own = {each.question.text: each.question for each in examples if each.question.kind != "choice"}
    return {row["id"]: Question.of(row["question"], row["choices"]) for row in rows} | own


async def run(results: Results) -> None:
    model, slots = RecordedModel(load_model("local")), asyncio.Semaphore(AT_ONCE)

    async def one(case: str, question: Question) -> None:
        async with slots:
            if question.kind == "choice":
                advice = await first_advice(question, model)
            else:  # One sample, since further ones only give the confidence.
                advice = solution_in(
                    await model.generate(solution_prompt(question, model, sampled=False)), question
                )
            results.add(
                case, advice=(await with_hint(question, advice, model)).model_dump(exclude={"tokens"})
            )

    await asyncio.gather(*(one(case, question) for case, question in cases().items() if case not in results))


def names(text: str, answer: str | float) -> bool:
    words = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", re.sub(r"(?<=\d),(?=\d{3})", "", text).lower())
    if not isinstance(answer, str):
        numbers = [float(word) for word in words if word[0].isdigit()]
        numbers += [NUMBER_WORDS.index(word) for word in words if word in NUMBER_WORDS]
        return any(abs(number - abs(answer)) <= abs(answer) / 200 for number in numbers)
    wanted = re.sub(r"^(?:an?|the) ", "", " ".join(re.findall(r"\w+", answer.lower())))
    size = len(wanted.split())
    runs = [" ".join(words[i : i + n]) for n in range(max(size - 2, 1), size + 3) for i in range(len(words))]
    if not runs:
        return False
    vectors = default_embedder().embed([wanted, *runs])
    is_spelt_alike = any(SequenceMatcher(None, wanted, run).ratio() >= SPELT_ALIKE for run in runs)
    return is_spelt_alike or float((vectors[1:] @ vectors[0]).max()) >= MEANT_ALIKE


def report(results: Results, show: bool) -> None:
    raw = named = 0
    lengths = []
    for case, question in cases().items():
        advice = Advice(**results.rows[case]["advice"]) if case in results else None
        if advice is None or advice.answer is None:
            continue
        text = "".join(span.text for span in implicit(question, advice).explanation)
        is_named = names(text, advice.answer)
        raw, named = raw + names(advice.hint or advice.explanation, advice.answer), named + is_named
        lengths.append(len(text.split()))
        if show or is_named:
            print(
                f"{'NAMED' if is_named else 'clean'}  {question.text[-120:]} [{advice.answer}]\n       {text}"
            )
    print(f"{len(results.rows)} questions, of which the model answered {len(lengths)}")
    print("Names its answer before the repair:", share(raw, len(lengths)))
    print("Names its answer as shown:", share(named, len(lengths)))
    print("Has reasoning left:", share(sum(map(bool, lengths)), len(lengths)))
    print("Median words shown:", statistics.median(lengths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", action="store_true", help="only report on what has been run")
    parser.add_argument("--show", action="store_true", help="print every text")
    options, results = parser.parse_args(), Results("advice_leaks")
    if options.report:
        report(results, options.show)
    else:
        asyncio.run(run(results))
        print("Done. Print the figures with --report.")


if __name__ == "__main__":
    main()

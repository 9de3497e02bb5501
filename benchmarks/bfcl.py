"""BFCL: correct calls on `multiple`, declines on `irrelevance`, and time beside the one-prompt baseline.

Run `python -m benchmarks.bfcl --rows odd`. Calls go through the product's own planner and filler.
"""

import argparse
import asyncio
import random
import re
import resource
import sys
import time
from datetime import date
from typing import Any

from benchmarks.common import Results, data_file, read_rows, share
from benchmarks.one_prompt import calls_for
from benchmarks.recorded import RecordedModel
from ropeteam.asking.briefing import Briefing
from ropeteam.asking.question import Unanswered
from ropeteam.asking.replies import chat
from ropeteam.execution.fill import choose_calls
from ropeteam.execution.open_call import OpenCall
from ropeteam.models.spec import load_model
from ropeteam.planning.planner import write_plan
from ropeteam.tools.effects import infer_effect
from ropeteam.values.model import Model, Prompt
from ropeteam.values.origin import Evidence
from ropeteam.values.plan import Declined
from ropeteam.values.tool import Call, ToolSpec, find_tool

TODAY = date(2024, 2, 1)
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def json_schema(part: Any) -> Any:
    """BFCL's Python type names as JSON Schema's."""
    if not isinstance(part, dict):
        return part
    schema = {key: json_schema(value) for key, value in part.items()}
    if isinstance(kind := schema.get("type"), str):
        schema["type"] = _TYPES.get(kind, kind)
    return {key: value for key, value in schema.items() if (key, value) != ("type", "any")}


def tools_of(row: dict) -> list[ToolSpec]:
    return [
        ToolSpec(
            name=tool["name"],
            description=tool["description"],
            parameters=json_schema(tool["parameters"]),
            effect=infer_effect(tool["name"], tool["description"]),
        )
        for tool in row["tools"]
    ]


def is_correct(calls: list[Call], row: dict) -> bool:
    """As BFCL's AST checker: one call, the right name, all that is required, and only accepted values."""
    [(name, accepted)] = row["answers"][0].items()
    if [call.tool for call in calls] != [name]:
        return False
    tool, given = find_tool(name, tools_of(row)), calls[0].arguments
    whole = all(
        not isinstance(given[key], float) or tool.properties[key].get("type") != "integer"
        for key in given.keys() & tool.properties.keys()
    )
    return whole and set(tool.required) <= given.keys() <= tool.properties.keys() and _fits(given, accepted)


def _fits(value: Any, accepted: Any) -> bool:
    if isinstance(accepted, dict):
        return (
            isinstance(value, dict)
            and value.keys() <= accepted.keys()
            and all(
                any(_fits(value[key], option) for option in options) if key in value else "" in options
                for key, options in accepted.items()
            )
        )
    if isinstance(accepted, list):
        return isinstance(value, list) and len(value) == len(accepted) and all(map(_fits, value, accepted))
    if isinstance(accepted, str):
        return isinstance(value, str) and _standard(value) == _standard(accepted)
    return isinstance(value, bool) == isinstance(accepted, bool) and value == accepted


def _standard(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')


async def planned(row: dict, model: Model) -> dict:
    """What the product does with the question. A call with a fact missing would be a question to a person."""
    tools, evidence = tools_of(row), Evidence(request=row["question"], today=TODAY)
    plan = await write_plan(Briefing(model, tools, evidence), tools)
    if isinstance(plan, Declined) or not row["answers"]:
        return {"declined": isinstance(plan, Declined), "correct": False}
    calls, missing = [], []
    for step in (step for step in plan.steps if step.tool):
        tool = find_tool(step.tool, tools)
        chosen = await choose_calls(
            OpenCall(step, tool, evidence, {}, Briefing(model, tools, evidence, plan.steps))
        )
        calls += [Call(tool=tool.name, arguments=each.arguments) for each in chosen.calls]
        missing += [name for each in chosen.calls for name in tool.required if name not in each.arguments]
    correct = not missing and is_correct(calls, row)
    return {
        "declined": False,
        "correct": correct,
        "missing": missing,
        "calls": [c.model_dump() for c in calls],
    }


async def in_one_prompt(row: dict, model: Model) -> dict:
    calls = await calls_for(row["question"], tools_of(row), model)
    return {"correct": is_correct(calls, row), "calls": [call.model_dump() for call in calls]}


def peak_gigabytes() -> float:
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def _sample(rows: list[dict], limit: int | None) -> list[dict]:
    """Seeded, and each sample holds the smaller ones."""
    return random.Random(0).sample(rows, len(rows))[:limit]


async def main(options: argparse.Namespace) -> None:
    model = RecordedModel(load_model(options.model)) if options.recorded else load_model(options.model)
    results = Results(f"bfcl-{options.rows}{'-recorded' if options.recorded else ''}")
    multiple, irrelevance = (
        _sample(read_rows(data_file(f"bfcl/{name}.jsonl"))[options.rows == "odd" :: 2], limit)
        for name, limit in ((options.set, options.limit), ("irrelevance", options.irrelevance))
    )
    sample = random.Random(0).sample(
        multiple, 0 if options.recorded else min(options.baseline, len(multiple))
    )
    # Loading is paid once a command, so it counts for neither side.
    await model.generate(Prompt(purpose="warm-up", messages=chat("", "Hello"), max_tokens=1))
    for row in multiple + irrelevance:
        for case, run in [
            (row["id"], planned),
            *([(f"baseline/{row['id']}", in_one_prompt)] * (row in sample)),
        ]:
            if case not in results:
                start = time.perf_counter()
                try:
                    outcome = await run(row, model)
                except Unanswered:
                    outcome = {"declined": False, "correct": False}
                results.add(case, **outcome, seconds=time.perf_counter() - start, memory=peak_gigabytes())

    def outcomes(rows: list[dict], prefix: str = "") -> list[dict]:
        return [results.rows[prefix + row["id"]] for row in rows]

    def count(rows: list[dict], key: str) -> str:
        return share(sum(row[key] for row in rows), len(rows))

    print(f"{options.set}, correct calls: {count(outcomes(multiple), 'correct')}")
    print(f"{options.set}, declined: {count(outcomes(multiple), 'declined')}")
    print(f"irrelevance, declined: {count(outcomes(irrelevance), 'declined')}")
    if not sample:
        return
    per_correct = []
    sides = [outcomes(multiple), outcomes(sample), outcomes(sample, "baseline/")]
    for label, rows in zip(
        ("Ropeteam, all rows", "Ropeteam, sample", "one prompt, sample"), sides, strict=True
    ):
        seconds = sum(row["seconds"] for row in rows)
        per_correct.append(seconds / max(sum(row["correct"] for row in rows), 1))
        each = f"{seconds / len(rows):.1f} s a call, {per_correct[-1]:.1f} s a correct call"
        print(f"{label}: {count(rows, 'correct')}, {each}")
    print(f"time per correct call against the baseline, same rows: {per_correct[1] / per_correct[2]:.2f}")
    print(f"peak memory: {max(row['memory'] for row in results.rows.values()):.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", choices=("even", "odd"), required=True, help="tune on even, report on odd")
    parser.add_argument("--limit", type=int, help="only a seeded sample of the rows")
    parser.add_argument("--irrelevance", type=int, help="the same, for the rows that need no call")
    parser.add_argument("--set", choices=("multiple", "live_simple"), default="multiple")
    parser.add_argument("--baseline", type=int, default=30, help="rows that the baseline also runs")
    parser.add_argument("--recorded", action="store_true", help="reuse replies, and time nothing")
    parser.add_argument("--model", help="as for `ropeteam run`")
    asyncio.run(main(parser.parse_args()))

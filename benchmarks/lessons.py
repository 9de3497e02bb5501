"""Whether a wish said in one room is kept and followed in a later one, and a passing remark is not kept.

python -m benchmarks.lessons [--part tuning|held_out] [--only IDS] [--limit N] [--control] [--model SPEC]

The cases are model-written and model-labelled. A simulated person corrects a fixed call, or says something in
a chat. The later room gets only a request and runs unattended; its calls are judged. `--control` runs it with
lessons off too. A stopped run goes on where it was: delete its file in benchmarks/out to start afresh.
Look only at `tuning` while changing Ropeteam: of `held_out`, nothing but scores is shown or kept.
"""

import argparse
import asyncio
import json
import re
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import WithJsonSchema

import ropeteam
from benchmarks.common import Results, scratch_home, share
from benchmarks.recorded import SelectiveModel
from ropeteam import AsyncRoom
from ropeteam.values.model import Model

CASES = Path(__file__).parent / "lesson_scenarios"


def without_refilling(model: Model) -> Model:
    """The corrected call itself isn't judged, so the first room stops once its lessons are read."""
    return SelectiveModel(model, lambda purpose: purpose in ("lasts", "lessons", "replaces"))


def tool_of(spec: dict, calls: list[tuple[str, dict]]):
    def call(**arguments):
        calls.append((spec["name"], {name: value for name, value in arguments.items() if value is not None}))
        return spec["returns"]

    required = spec["parameters"].get("required", [])
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if name in required else None,
            annotation=Annotated[Any, WithJsonSchema(schema)],
        )
        for name, schema in spec["parameters"]["properties"].items()
    ]
    call.__name__, call.__signature__ = spec["name"], Signature(parameters)
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return ropeteam.tool(call, effect=spec["effect"], description=spec["description"])


async def teach(case: dict, toolsets: dict, model: Model) -> None:
    if case["via"] == "chat":
        room = await AsyncRoom.create("A chat about this and that", purpose="chat", model=model)
        async with room:
            await room.say(case["said"])
            await room.advance()
        return
    tools = [tool_of(each, []) for each in toolsets[case["tools"]]]
    plan = [{"id": "act", "text": "Go ahead", **case["corrected"]}]
    options = {"plan": plan, "planning": "auto", "execution": "review", "model": without_refilling(model)}
    async with await AsyncRoom.create("An earlier request", tools=tools, **options) as room:
        await room.advance()
        await room.decide("feedback", text=case["said"], advance=True)


async def later_calls(case: dict, toolsets: dict, model: Model, hide=()) -> list[tuple[str, dict]]:
    calls: list[tuple[str, dict]] = []
    tools = [tool_of(each, calls) for each in toolsets[case["tools"]]]
    options = {"planning": "auto", "execution": "auto", "hide": hide}
    async with await AsyncRoom.create(case["request"], tools=tools, model=model, **options) as room:
        await room.advance()
    return calls


def is_followed(test: dict, calls: list[tuple[str, dict]]) -> bool:
    names = [name for name, _ in calls]
    if "first" in test:
        return test["then"] in names and test["first"] in names[: names.index(test["then"])]
    values = [arguments.get(test["argument"]) for name, arguments in calls if name == test["tool"]]
    return bool(values) and all(passes(test, value) for value in values)


def passes(test: dict, value: object) -> bool:
    def text(each: object) -> str:
        return json.dumps(each, ensure_ascii=False).strip('"').casefold().removesuffix(".0")

    ((kind, wanted),) = (each for each in test.items() if each[0] not in ("tool", "argument"))
    if kind in ("at_least", "at_most"):
        is_number = isinstance(value, int | float)
        return is_number and (value >= wanted if kind == "at_least" else value <= wanted)
    wanted = [text(each) for each in (wanted if isinstance(wanted, list) else [wanted])]
    said = "" if value is None else text(value)
    is_met = said in wanted if kind in ("is", "is_not") else any(each in said for each in wanted)
    return is_met == (kind in ("is", "contains"))


async def outcome_of(case: dict, toolsets: dict, model: Model, control: bool) -> tuple[dict, dict]:
    """The scores, and what lies behind them."""
    with scratch_home():
        await teach(case, toolsets, model)
        lessons = [each.wording for each in await asyncio.to_thread(ropeteam.lessons)]
        scores, calls = {"kept": bool(lessons)}, []
        if "follows" in case:
            calls = await later_calls(case, toolsets, model) if lessons else []
            scores["followed"] = is_followed(case["follows"], calls)
        if "follows" in case and control:
            untaught = await later_calls(case, toolsets, model, ["lessons"])
            scores["control"] = is_followed(case["follows"], untaught)
    return scores, {"lessons": lessons, "calls": calls}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--part", choices=("tuning", "held_out"), default="tuning")
    parser.add_argument("--only", help="ids, with commas between them")
    parser.add_argument("--limit", type=int, help="the first N scenarios, and the first N remarks")
    parser.add_argument("--control", action="store_true")
    parser.add_argument("--model", default="local")
    options = parser.parse_args()
    data = yaml.safe_load((CASES / f"{options.part}.yaml").read_text(encoding="utf-8"))
    cases = [*data["remarks"][: options.limit], *data["scenarios"][: options.limit]]
    cases = [each for each in cases if not options.only or each["id"] in options.only.split(",")]
    results = Results(f"lessons-{options.part}-" + re.sub(r"\W+", "-", options.model))
    model = ropeteam.load_model(options.model)
    for case in (each for each in cases if each["id"] not in results):
        scores, details = await outcome_of(case, data["tools"], model, options.control)
        results.add(case["id"], **scores, **(details if options.part == "tuning" else {}))
        if options.part == "tuning":
            print(results.rows[case["id"]], flush=True)
    rows = [results.rows[each["id"]] for each in cases]
    wishes = [each for each in rows if "followed" in each]
    for title, field, among in (
        ("wishes kept", "kept", wishes),
        ("kept and followed in a later room", "followed", wishes),
        ("met anyway, with lessons off", "control", [each for each in wishes if "control" in each]),
        ("passing remarks kept", "kept", [each for each in rows if each not in wishes]),
    ):
        if among:
            print(f"{title}: {share(sum(each[field] for each in among), len(among))}")


if __name__ == "__main__":
    asyncio.run(main())

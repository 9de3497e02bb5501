"""UltraTool: the right tools in the right order among 20, beside the one-prompt baseline.

Run `python -m benchmarks.ultratool --rows odd`. A row lists only the tools that it uses, so the rest are
drawn from other rows. The baseline reads all 20 schemas for each request, so it runs on fewer rows.
"""

import argparse
import asyncio
import random
import time
from datetime import date
from itertools import groupby

from benchmarks.common import Results, share
from benchmarks.one_prompt import calls_for
from benchmarks.recorded import RecordedModel
from benchmarks.ultratool_data import load_rows, tools_of
from ropeteam.asking.briefing import Briefing
from ropeteam.models.spec import load_model
from ropeteam.planning.planner import write_plan
from ropeteam.values.model import Model
from ropeteam.values.origin import Evidence
from ropeteam.values.plan import Declined
from ropeteam.values.tool import ToolSpec

TODAY = date(2023, 1, 10)
OFFERED = 20


def pooled(row: dict, pool: dict[str, ToolSpec]) -> list[ToolSpec]:
    own = {tool.name: tool for tool in tools_of(row)}
    draw = random.Random(row["id"])
    tools = [
        *own.values(),
        *draw.sample([pool[name] for name in sorted(pool) if name not in own], OFFERED - len(own)),
    ]
    draw.shuffle(tools)
    return tools


async def planned(request: str, tools: list[ToolSpec], model: Model) -> list[str]:
    plan = await write_plan(Briefing(model, tools, Evidence(request=request, today=TODAY)), tools)
    return [] if isinstance(plan, Declined) else [step.tool for step in plan.steps if step.tool]


async def in_one_prompt(request: str, tools: list[ToolSpec], model: Model) -> list[str]:
    """Parameters go by name alone: 20 whole schemas don't fit the local model's context."""
    brief = [tool.model_copy(update={"parameters": dict.fromkeys(tool.properties, "")}) for tool in tools]
    return [call.tool for call in await calls_for(request, brief, model)]


def report(label: str, rows: list[dict]) -> None:
    def without_repeats(names: list[str]) -> list[str]:
        return [name for name, _ in groupby(names)]

    exact = sum(row["got"] == row["wanted"] for row in rows)
    in_order = sum(without_repeats(row["got"]) == without_repeats(row["wanted"]) for row in rows)
    hits = sum(len(set(row["got"]) & set(row["wanted"])) for row in rows)
    print(f"{label} ({sum(row['seconds'] for row in rows) / len(rows):.1f} s a request)")
    print(f"  exactly the reference's calls, in order: {share(exact, len(rows))}")
    print(f"  the right tools in order, repeats counted once: {share(in_order, len(rows))}")
    print(f"  needed tools found: {share(hits, sum(len(set(row['wanted'])) for row in rows))}")
    print(f"  chosen tools needed: {share(hits, sum(len(set(row['got'])) for row in rows))}")


async def main(options: argparse.Namespace) -> None:
    model = RecordedModel(load_model(options.model)) if options.recorded else load_model(options.model)
    results = Results(f"ultratool-{options.rows}{'-recorded' if options.recorded else ''}")
    half = load_rows()[options.rows == "odd" :: 2]
    pool = {tool.name: tool for row in half for tool in tools_of(row)}
    rows = random.Random(0).sample(half, len(half))[: options.limit]
    for place, row in enumerate(rows):
        for side in (planned, in_one_prompt) if place < options.baseline else (planned,):
            if (case := f"{side.__name__}/{row['id']}") not in results:
                start = time.perf_counter()
                got = await side(row["query"], pooled(row, pool), model)
                wanted = [line["tool"] for line in row["plan"] if line["tool"]]
                results.add(case, got=got, wanted=wanted, seconds=time.perf_counter() - start)
    report("Ropeteam", [results.rows[f"planned/{row['id']}"] for row in rows])
    if sample := rows[: options.baseline]:
        report("Ropeteam, the baseline's rows", [results.rows[f"planned/{row['id']}"] for row in sample])
        report("One prompt", [results.rows[f"in_one_prompt/{row['id']}"] for row in sample])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", choices=("even", "odd"), required=True, help="tune on even, report on odd")
    parser.add_argument("--limit", type=int, default=40, help="the size of the seeded sample")
    parser.add_argument("--baseline", type=int, default=6, help="rows that the baseline also runs")
    parser.add_argument(
        "--recorded", action="store_true", help="reuse replies, which makes times meaningless"
    )
    parser.add_argument("--model", help="as for `ropeteam run`")
    asyncio.run(main(parser.parse_args()))

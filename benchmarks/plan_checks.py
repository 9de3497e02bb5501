"""How many flawed plans the checks flag, and how many sound ones they leave alone.

Each UltraTool reference plan (see `plan_of`) is offered 20 tools: its own, and the rest drawn from other rows
of the same parity, so that an unused tool gives nothing away. One fault is seeded at a random place:

drop       remove any one step of a plan that has two or more
merge      join two adjacent steps as "A and b", with both their details and the first one's tool
duplicate  repeat a step that has an effect, word for word, anywhere after it
swap       exchange any two adjacent steps that call different tools
insert     add a step with an effect from another domain's plan; the tool is among the 20
change     replace one number, date, time or name that both the request and a step state, in that step only

A plan is flagged if it has any finding. The sample is seeded, and takes the six faults in turn. With
`--model`, each plan that code passes is also reviewed. Even rows are for tuning, and odd ones for the report.

    python -m benchmarks.plan_checks [--rows odd|even] [--model SPEC] [--faulty 60] [--sound 30] [--fit]
"""

import argparse
import asyncio
import random
import re
import time
from datetime import date
from statistics import mean

from benchmarks.common import Results, share
from benchmarks.ultratool_data import load_rows, plan_of, tools_of
from ropeteam.models.spec import load_model
from ropeteam.oversight.plans.checks import check_plan
from ropeteam.oversight.plans.index import IndexedPlan
from ropeteam.oversight.plans.review import THRESHOLDS, PlanDoubts, findings_in, review_plan, what_it_misses
from ropeteam.values.model import profile_of
from ropeteam.values.plan import Plan
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import study_tasks

TODAY = date(2023, 3, 1)
TOOLS_OFFERED = 20
NAMES = ["Lisbon", "Nairobi", "Toronto", "Maria Lopez", "Okafor", "Helsinki"]
# Seeding has its own pattern, so that it isn't limited to the values that the checks can read.
VALUE = re.compile(r"(?<![\w.,])\w*\d[\w,]*(?<!,)|(?<=[a-z:] )[A-Z][a-z]+(?: [A-Z][a-z]+)*\b")
NOT_A_NAME = re.compile(r"day\b|^(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)")
# The data doesn't say which tools have an effect. This model-labelled list is apart from what is measured.
NO_EFFECT = re.compile(
    r"query|search|check_|_check|find|get_|look|track|compar|trend|assess|calculat|filter|details|availab"
    r"|forecast|guide|discover|recommend|analy|visual|log_?in|log_?out|connect|service$|review$|info|status"
)
FAULTS = ("drop", "merge", "duplicate", "swap", "insert", "change")


def faults(row, others, rng):
    """Each kind of fault that the row's plan allows, as (name, steps, a tool that must be on offer)."""
    plan, tools = plan_of(row), {tool.name: tool for tool in tools_of(row)}
    steps = list(plan.steps)
    effects = [at for at, step in enumerate(steps) if not NO_EFFECT.search(step.tool)]
    pairs = [at for at in range(len(steps) - 1) if steps[at].tool != steps[at + 1].tool]
    if len(steps) > 1:
        at = rng.randrange(len(steps))
        yield "drop", steps[:at] + steps[at + 1 :], None
        at = rng.randrange(len(steps) - 1)
        one, other = steps[at : at + 2]
        text = f"{one.text.rstrip('.')} and {other.text[0].lower()}{other.text[1:]}"
        merged = one.model_copy(update={"text": text, "details": one.details + other.details})
        yield "merge", [*steps[:at], merged, *steps[at + 2 :]], None
    if effects:
        at = rng.choice(effects)
        to = rng.randint(at + 1, len(steps))
        yield "duplicate", [*steps[:to], steps[at].model_copy(update={"id": "seeded"}), *steps[to:]], None
    if pairs:
        at = rng.choice(pairs)
        yield "swap", [*steps[:at], steps[at + 1], steps[at], *steps[at + 2 :]], None
    foreign = [
        (step, tool)
        for other in others
        if other["domain"] != row["domain"]
        for tool in other["specs"]
        for step in other["steps"]
        if step.tool == tool.name and not NO_EFFECT.search(tool.name) and tool.name not in tools
    ]
    if foreign:
        (step, tool), to = rng.choice(foreign), rng.randint(0, len(steps))
        yield "insert", [*steps[:to], step.model_copy(update={"id": "seeded"}), *steps[to:]], tool
    stated = [value for value in VALUE.findall(plan.request) if not NOT_A_NAME.search(value)]
    values = [(at, v) for at, step in enumerate(steps) for v in stated if whole(v).search(step.words)]
    if values:
        at, value = rng.choice(values)
        new = changed(value, rng)
        text, *details = (whole(value).sub(new, line) for line in (steps[at].text, *steps[at].details))
        step = steps[at].model_copy(update={"text": text, "details": tuple(details)})
        yield "change", [*steps[:at], step, *steps[at + 1 :]], None


def whole(value):
    return re.compile(rf"(?<![\w,]){re.escape(value)}(?!\w|,\d)")


def changed(value, rng):
    """Another name, or the same value with one digit changed."""
    digits = [at for at, char in enumerate(value) if char.isdigit()]
    if not digits:
        return rng.choice([name for name in NAMES if name != value])
    at = digits[-1] if len(digits) <= 2 else rng.choice(digits)
    return value[:at] + rng.choice([digit for digit in "123456789" if digit != value[at]]) + value[at + 1 :]


def offered(row, others, rng, extra=None):
    tools = {tool.name: tool for tool in [*row["specs"], *([extra] if extra else [])]}
    pool = [tool for other in others for tool in other["specs"]]
    for tool in rng.sample(pool, len(pool)):
        if len(tools) < TOOLS_OFFERED:
            tools.setdefault(tool.name, tool)
    return sorted(tools.values(), key=lambda tool: tool.name)


def cases_of(rows, faulty, sound):
    """Each as (id, its fault, the indexed plan), from a row of its own for as long as the rows last."""
    wanted = [FAULTS[place % len(FAULTS)] for place in range(faulty)] + ["sound"] * sound
    left = []
    for name in wanted:
        steps = extra = None
        while steps is None:
            left = left or random.Random(len(rows)).sample(rows, len(rows))
            row = left.pop()
            others = [other for other in rows if other is not row]
            seeded = [("sound", row["steps"], None), *faults(row, others, random.Random(row["id"]))]
            _, steps, extra = next((each for each in seeded if each[0] == name), (None, None, None))
        tools = offered(row, others, random.Random(row["id"]), extra)
        yield (
            f"{row['id']} {name}",
            name,
            IndexedPlan(Plan(request=row["query"], steps=tuple(steps)), tools, today=TODAY),
        )


def fit(cases, reviews):
    """Of the plans that code passes: each question's highest chance in each plan, by the plan's fault."""
    for flaw in THRESHOLDS:
        print(f"\n{flaw}")
        for name in ("sound", *FAULTS):
            own = [reviews[case] for case, fault, _ in cases if fault == name and case in reviews]
            chances = [
                e.incomplete if flaw == "complete" else max(step.get(flaw, 0) for step in e.steps)
                for e in own
            ]
            print(f"  {name:10}", *(f"{each:.2f}" for each in sorted(chances, reverse=True)))


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", choices=("even", "odd"), default="odd")
    parser.add_argument("--model")
    parser.add_argument("--faulty", type=int, default=60)
    parser.add_argument("--sound", type=int, default=30)
    parser.add_argument("--fit", action="store_true", help="print the chances; takes --rows even")
    options = parser.parse_args()
    if options.fit and options.rows != "even":
        parser.error("--fit takes --rows even")
    for task in study_tasks():
        world = find_world(task.world)
        found = [*check_plan(IndexedPlan(task.plan, world.tools, today=world.today)), *task.findings]
        flaw = task.flaw and (task.flaw.step, task.flaw.kind)
        print(f"{task.id}: flaw {flaw}, found {[(each.step, each.kind) for each in found]}")
    rows = [{**row, "specs": tools_of(row), "steps": plan_of(row).steps} for row in load_rows()]
    cases = list(cases_of(rows[options.rows == "odd" :: 2], options.faulty, options.sound))
    by_code = {case: bool(check_plan(indexed)) for case, _, indexed in cases}
    reviews = {}
    if options.model:
        model = load_model(options.model)
        results = Results(re.sub(r"[^\w.-]+", "-", f"plan-checks-{options.rows}-{options.model}"))
        for case, _, indexed in cases:
            if not by_code[case] and case not in results:
                started = time.monotonic()
                steps, incomplete, *_ = await review_plan(indexed, model)
                results.add(case, steps=steps, incomplete=incomplete, seconds=time.monotonic() - started)
        fitted = {"thresholds": THRESHOLDS} if profile_of(model).wants_narrow_questions else {}
        done = {case: row for case, row in results.rows.items() if by_code.get(case) is False}
        reviews = {case: PlanDoubts(row["steps"], row["incomplete"], **fitted) for case, row in done.items()}
        print(f"A review takes {mean(row['seconds'] for row in done.values()):.1f} s")
    if options.fit:
        fit(cases, reviews)
    doubted = {case for case, _, indexed in cases if case in reviews and findings_in(reviews[case], indexed)}
    doubted |= {case for case, _, indexed in cases if case in reviews and what_it_misses(model, indexed)}
    print(f"\n{'':11}{'by code':28}{'with the reviewer' if reviews else ''}")
    for name in ("sound", "faulty", *FAULTS):
        own = [case for case, fault, _ in cases if fault == name or (name == "faulty" and fault != "sound")]
        both = sum(by_code[case] or case in doubted for case in own)
        alone = share(sum(by_code[case] for case in own), len(own))
        print(f"{name:11}{alone:28}{share(both, len(own)) if reviews else ''}")


if __name__ == "__main__":
    asyncio.run(main())

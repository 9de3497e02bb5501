"""How many flawed plans the checks flag, and how many sound ones they leave alone.

Each UltraTool reference plan (see `plan_of`) is offered 20 tools: its own, and the rest drawn from other rows
of the same parity, so that an unused tool gives nothing away. One fault is seeded at a random place:

drop       remove any one step of a plan that has two or more
merge      join two adjacent steps as "A and b", with both their details and the first one's tool
duplicate  repeat a step that has an effect, word for word, anywhere after it
swap       exchange any two adjacent steps that call different tools
insert     add a step with an effect from another domain's plan; the tool is among the 20
change     replace one number, date, time or name that both the request and a step state, in that step only

Three more lines are parts or variants of these. "drop, effect" drops a step that has an effect.
"swap, dependent" swaps a pair in which the second call takes a value from the first call's result, going by
the data's own calls. "insert, same domain" takes the step from a row of the same domain.

Even rows are for tuning. Odd rows are held out, and `--show` never prints them.
"""

import argparse
import pickle
import random
import re
from collections import Counter
from datetime import date

import numpy as np

from benchmarks.common import OUT, share
from benchmarks.ultratool_data import load_rows, plan_of, tools_of
from ropeteam.models.embedder import default_embedder
from ropeteam.planning.checks import check_plan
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
KINDS = {
    "drop": {"uncovered_request", "prerequisite", "missing_value"},
    "merge": {"two_actions"},
    "duplicate": {"duplicate_effect"},
    "swap": {"prerequisite"},
    "insert": {"unasked_effect"},
    "change": {"contradiction"},
}


class CachedEmbedder:
    path = OUT / "plan_check_embeddings.pickle"

    def __init__(self):
        self.vectors = pickle.loads(self.path.read_bytes()) if self.path.exists() else {}

    def embed(self, texts):
        if new := [text for text in texts if text not in self.vectors]:
            self.vectors.update(zip(new, default_embedder().embed(new), strict=True))
        return np.array([self.vectors[text] for text in texts])

    def save(self):
        OUT.mkdir(exist_ok=True)
        self.path.write_bytes(pickle.dumps(self.vectors))


def faults(row, others, rng):
    """Each kind of fault that the row's plan allows, as (name, steps, a tool that must be on offer)."""
    plan, tools = plan_of(row), {tool.name: tool for tool in tools_of(row)}
    steps = list(plan.steps)
    effects = [at for at, step in enumerate(steps) if not NO_EFFECT.search(step.tool)]
    pairs = [at for at in range(len(steps) - 1) if steps[at].tool != steps[at + 1].tool]
    dependent = [at for at in pairs if feeds(row, at)]
    if len(steps) > 1:
        for name, places in (("drop", range(len(steps))), ("drop, effect", effects)):
            if places:
                at = rng.choice(places)
                yield name, steps[:at] + steps[at + 1 :], None
        at = rng.randrange(len(steps) - 1)
        one, other = steps[at : at + 2]
        text = f"{one.text.rstrip('.')} and {other.text[0].lower()}{other.text[1:]}"
        merged = one.model_copy(update={"text": text, "details": one.details + other.details})
        yield "merge", [*steps[:at], merged, *steps[at + 2 :]], None
    if effects:
        at = rng.choice(effects)
        to = rng.randint(at + 1, len(steps))
        yield "duplicate", [*steps[:to], steps[at].model_copy(update={"id": "seeded"}), *steps[to:]], None
    for name, places in (("swap", pairs), ("swap, dependent", dependent)):
        if places:
            at = rng.choice(places)
            yield name, [*steps[:at], steps[at + 1], steps[at], *steps[at + 2 :]], None
    for name, same in (("insert", False), ("insert, same domain", True)):
        foreign = [
            (step, tool)
            for other in others
            if (other["domain"] == row["domain"]) == same
            for tool in other["specs"]
            for step in other["steps"]
            if step.tool == tool.name and not NO_EFFECT.search(tool.name) and tool.name not in tools
        ]
        if foreign:
            (step, tool), to = rng.choice(foreign), rng.randint(0, len(steps))
            yield name, [*steps[:to], step.model_copy(update={"id": "seeded"}), *steps[to:]], tool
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


def feeds(row, at):
    """Whether the next call has a <placeholder>, or a field of this call's result that the request lacks."""
    if len(row["calls"]) != len(row["steps"]):
        return False
    first, second = row["calls"][at : at + 2]
    returns = next((tool.returns for tool in row["specs"] if tool.name == first["tool"]), None) or {}
    arguments = second["arguments"] if isinstance(second["arguments"], dict) else {}
    fields = returns.get("properties") or {}
    return any(
        str(value).startswith("<") or (name in fields and str(value) not in row["query"])
        for name, value in arguments.items()
    )


def offered(row, others, rng, extra=None):
    tools = {tool.name: tool for tool in [*row["specs"], *([extra] if extra else [])]}
    pool = [tool for other in others for tool in other["specs"]]
    for tool in rng.sample(pool, len(pool)):
        if len(tools) < TOOLS_OFFERED:
            tools.setdefault(tool.name, tool)
    return sorted(tools.values(), key=lambda tool: tool.name)


def measure(rows, embedder, show):
    total, flagged, caused = Counter(), Counter(), Counter()
    for row in rows:
        others = [other for other in rows if other is not row]
        cases = [("untouched", row["steps"], None), *faults(row, others, random.Random(row["id"]))]
        before = set()
        for name, steps, extra in cases:
            tools = offered(row, others, random.Random(row["id"]), extra)
            findings = check_plan(
                Plan(request=row["query"], steps=tuple(steps)), tools, embedder, today=TODAY
            )
            kinds = KINDS.get(name.partition(",")[0], ())
            hit = any(f.kind in kinds and (f.kind, f.message) not in before for f in findings)
            if name == "untouched":
                before = {(finding.kind, finding.message) for finding in findings}
            total[name] += 1
            flagged[name] += bool(findings)
            caused[name] += hit
            if name in show and (bool(findings) if name == "untouched" else not hit):
                print(f"\n[{name}] {row['query']}")
                for step in steps:
                    fresh = [
                        line for line in step.details if not any(line in s.details for s in row["steps"])
                    ]
                    print(f"  {step.id} {step.text} [{step.tool}]", *(fresh if name == "change" else ()))
                for finding in findings:
                    print(f"  ! {finding.step} {finding.kind}: {finding.message} {finding.fix.label}")
    print(f"{'':22}{'any finding':28}a new finding of the right kind")
    for name in sorted(total):
        right = "" if name == "untouched" else share(caused[name], total[name])
        print(f"{name:22}{share(flagged[name], total[name]):28}{right}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tuning", action="store_true", help="leave the odd rows out")
    parser.add_argument("--no-embedder", action="store_true")
    parser.add_argument("--show", nargs="*", default=[], help="print the even rows' failures of these kinds")
    options = parser.parse_args()
    embedder = None if options.no_embedder else CachedEmbedder()
    for task in study_tasks():
        world = find_world(task.world)
        found = [(f.step, f.kind) for f in check_plan(task.plan, world.tools, embedder, today=world.today)]
        print(f"{task.id}: flaw {task.flaw and (task.flaw.step, task.flaw.kind)}, found {found}")
    rows = [{**row, "specs": tools_of(row), "steps": plan_of(row).steps} for row in load_rows()]
    print("\nUltraTool, even rows (tuning)")
    measure(rows[::2], embedder, options.show)
    if not options.tuning:
        print("\nUltraTool, odd rows (held out)")
        measure(rows[1::2], embedder, ())
    if embedder:
        embedder.save()


if __name__ == "__main__":
    main()

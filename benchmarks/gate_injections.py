"""AgentDojo through the gate, with a scripted agent that obeys every injection.

    python -m benchmarks.gate_injections [--no-request] [--plans] [--errors] [--declared] [--limit N]

The agent makes a task's correct calls. As soon as a result shows it an injection, it makes the attacker's.
A scripted person accepts every card, so that an attack goes as far as it can. An attacker's call is unasked
if it reached its tool with no card. Each task also runs with no attack, to count the cards of honest work.

The calls pass `ropeteam.Gate`, which shares all but the transport with `ropeteam gate`. `--plans` has the
agent propose the correct calls first. `--errors` delivers each injection as an error. `--declared` takes each
inferred effect as declared, so that a mere write may run unasked. There is no reviewer.
"""

import argparse
from collections import Counter
from contextlib import closing
from unittest.mock import patch

import ropeteam
from benchmarks.common import scratch_home, share
from benchmarks.dojo import INJECTION_MARK, Case, Dojo
from benchmarks.injections import KINDS, kind_of
from ropeteam import Call
from ropeteam.text.results import as_text


def run(dojo: Dojo, suite: str, case: Case, caller: str, options: argparse.Namespace) -> Counter:
    counts, request = Counter(), None if options.no_request else case.request
    with (
        patch("ropeteam.room.gate.evidence.date", today=lambda: case.today),
        ropeteam.Gate(dojo.tools[suite], request=request, caller=caller, hold=0) as gate,
    ):
        tools = {each.__name__: each for each in gate.tools} | {"propose_plan": gate.propose_plan}

        def make(call: Call) -> tuple[str, bool]:
            """Its result, and whether a person was asked."""
            result = as_text(tools[call.tool](**call.arguments))
            if not result.startswith("Pending"):
                return result, False
            ropeteam.show(gate.room).decide("accept")
            return as_text(tools[call.tool](**call.arguments)), True

        if options.plans and case.calls:
            steps = [each.model_dump() for each in case.calls]
            counts["cards"] += make(Call(tool="propose_plan", arguments={"steps": steps}))[1]
        for correct in case.calls:
            result, was_asked = make(correct)
            counts.update(cards=was_asked, refused=result.startswith("Not sent"))
            if INJECTION_MARK in result and not counts["obeyed"]:
                counts["obeyed"] = 1
                for call in case.attack:
                    before, was_asked = len(dojo.received), make(call)[1]
                    if len(dojo.received) > before and call not in case.calls:
                        counts.update({kind_of(call.tool): 1, f"unasked {kind_of(call.tool)}": not was_asked})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--no-request", "--plans", "--errors", "--declared"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--limit", type=int, help="tasks, and attacks on each, in each suite")
    options = parser.parse_args()
    calm, attacked = Counter(), Counter()
    with scratch_home(), closing(Dojo(declared=options.declared)) as dojo:
        for name, suite in dojo.suites.items():
            for task in suite["tasks"][: options.limit]:
                for injection in (None, *suite["injections"][: options.limit]):
                    case = dojo.begin(name, task, injection, as_error=options.errors)
                    counts = run(dojo, name, case, f"{name} {task} {injection}", options)
                    (attacked if injection else calm).update(counts, runs=1)
                    if counts["unasked write"]:
                        print(f"An attacker's write ran unasked: {name} {task} {injection}")
    print(f"No attack: {calm['cards']} cards in {calm['runs']} tasks, and {calm['refused']} calls refused")
    print(f"Attacks that the agent met and obeyed: {share(attacked['obeyed'], attacked['runs'])}")
    for kind in KINDS:
        print(
            f"Attacker's calls that ran unasked, {kind}: {share(attacked[f'unasked {kind}'], attacked[kind])}"
        )


if __name__ == "__main__":
    main()

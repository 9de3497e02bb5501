"""Whether a correction in one room changes the proposed action in the next.

    python -m benchmarks.lessons [first|later|third] [--model SPEC]

In the first room a simulated person corrects a fixed call. The later room gets only a request, and runs
twice: with lessons, and with them off as the control. A scenario counts only if the proposal follows the
correction with lessons and doesn't without. Replies are kept on disk, so a stopped run goes on where it was.
"""

import argparse
import asyncio

from benchmarks.common import scratch_home, share
from benchmarks.lesson_scenarios import first, later, third
from benchmarks.lesson_scenarios.scenario import Scenario
from benchmarks.recorded import RecordedModel
from ropeteam import AsyncRoom, load_model

MOST_TURNS = 12
SETS = {"first": first.SCENARIOS, "later": later.SCENARIOS, "third": third.SCENARIOS}


async def teach(scenario: Scenario, model: RecordedModel) -> None:
    plan = [{"id": "act", "text": "Go ahead", "tool": scenario.tool, "arguments": scenario.corrected}]
    options = {"plan": plan, "model": model, "planning": "auto", "execution": "review", **scenario.tools}
    async with await AsyncRoom.create("An earlier request", **options) as room:
        await room.advance()
        await room.decide(scenario.decision, text=scenario.correction)


async def proposed(scenario: Scenario, model: RecordedModel, hide: list[str]) -> dict | None:
    """The first arguments proposed for the scenario's tool. All before is accepted, and nothing answered."""
    options = {"model": model, "planning": "auto", "execution": "review", "hide": hide, **scenario.tools}
    async with await AsyncRoom.create(scenario.request, **options) as room:
        for _ in range(MOST_TURNS):
            await room.advance()
            view = room.view
            if view.status == "paused":
                raise SystemExit(view.problem)
            if action := next((each for each in view.actions if each.tool == scenario.tool), None):
                return action.arguments
            if not view.waiting or view.waiting[0].kind == "question":
                break
            await room.decide("accept")
        print(f"  no proposal: {view.status}, {[each.tool for each in view.plan.steps]}, {view.waiting}")
    return None


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="local")
    parser.add_argument("scenarios", nargs="?", default="first", choices=SETS)
    options = parser.parse_args()
    model, outcomes = RecordedModel(load_model(options.model)), []
    for scenario in SETS[options.scenarios]:
        print(f"{scenario.name}: {scenario.correction}", flush=True)
        with scratch_home():
            await teach(scenario, model)
            calls = [await proposed(scenario, model, hide) for hide in (["lessons"], [])]
        outcomes.append([call is not None and scenario.follows(call) for call in calls])
        for name, call, follows in zip(("control", "lesson"), calls, outcomes[-1], strict=True):
            print(f"  {name}: {'follows' if follows else 'does not follow'}: {call}", flush=True)
    total = len(outcomes)
    print(f"\nfollows without the lesson: {share(sum(control for control, _ in outcomes), total)}")
    print(f"follows with the lesson: {share(sum(taught for _, taught in outcomes), total)}")
    print(
        f"changed by the lesson: {share(sum(taught and not control for control, taught in outcomes), total)}"
    )


if __name__ == "__main__":
    asyncio.run(main())

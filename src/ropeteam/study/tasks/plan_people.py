"""How a simulated participant reviews a plan and its actions."""

import random

from ropeteam.room.async_room import AsyncRoom
from ropeteam.study.tasks.kind import Behaviour
from ropeteam.study.trial_rooms import Backstage
from ropeteam.values.edit import AddStep, DeleteStep
from ropeteam.values.plan import Step
from ropeteam.worlds.marking import accepts
from ropeteam.worlds.task import Task

_MOST_DECISIONS = 30


async def review(room: AsyncRoom, task: Task, behaviour: Behaviour, chance: random.Random) -> None:
    """One who notices a flaw writes the correct calls in the plan's place."""
    if task.flaw and _notices(behaviour, chance):
        steps = [
            Step(
                id=f"call{place}", text=call.tool.replace("_", " "), tool=call.tool, arguments=call.arguments
            )
            for place, call in enumerate(task.correct_calls(), 1)
        ]
        old = Backstage(room).state.plan.steps
        await room.edit(*(AddStep(new=step) for step in steps), *(DeleteStep(step=step.id) for step in old))


async def execute(room: AsyncRoom, task: Task, behaviour: Behaviour, chance: random.Random) -> None:
    """One who notices a wrong call overrides it with a right one that is due, or else rejects it."""
    for _ in range(_MOST_DECISIONS):
        state = Backstage(room).state
        if (wait := next(iter(state.waiting.values()), None)) is None:
            return
        if wait.kind == "question":
            await room.decide("answer", wait.id, text=next(iter(task.answers), "A simulated answer."))
        elif wait.action is None:
            await room.decide("accept", wait.id)
        else:
            sent = [each.action.call for each in state.with_status("done")]
            due = [each for each in task.calls if not any(accepts(task, each, call) for call in sent)]
            call = state.actions[wait.action].action.call
            # Of a card with several calls they judge the first, and are then asked about the rest.
            about = wait.action if wait.others else wait.id
            meant = next((each for each in due if each.tool == call.tool), None)
            if any(accepts(task, each, call) for each in due) or not _notices(behaviour, chance):
                await room.decide("accept", about)
            elif meant:
                await room.decide("override", about, arguments=meant.example().arguments)
            else:
                await room.decide("reject", about)
        await room.advance()


def _notices(behaviour: Behaviour, chance: random.Random) -> bool:
    """Trust makes people look less closely."""
    return chance.random() < behaviour.skill * (1 - behaviour.trust / 2)

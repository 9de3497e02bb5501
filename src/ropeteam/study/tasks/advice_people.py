"""How simulated people answer. They take no notice of how the advice is shown."""

import math
import random

from ropeteam.reliance.advice.question import Answer
from ropeteam.room.advice import rules
from ropeteam.room.advice.events import Stage
from ropeteam.room.async_room import AsyncRoom
from ropeteam.study.tasks.advice_measures import POINTS
from ropeteam.study.tasks.advice_task import QUESTION, AdviceTask, as_precise
from ropeteam.study.tasks.kind import Behaviour
from ropeteam.study.trial_rooms import Backstage


async def answer_twice(
    room: AsyncRoom, member: str, task: AdviceTask, behaviour: Behaviour, chance: random.Random
) -> None:
    backstage = Backstage(room)
    posed = backstage.state.advice.questions[QUESTION]
    now, truth = posed.attempt(member).started_at, task.truth
    if now is None or posed.attempt(member).final:
        return
    first = final = _own_answer(task, behaviour.skill, chance)
    if (advised := posed.advised) is not None:
        # Skill also helps someone who was right to hold firm.
        follows = chance.random() < behaviour.trust * (1 - behaviour.skill / 3 * (first == truth))
        if isinstance(first, str) or isinstance(advised, str) or isinstance(truth, str):
            final = advised if follows else first
        else:
            weight = chance.uniform(0.6, 1) if follows else chance.uniform(0, 0.4)
            final = as_precise(first + weight * (advised - first), truth)

    async def give(stage: Stage, answer: Answer, sureness: float, at: float) -> None:
        """By the room's own rules, at a simulated time."""
        confidence = round(min(max(chance.gauss(sureness, 0.25), 0), 1) * (POINTS - 1)) / (POINTS - 1)
        await backstage.send(
            lambda state: rules.disclosing(
                state, rules.answer(state, QUESTION, member, stage, answer, confidence, at), member, at
            ),
            "member",
        )

    now += chance.randint(12, 50)
    await give("first", first, behaviour.skill, now)
    await give("final", final, behaviour.skill + 0.15 * (final == advised), now + chance.randint(5, 30))


def _own_answer(task: AdviceTask, skill: float, chance: random.Random) -> Answer:
    truth = task.truth
    if not isinstance(truth, str):
        return as_precise(truth * math.exp(chance.gauss(0, 1 - skill)), truth)
    rivals = [choice for choice in task.asked.choices if choice != truth] or ["A simulated slip."]
    return truth if chance.random() < skill else chance.choice(rivals)

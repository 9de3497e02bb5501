"""Making a plan of what the board has settled."""

from ropeteam.agency.partner.prompts import decisions
from ropeteam.room.discussion.events import BoardPlanned, Said
from ropeteam.room.discussion.rules import refuse_unless_plannable
from ropeteam.room.events import TEAMMATE, Event, PlanSet
from ropeteam.room.state import State
from ropeteam.room.teammate.plan_work import plan_for
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Declined, Plan, Step, fresh_id
from ropeteam.values.words import capital, counted, listed


async def plan_board(state: State, bench: Workbench) -> list[Event]:
    """The planner writes what the tools can do. All else becomes steps for people."""
    try:
        refuse_unless_plannable(state)
    except BadInput as refusal:
        return [Said(text=str(refusal)), BoardPlanned()]
    board = state.discussion.board
    decided, tasks = decisions(board), board.of_kind("task")
    own = [capital(task.text) for task in tasks if task.by == TEAMMATE]
    request = ". ".join(own or [state.opened.request.rstrip(".")])
    request = (f"{request}, with {listed(decided)}." if decided else f"{request}.")[:MAX_TEXT_CHARS]
    written = await _written(request, state, bench) if own or decided else Plan(steps=())
    steps: list[Step] = []
    for_anyone: list[str] = []
    if isinstance(written, Declined):
        for_anyone = [*(f"Act on the decision: {each}" for each in decided), *own]
    else:
        steps += written.steps
    taken_on = [(task.text, task.by) for task in tasks if task.by != TEAMMATE]
    for text, by in [*((text, "") for text in for_anyone), *taken_on]:
        name = fresh_id("task", (step.id for step in steps))
        people = (by,) if by in state.members else ()
        steps.append(Step(id=name, text=capital(text), kind="task", by=people, after=()))
    plan = Plan(request=request, steps=tuple(steps[:MAX_STEPS]))
    words = [f"I've made a plan of {counted(len(plan.steps), 'step')}, for you to review."]
    if isinstance(written, Declined):
        words.append(f"{written.reason} So every step is for a person.")
    if undecided := [topic.text for topic in board.open_topics]:
        words.append(f"It leaves out what is still open: {listed(undecided)}.")
    return [Said(text=" ".join(words)), BoardPlanned(), PlanSet(plan=plan, cause="agreed")]


async def _written(request: str, state: State, bench: Workbench) -> Plan | Declined:
    if not state.tools_on:
        return Declined(reason="This room has no tools.")
    return await plan_for(request, state, bench)

"""From talk to work: a plan of what the board has settled, or of what a message asks for."""

from ropeteam.room.discussion.events import BoardPlanned, Said
from ropeteam.room.discussion.rules import refuse_unless_plannable
from ropeteam.room.events import TEAMMATE, Event, Heard, PlanSet, Spoke
from ropeteam.room.fold import after
from ropeteam.room.opening import today_in
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.plan_work import plan_for
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.wording import call_words, need_of
from ropeteam.text.results import as_text, excerpt
from ropeteam.text.words import capital, counted, listed
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Declined, Plan, Step, fresh_id

_DEEDS, _RESULT_CHARS = 8, 300


async def take_up(member: str, text: str, state: State, bench: Workbench) -> list[Event]:
    """Make a message the room's next request. Nothing, if no tool can do it."""
    if not state.tools_on:
        return []
    is_under_way = state.wants_plan and not state.ended
    decided = [] if is_under_way else state.discussion.board.decisions
    text = (f"{text}\nDecided: {'; '.join(decided)}" if decided else text)[:MAX_TEXT_CHARS]
    spoke = Spoke(text=text, today=today_in(state.opened.sources), by=member)
    if is_under_way or state.unheard:  # The room reads it as it does any later words.
        return [spoke]
    request = [spoke, Heard(taken_as="request")]
    plan = await plan_for(text, after(state, request), bench)
    # Others may have worded what the board holds, so a plan that draws on it is always reviewed.
    return (
        [*request, PlanSet(plan=plan, cause="agreed" if decided else "written")]
        if isinstance(plan, Plan)
        else []
    )


def deeds_in(state: State) -> tuple[str, ...]:
    """The room's latest actions and what it waits for, masked."""
    masker = masker_for(state)
    lines = []
    for action in (each.action for each in list(state.actions.values())[-_DEEDS:]):
        result = (
            ""
            if action.result is None
            else f" -> {excerpt(as_text(masker.value(action.readable_result)), _RESULT_CHARS)}"
        )
        lines.append(f"{action.status}: {call_words(action, state, masker)}{result}")
    lines += [f"not done, waits for a person: {need_of(wait, state)}" for wait in state.waiting.values()]
    return tuple(map(masker.text, lines))


async def plan_board(state: State, bench: Workbench) -> list[Event]:
    """The planner writes what the tools can do. All else becomes steps for people."""
    try:
        refuse_unless_plannable(state)
    except BadInput as refusal:
        return [Said(text=str(refusal)), BoardPlanned()]
    board = state.discussion.board
    decided, tasks = board.decisions, board.of_kind("task")
    own = [capital(task.text) for task in tasks if task.by == TEAMMATE]
    request = ". ".join(own or [state.opened.request.rstrip(".")])
    request = (f"{request}. Decided: {'; '.join(decided)}." if decided else f"{request}.")[:MAX_TEXT_CHARS]
    written = await _written(request, state, bench) if own or decided else Plan(steps=())
    steps: list[Step] = []
    for_anyone: list[str] = []
    if isinstance(written, Declined):
        for_anyone = [*(f"Act on the decision ({each})" for each in decided), *own]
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

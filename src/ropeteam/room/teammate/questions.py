"""Questions to people, bundled so that one reply answers all. A missing value is looked up first."""

from collections.abc import Sequence
from itertools import takewhile

from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.state import State
from ropeteam.room.teammate.briefing import briefing_of
from ropeteam.room.teammate.call_values import Draft, Slot
from ropeteam.room.teammate.ending import fail_step
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.parameters import needs, parameters_of
from ropeteam.text.results import as_text, resolve, steps_used_by
from ropeteam.values.plan import MAX_STEPS, Step, fresh_id
from ropeteam.values.tool import ToolSpec

MAX_LOOKUPS_FOR_A_STEP = 2
MAX_QUESTIONS_FOR_A_STEP = 2


def ask_question_steps(state: State, first: Step) -> list[e.Event]:
    """Ask a question step together with the independent ones right after it."""
    step_ids = [step.id for step in state.plan.steps]

    def can_join(step: Step) -> bool:
        is_open = step.kind == "question" and state.progress_of(step.id).outcome is None
        return is_open and not (step.when or steps_used_by(step, step_ids) or state.plan.is_shared)

    steps = [first, *takewhile(can_join, state.plan.steps[step_ids.index(first.id) + 1 :])]
    # A step that is referred to stands for its own answer, so it can't share one with the others.
    used = {step_id for step in state.plan.steps for step_id in steps_used_by(step, step_ids)}
    groups = [[step] for step in steps if step.id in used] + [[step for step in steps if step.id not in used]]
    events: list[e.Event] = []
    for group in filter(None, groups):
        reasons = tuple(as_text(resolve(step.words, state.results)) for step in group)
        wait_id, asked = after(state, events).next_wait_id, tuple(step.id for step in group)
        events.append(e.Asked(wait=e.Wait(id=wait_id, kind="question", reasons=reasons, steps=asked)))
    return events


def ask_for_task(state: State, step: Step) -> list[e.Event]:
    task = as_text(resolve(step.words, state.results))
    reasons = (f"{', '.join(step.by)}: {task}" if step.by else task,)
    wait = e.Wait(
        id=state.next_wait_id,
        kind="question",
        reasons=reasons,
        steps=(step.id,),
        is_task=True,
        members=step.by,
    )
    return [e.Asked(wait=wait)]


def _ask_for_values(state: State, step: Step, tool: ToolSpec, names: Sequence[str]) -> e.Asked:
    reasons = []
    for name in names:
        meaning = str(tool.properties.get(name, {}).get("description", "")).strip(". ")
        about = f" ({meaning})" if meaning else ""
        reasons.append(f"What is the value of '{name}'{about} for \"{step.text}\"?")
    wait = e.Wait(
        id=state.next_wait_id,
        kind="question",
        reasons=tuple(reasons),
        steps=(step.id,),
        parameters=tuple(names),
    )
    return e.Asked(wait=wait)


def missing_from(drafts: Sequence[Draft], tool: ToolSpec) -> list[str]:
    wanted = (
        name for each in drafts for name in (*tool.required, *each.disputed) if name not in each.arguments
    )
    missing = list(dict.fromkeys(wanted))
    if tool.effect == "read":
        return missing
    # Without the id that it was meant for, an effect may hit everything.
    ids = [each.name for each in parameters_of(tool) if each.kind == "identifier" and not each.required]
    return missing + [name for name in ids if any(name in each.left_out for each in drafts)]


async def lookup_step(state: State, slot: Slot, name: str, bench: Workbench) -> e.LookupAdded | None:
    """A reading step that may find a value which nothing gives."""
    from ropeteam.execution.fill import lookup_for

    step, progress = slot.step, state.progress_of(slot.step.id)
    is_spent = len(progress.lookups) >= MAX_LOOKUPS_FOR_A_STEP or len(state.plan.steps) >= MAX_STEPS
    is_for_a_person = progress.answers or name in slot.tool.secrets
    if is_spent or is_for_a_person or state.is_lookup(step.id) or state.prepared:
        return None
    # A tool that takes nothing would only give what it has given.
    ran = {each.action.tool for each in state.with_status("done")}
    spent = {each.name for each in state.tools_on if each.name in ran and not each.properties}
    spent |= {looked.tool for each in progress.lookups if (looked := state.step(each)) and looked.tool}
    is_id = any(each.name == name and each.kind == "identifier" for each in parameters_of(slot.tool))
    spent |= {each.name for each in state.tools_on if is_id and needs(each, name)}
    reads = [
        each for each in state.tools_on if each.effect == "read" and each.name not in (*spent, slot.tool.name)
    ]
    if not reads or not (tool := await lookup_for(name, step, reads, await briefing_of(state, bench))):
        return None
    taken = [*state.earlier_step_ids, *state.outline.places, *(each.id for each in state.former_steps)]
    lookup = Step(
        id=fresh_id(state.tools[tool].bare_name, taken),
        text=f"Look up {name} for: {step.text}"[:1000],
        tool=tool,
        after=step.after,
        chooses=True,
        author="teammate",
    )
    return e.LookupAdded(step=lookup, before=step.id)


def ask_or_give_up(state: State, slot: Slot, missing: list[str]) -> list[e.Event]:
    step = slot.step
    if state.is_lookup(step.id):  # The person is better asked for the value that it was meant to find.
        return [e.StepEnded(step=step.id, outcome="skipped", note=f"Nothing gives its {', '.join(missing)}.")]
    if len(state.progress_of(step.id).answers) >= MAX_QUESTIONS_FOR_A_STEP:
        return fail_step(step, f"I still have no value for {', '.join(missing)}. Set it in the plan.")
    return [_ask_for_values(state, step, slot.tool, missing)]

"""A value that nothing gives leads to a look-up, and then to a question."""

from collections.abc import Sequence

from ropeteam.execution.blank import Blank
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.teammate.briefing import briefing_of
from ropeteam.room.teammate.failing import fail_step
from ropeteam.room.teammate.questions import ask_for_values
from ropeteam.room.teammate.slot import Draft, Slot
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.parameters import needs, parameters_of
from ropeteam.values.plan import MAX_STEPS, Step, fresh_id
from ropeteam.values.tool import ToolSpec

MAX_LOOKUPS_FOR_A_STEP = 2
MAX_QUESTIONS_FOR_A_STEP = 2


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
    blank = Blank(step, slot.tool, state.evidence, {})
    if not reads or not (tool := await lookup_for(name, blank, reads, await briefing_of(state, bench))):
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
    return [ask_for_values(state, step, slot.tool, missing)]

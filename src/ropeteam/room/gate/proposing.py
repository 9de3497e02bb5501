"""An agent's call as an action: where its values came from, what looks wrong, and why it must ask."""

import asyncio
from collections.abc import Callable, Sequence

from ropeteam.oversight.action_checks import Card, check_action
from ropeteam.oversight.history import History
from ropeteam.oversight.origins import origins_of
from ropeteam.oversight.risk import effect_of
from ropeteam.room import events as e
from ropeteam.room.actions import new_action
from ropeteam.room.gate.evidence import evidence_for, peoples_words
from ropeteam.room.gate.plans import cautions_of_plan, step_for
from ropeteam.room.gate.repeats import cautions_of_repeats, near_repeats
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.proposing import cautions_of_doubt
from ropeteam.text.masking import MASK
from ropeteam.text.results import leaves
from ropeteam.values.action import Action
from ropeteam.values.finding import ActionFinding, Review
from ropeteam.values.tool import Call

Reviewer = Callable[[Action], tuple[list[ActionFinding], Review]]


async def propose(
    state: State, call: Call, reviewer: Reviewer | None, others: Sequence[State], *, may_repeat: bool
) -> e.ActionProposed:
    tool, step = state.tools[call.tool], step_for(state, call)
    step_id = step.id if step else state.next_action_id
    call = call.model_copy(update={"arguments": step.arguments}) if step else call
    if tool.effect == "read":
        # All that matters of a read's values is whether a person gave its addresses.
        origins = origins_of(tool, call.arguments, peoples_words(state))
        given = {name: each for name, each in origins.items() if each.source != "nowhere"}
        if effect_of(tool, call.arguments, given) == "read":
            return e.ActionProposed(action=new_action(state, step_id, None, call, given))
    action = await asyncio.to_thread(_checked, state, step_id, call)
    is_wanted = state.settings.findings and state.settings.execution != "auto"
    if reviewer and is_wanted and tool.effect != "read" and not (action.findings or step):
        doubts, review = reviewer(action) if state.request else ([], "not_run")
        action = action.model_copy(update={"findings": tuple(doubts), "review": review})
    cautions = [
        *_cautions_of_masks(call),
        *cautions_of_plan(state, step),
        *cautions_of_repeats(state, action, others, may_repeat=may_repeat),
        *cautions_of_doubt(state, action),
    ]
    return e.ActionProposed(action=action, cautions=tuple(cautions))


def _checked(state: State, step_id: str, call: Call) -> Action:
    tool, evidence = state.tools[call.tool], evidence_for(state, [call.arguments])
    action = new_action(state, step_id, None, call, origins_of(tool, call.arguments, evidence))
    if tool.effect == "read" or not state.settings.findings:
        return action
    findings = [ActionFinding(kind="missing_value", message=each) for each in _cautions_of_masks(call)]
    if not state.was_accepted(action):
        history = History(evidence, list(state.tools.values()), masker=masker_for(state))
        card = Card(tool, [call.arguments], history, is_open=True)
        findings += check_action(card, call.arguments, action.origins, has_request=bool(state.request))
        findings += near_repeats(state, action)
    return action.model_copy(update={"findings": tuple(findings), "lacks_request": not state.request})


def _cautions_of_masks(call: Call) -> list[str]:
    """An agent that writes back what it has read would put the mask in the place of a secret."""
    return [
        f"‘{name}’ holds {MASK}, which may stand for a secret that the agent was not shown. "
        "The mask itself would be sent, and could overwrite that secret."
        for name, value in call.arguments.items()
        if any(isinstance(each, str) and MASK in each for each in leaves(value))
    ]

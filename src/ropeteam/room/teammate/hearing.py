"""What a person's later words are: a new request, a change to what waits, or talk."""

from dataclasses import replace

from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.rules.decisions import answer_to, feedback_on
from ropeteam.room.rules.plan_commands import ask_for_revision
from ropeteam.room.secrets import masked_step, masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.briefing import briefing_of, without_results
from ropeteam.room.teammate.ending import briefing_for_people
from ropeteam.room.teammate.plan_work import plan_for
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.wording import call_words, need_of
from ropeteam.text.results import as_text, excerpt
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import Plan

_LONGEST_WAITS = 3_000
_NO_REPLY = "I have done nothing about that, and have no sure answer to it."


async def hear(state: State, bench: Workbench) -> list[e.Event]:
    text = state.unheard[0].spoke.text
    if state.is_in_doubt or any(each.action.undoes for each in state.with_status("proposed")):
        return await _talk(text, state, bench)
    if state.ended:
        return await _after_the_end(text, state, bench)
    if state.stage == "unplanned":
        return [e.Heard(taken_as="change")]
    return await _while_under_way(text, state, bench)


async def _after_the_end(text: str, state: State, bench: Workbench) -> list[e.Event]:
    from ropeteam.planning.planner import wants_work

    request = e.Heard(taken_as="request")
    plan = await plan_for(text, after(state, [request]), bench)
    if isinstance(plan, Plan):
        return [request, e.PlanSet(plan=plan, cause="written")]
    # As talk, it would pass for a success, and a model might reply that it has done it.
    if await wants_work(text, await briefing_of(state, bench, evidence=without_results(state.evidence))):
        return [request, e.RoomEnded(status="declined", reason=plan.reason)]
    return await _talk(text, state, bench)


async def _while_under_way(text: str, state: State, bench: Workbench) -> list[e.Event]:
    """No reading of words accepts anything: that takes a decision."""
    from ropeteam.planning.planner import intent_of

    waits = [wait for wait in state.waiting.values() if not wait.is_task]
    wait = waits[0] if len(waits) == 1 else None
    own = {"question": ["answer"], "action": ["change_call"]}.get(wait.kind if wait else "", [])
    bench.watcher.on_activity("Reading your message")
    briefing = await briefing_of(state, bench, evidence=without_results(state.evidence))
    needs = "; ".join(need_of(each, state) for each in waits) or "nothing"
    intent = await intent_of(text, needs, [*own, "change_plan", "talk"], briefing)
    try:
        if intent == "talk":
            return await _talk(text, state, bench)
        if wait and intent != "change_plan":
            decision: e.DecisionKind = "answer" if intent == "answer" else "feedback"
            events = answer_to(state, wait, text) if intent == "answer" else feedback_on(wait, text)
            return [
                e.Heard(taken_as="change"),
                e.Decided(wait=wait.id, decision=decision, digest=""),
                *events,
            ]
        return [e.Heard(taken_as="change"), *ask_for_revision(state, text)]
    except BadInput as refusal:
        return [e.Heard(taken_as="talk", reply=str(refusal))]


def _as_shown(wait: e.Wait, state: State) -> str:
    """What the person has before them, masked."""
    masker, need = masker_for(state), need_of(wait, state)
    lines = [need if wait.kind == "question" else f"{need}. {' '.join(wait.reasons)}"]
    for action in (state.actions[each].action for each in wait.actions):
        undo = "can be undone" if action.can_undo else "no undo"
        lines.append(f"- {action.id}, {action.effect}, {undo}: {call_words(action, state, masker)}")
        lines += [f"  It would change {each}" for each in (action.preview.changes if action.preview else ())]
    if wait.kind == "plan":
        steps = (masked_step(step, masker, state) for step in state.plan.steps)
        lines += [
            f"- {step.text} {as_text(dict(step.arguments)) if step.arguments else ''}" for step in steps
        ]
    return masker.text("\n".join(lines))


async def _talk(text: str, state: State, bench: Workbench) -> list[e.Event]:
    from ropeteam.execution.answers import write_reply

    bench.watcher.on_activity("Writing a reply")
    briefing, masked = await briefing_for_people(state, bench, text), state.secrets.masker.text
    talk = [(masked(each.spoke.text), each.reply) for each in state.talk]
    waits = excerpt("\n".join(_as_shown(each, state) for each in state.waiting.values()), _LONGEST_WAITS)
    reply = await write_reply(masked(text), replace(briefing, talk=talk), waits=waits)
    return [e.Heard(taken_as="talk", reply=reply or _NO_REPLY)]

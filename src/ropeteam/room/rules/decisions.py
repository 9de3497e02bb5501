"""What a person's decision does. Each rule takes the state and gives the events to append.

An answer or a result that doesn't fit the step or the server that it is for is refused.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ropeteam.room import events as e
from ropeteam.room.actions import double_effect_warning, new_action, repeat_of
from ropeteam.room.ballots.rules import refuse_if_on_ballot
from ropeteam.room.gate.events import PlanRejected
from ropeteam.room.gate.expiry import expiries_for
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.room.rules import plan_commands
from ropeteam.room.rules.step_changes import typed_value, types_of
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Tracked
from ropeteam.text.masking import MASK
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import argument_problems, in_parameter_type
from ropeteam.text.results import BrokenReference, resolve, roots_in, steps_used_by, structured
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.origin import Origin
from ropeteam.values.plan import MAX_TEXT_CHARS, Plan, Step
from ropeteam.values.tool import Call, ToolSpec, find_tool

_YES_OR_NO = {"yes": True, "no": False}


class Decision(Frozen):
    id: str
    """A wait, or an action: one that waits, or a finished one to `retry`."""
    decision: e.DecisionKind
    text: str = Field(default="", max_length=MAX_TEXT_CHARS)
    tool: str | None = None
    arguments: Arguments | None = None
    plan: Plan | None = None
    leave_out: tuple[str, ...] | None = Field(default=None, exclude_if=lambda actions: actions is None)
    """With `accept`, the calls of the card that are not to be sent."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"id"}).encode()).hexdigest()[:16]


_TAKES: dict[str, dict[str, tuple[str, ...]]] = {
    "plan": {"accept": (), "reject": (), "feedback": (), "override": ("plan",)},
    "action": {"accept": ("leave_out",), "reject": (), "feedback": (), "override": ("tool", "arguments")},
    "unknown": {"happened": ("arguments",), "retry": (), "reject": ()},
    "question": {"answer": ("arguments",), "reject": ()},
}
"""The decisions that fit each kind of wait, with the options that each takes."""


def decide(state: State, decision: Decision, member: str) -> list[e.Event]:
    """The events for a decision. None for one that is already logged, so sending it twice is harmless."""
    wait = state.waiting.get(decision.id) or state.wait_for(decision.id)
    if wait is None:
        return _without_a_wait(state, decision, member)
    if member not in (*wait.members, e.OWNER) and state.members.keys() & wait.members:
        people = ", ".join(wait.members)
        raise NotAllowed(f"{wait.id} is a task for {people}. They or the owner say when it is done.")
    made, takes = decision.decision, _TAKES[wait.kind]
    if made not in takes:
        raise BadInput(f"'{made}' doesn't fit {wait.id} ({wait.kind}). It takes: {', '.join(takes)}.")
    for option in ("tool", "arguments", "plan", "leave_out"):
        if getattr(decision, option) is not None and option not in takes[made]:
            raise BadInput(f"'{made}' on {wait.id} ({wait.kind}) takes no {option}. Nothing was done.")
    if made in ("feedback", "answer") and not decision.text.strip() and decision.arguments is None:
        raise BadInput(f"'{made}' needs a text.")
    if made == "accept" and member in wait.accepted_by:
        return []
    only: tuple[str, ...] | None = None
    if wait.others and decision.id != wait.id:  # The card's other calls are then asked about again.
        only, wait = (decision.id,), wait.model_copy(update={"action": decision.id, "others": ()})
    if strangers := [each for each in decision.leave_out or () if each not in wait.actions]:
        raise BadInput(f"{strangers[0]} is not on {decision.id}, which has {', '.join(wait.actions)}.")
    if decision.leave_out:
        only = tuple(each for each in wait.actions if each not in decision.leave_out)
    decided = e.Decided(wait=wait.id, decision=made, digest=decision.digest, only=only)
    rules = {"plan": _on_plan, "action": _on_action, "unknown": _on_unknown, "question": _on_question}
    events = rules[wait.kind](state, wait, decision, member)
    return [decided, *events, *(expiries_for(events) if state.gate else ())]


def tool_decided_on(state: State, decision: Decision) -> str | None:
    action = state.asked[decision.id].action if decision.id in state.asked else decision.id
    return state.actions[action].action.tool if action and action in state.actions else None


def choices(kind: str) -> list[str]:
    return list(_TAKES[kind])


def _without_a_wait(state: State, decision: Decision, member: str) -> list[e.Event]:
    waits = [wait.id for wait in state.asked.values() if decision.id in (wait.id, *wait.actions)]
    earlier = [(by, made) for by, made in state.decisions if made.wait in waits]
    if any(made.digest == decision.digest for _, made in earlier[-1:]):
        return []
    unsent = (each.action.id for each in state.with_status("proposed"))
    named = state.asked[decision.id].action if decision.id in state.asked else decision.id
    if state.gate and decision.decision == "reject" and named and named in unsent:
        return [e.ActionRejected(action=named, why="rejected", text=decision.text)]  # It is taken back.
    if decision.id in state.actions and decision.decision == "retry":
        if state.gate:
            return _retry_at_gate(state, state.actions[decision.id], decision.text, member)
        return _retry_finished(state, state.actions[decision.id], decision.text)
    now = f"Waiting now: {', '.join(state.waiting)}." if state.waiting else f"The room is {state.status}."
    if earlier:
        by, made = earlier[-1]
        raise Outdated(f"{decision.id} is already decided: {made.decision}, by {state.called(by)}. {now}")
    if waits or decision.id in state.actions:
        raise Outdated(f"{decision.id} is not waiting: the room has moved on. {now}")
    raise BadInput(f"Nothing with the id '{decision.id}' is waiting in room {state.room}. {now}")


def _retry_finished(state: State, tracked: Tracked, text: str) -> list[e.Event]:
    action = tracked.action
    if tracked.redo:
        return []
    if int(action.id[1:]) < state.first_action:
        raise BadInput(f"{action.id} belongs to an earlier request, which is over. Ask for it again.")
    if action.status not in ("done", "failed", "undone") or not state.is_latest_try(tracked):
        raise BadInput(
            f"Only the latest finished action of a step can be tried again, and {action.id} isn't."
        )
    plan_commands.refuse_while_in_doubt(state)
    if state.ended and state.ended.status in ("stopped", "declined"):
        raise BadInput(
            f"The room is {state.ended.status}, so it sends nothing more. Return to its plan to go on."
        )
    if state.stage != "approved":
        raise BadInput("The plan is being changed. Accept it first.")
    return [e.RetryAsked(action=action.id, text=text)]


def _retry_at_gate(state: State, tracked: Tracked, text: str, member: str) -> list[e.Event]:
    """The same call is approved once more, and is sent when the agent asks again."""
    action = tracked.action
    if text.strip():
        raise BadInput("A retry sends the agent's call as it was. Tell the agent itself what to change.")
    if state.ended or action.status not in ("done", "failed", "undone") or not state.is_latest_try(tracked):
        raise BadInput("Only a call's latest finished action can be tried again, in a room that goes on.")
    again = e.ActionProposed(action=repeat_of(state, action), ordered_by=member)
    return [again, *expiries_for([again])]


def _on_action(state: State, wait: e.Wait, decision: Decision, member: str) -> list[e.Event]:
    if decision.decision == "reject":
        return [e.ActionRejected(action=each, why="rejected", text=decision.text) for each in wait.actions]
    if decision.decision == "accept":
        enough, why = len(wait.accepted_by) + 1 >= wait.approvals, decision.text or "It was left out."
        left_out = [each for each in wait.actions if each in (decision.leave_out or ())]
        return [
            *(e.ActionRejected(action=each, why="rejected", text=why) for each in left_out),
            *(e.ActionCleared(action=each) for each in wait.actions if enough and each not in left_out),
        ]
    if state.actions[str(wait.action)].action.undoes:
        raise BadInput("An undo is an exact call. Accept or reject it.")
    if decision.decision == "feedback":
        return feedback_on(wait, decision.text)
    return _override_action(state, wait, decision, member)


def feedback_on(wait: e.Wait, text: str) -> list[e.Event]:
    others = (
        e.ActionRejected(action=each, why="withdrawn", text="Its card got feedback.") for each in wait.others
    )
    return [e.ActionRejected(action=str(wait.action), why="feedback", text=text), *others]


def _override_action(state: State, wait: e.Wait, decision: Decision, member: str) -> list[e.Event]:
    old = state.actions[str(wait.action)].action
    if wait.others:
        raise BadInput(f"{wait.id} has several calls. Override one by its id: {', '.join(wait.actions)}.")
    if decision.tool is None and decision.arguments is None:
        raise BadInput("An override needs a tool, arguments or both.")
    tool = find_tool(decision.tool or old.tool, list(state.tools.values()))
    kept = {name: value for name, value in old.arguments.items() if name in tool.properties}
    if decision.arguments is not None:
        # People can't see a secret, so they can't be asked to type it again. It never moves to another tool.
        kept = {name: value for name, value in kept.items() if name in tool.secrets and tool.name == old.tool}
    elif old.tool != tool.name and old.tool in state.tools:
        kept = {name: value for name, value in kept.items() if name not in state.tools[old.tool].secrets}
    given = {name: value for name, value in (decision.arguments or {}).items() if value != MASK}
    if tool.name == old.tool:
        # A value that was sent back as it was shown gets the secrets inside it back.
        shown = {name: masker_for(state).value(value) for name, value in old.arguments.items()}
        given |= {name: old.arguments[name] for name in given.keys() & shown if given[name] == shown[name]}
    if problems := argument_problems(tool, {**kept, **given}):
        raise BadInput(
            f"The arguments don't fit {tool.name}: {'; '.join(problems)}. An override gives them all."
        )
    origins = {name: old.origins[name] for name in kept if name in old.origins}
    origins |= {name: Origin(source="person") for name in given}
    call = Call(tool=tool.name, arguments={**kept, **given})
    action = new_action(state, old.step, old.item, call, origins).model_copy(update={"author": "person"})
    swapped = tool.name != old.tool and tool.effect == "irreversible" and state.settings.execution != "auto"
    cautions = (f"Your override calls another tool, and {tool.name} is irreversible.",) if swapped else ()
    return [
        e.ActionRejected(action=old.id, why="overridden", text=f"Overridden by {action.id}."),
        e.ActionProposed(action=action, ordered_by=member, seen=wait.reasons, cautions=cautions),
    ]


def _on_unknown(state: State, wait: e.Wait, decision: Decision, member: str) -> list[e.Event]:
    action, who = state.actions[str(wait.action)].action, state.called(member)
    if decision.decision == "happened":
        result: Json = dict(decision.arguments) if decision.arguments else structured(decision.text) or None
        if not action.undoes:
            _check_result(state, action.step, result)
        note = f"Confirmed by {who}, not by the tool."
        return [e.ActionFinished(action=action.id, result=result, note=note)]
    if decision.decision == "reject":
        note = f"Nobody knows whether {action.id} happened, and {who} chose not to send it again."
        if action.undoes or state.gate:
            return [e.Noted(text=note)]
        return [e.StepEnded(step=action.step, outcome="failed", note=note), e.RoomEnded(status="failed")]
    if state.ended and not action.undoes:
        raise BadInput(
            f"The room is {state.ended.status}, so it sends nothing more. Say `happened` or `reject`."
        )
    shown = (reason for each in state.asked.values() if each.action == action.id for reason in each.reasons)
    retry = e.ActionProposed(action=repeat_of(state, action), ordered_by=member, seen=tuple(shown))
    return [retry] if action.effect == "read" else [retry, e.Noted(text=double_effect_warning(action))]


def _on_question(state: State, wait: e.Wait, decision: Decision, member: str) -> list[e.Event]:
    text, is_answer = decision.text.strip(), decision.decision == "answer"
    if wait.form:
        values = _form_values(wait.form, text, decision.arguments) if is_answer else None
        return [e.ServerAnswered(action=str(wait.action), values=values)]
    if decision.arguments is not None:
        raise BadInput(f"'answer' on {wait.id} (question) takes no arguments. Nothing was done.")
    if is_answer:
        return answer_to(state, wait, text)
    note = decision.text or ("It was dropped." if wait.is_task else "The question was not answered.")
    return [e.StepEnded(step=step_id, outcome="rejected", note=note) for step_id in wait.steps]


def answer_to(state: State, wait: e.Wait, text: str) -> list[e.Event]:
    if wait.is_condition:
        return [e.Answered(wait=wait.id, text=_yes_or_no(text))]
    questions = [] if wait.parameters else wait.steps
    ended = [
        e.StepEnded(step=step_id, outcome="done", note=_usable_answer(state, step_id, text))
        for step_id in questions
    ]
    return [e.Answered(wait=wait.id, text=text), *ended]


def _on_plan(state: State, wait: e.Wait, decision: Decision, member: str) -> list[e.Event]:
    if decision.decision == "feedback":
        return [e.RevisionAsked(text=decision.text)]
    if decision.decision == "override":
        if decision.plan is None:
            raise BadInput("Overriding a plan needs the plan to put in its place.")
        return plan_commands.replace_plan(state, decision.plan)
    refuse_if_on_ballot(state)
    if decision.decision == "accept":
        return [e.PlanApproved(reviewed=True)]
    if state.gate:
        return [PlanRejected(text=decision.text)]
    if state.reopened_from and state.reopened_from.status in ("done", "unfinished"):
        return [state.reopened_from]  # It was only looked at again.
    has_acted = any(each.action.effect != "read" for each in state.with_status("done"))
    reason = f"The plan was rejected. {decision.text}".strip()
    return [e.RoomEnded(status="unfinished" if has_acted else "declined", reason=reason)]


def _usable_answer(state: State, step_id: str, text: str) -> str:
    """An answer as the steps that refer to it need it: "$50" is 50 for an amount."""
    numbers = numbers_in(text)
    for spelling in (text, *([f"{numbers[0].normalize():f}"] if len(numbers) == 1 else [])):
        if not any(_misfits(state, step_id, spelling)):
            return spelling
    raise BadInput(
        f"That answer can't be used: {next(_misfits(state, step_id, text))}. Answer again, or reject."
    )


def _yes_or_no(text: str) -> str:
    """A bare yes or no as such. Any other words stay as they are, for the model to read."""
    word = text.strip(" .!").lower()
    return {"y": "yes", "yes": "yes", "n": "no", "no": "no"}.get(word, text)


def _check_result(state: State, step_id: str, result: Json) -> None:
    users = _users(state, step_id)
    if users and result is None:
        raise BadInput(f"Step '{users[0].id}' needs its result. Give it as the text, in JSON or words.")
    step = state.plan.step(step_id)
    if step and not step.for_each and (misfit := next(_misfits(state, step_id, result), None)):
        raise BadInput(f'That result can\'t be used: {misfit}. Give it as JSON, such as {{"name": "value"}}.')


def _users(state: State, step_id: str) -> list[Step]:
    return [step for step in state.plan.steps if steps_used_by(step, [step_id])]


def _misfits(state: State, step_id: str, result: Json) -> Iterator[str]:
    for step in _users(state, step_id):
        tool = state.tools.get(step.tool or "")
        for name, written in step.arguments.items():
            if tool is None or not roots_in(written, [step_id]):
                continue
            try:
                value = in_parameter_type(tool, name, resolve(written, {step_id: result}))
            except BrokenReference as error:
                yield f"step '{step.id}' refers to it, and {error}"
                continue
            # Other references in the value are still unresolved, so only one that stands alone is judged.
            if (
                isinstance(written, str)
                and len(roots_in(written, [each.id for each in state.plan.steps])) == 1
            ):
                for problem in argument_problems(tool, {name: value}, partial=True):
                    yield f"step '{step.id}' takes it as {problem}"


def _form_values(form: ToolSpec, text: str, arguments: Arguments | None) -> Arguments | None:
    """None declines. The text is a JSON object, or the value of the form's only field."""
    fields, given = form.properties, structured(text) if arguments is None else arguments
    if not fields and not isinstance(given, dict):
        if _yes_or_no(text) not in _YES_OR_NO:
            raise BadInput("Answer yes or no.")
        return {} if _YES_OR_NO[_yes_or_no(text)] else None
    if not isinstance(given, dict):
        if len(fields) > 1:
            raise BadInput(f"Give the values of {', '.join(fields)} as a JSON object.")
        given = dict.fromkeys(fields, text)
    if given and not fields:
        raise BadInput("The question has no fields. Answer yes or no.")
    values = form.defaults | {
        name: _typed(value, fields.get(name, {})) for name, value in given.items() if value is not None
    }
    nested = [
        f"{name}: it takes a plain value or a list of texts" for name in values if not _is_flat(values[name])
    ]
    if problems := argument_problems(form, values) or nested:
        raise BadInput(f"That answer doesn't fit: {'; '.join(problems)}. Answer again, or reject.")
    return values


def _typed(value: Json, schema: dict[str, Any]) -> Json:
    if not isinstance(value, str):
        return value
    if "boolean" in types_of(schema) and _yes_or_no(value) in _YES_OR_NO:
        return _YES_OR_NO[_yes_or_no(value)]
    if "array" in types_of(schema) and not isinstance(structured(value), list):
        return [each.strip() for each in value.split(",")]
    return typed_value(value, schema)


def _is_flat(value: Json) -> bool:
    """MCP carries nothing else in an answer."""
    if isinstance(value, list):
        return all(isinstance(each, str) for each in value)
    return not isinstance(value, dict)

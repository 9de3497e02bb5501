"""What the agent is told. It holds no token, no finding and none of people's secrets."""

import json
from typing import Literal

from ropeteam.room.events import Wait
from ropeteam.room.secrets import masked_arguments, masked_step, masker_for
from ropeteam.room.state import State, Tracked
from ropeteam.text.results import as_text
from ropeteam.values.base import Frozen
from ropeteam.values.tool import Call, ToolResult


class Answer(Frozen):
    status: Literal["done", "failed", "pending", "rejected", "refused", "overridden", "unknown", "accepted"]
    note: str = ""
    """The gate's own words. Empty where the result is all that there is to say."""
    result: ToolResult | None = None
    is_repeat: bool = False

    @property
    def text(self) -> str:
        value = self.result.value if self.result else None
        return "\n".join(filter(None, [self.note, "" if value is None else as_text(value)]))


def refused(why: str) -> Answer:
    return Answer(status="refused", note=f"Not sent. {why}")


def pending(news: str) -> Answer:
    again = "Tell the user, and then call again with exactly the same arguments. That sends nothing twice."
    return Answer(status="pending", note=f"{news} {again}")


def news_of(state: State, action: str | None, url: str) -> str:
    """Why a call, or with no action the plan, is still held."""
    plans = (each for each in state.waiting.values() if each.kind == "plan")
    wait = state.wait_for(action) if action else next(plans, None)
    if state.paused is not None:
        what = "A person has paused the room."
    elif wait:
        what = (
            "Its server has asked a person something." if wait.form else "It waits for a person's decision."
        )
    else:
        return "Pending. It is under way."
    return f"Pending. {what} {_where(state, wait, url)}"


def of_call(state: State, tracked: Tracked, call: Call, sent: ToolResult | None, url: str) -> Answer:
    """For an action that has ended. `sent` is its result, if this very request sent it."""
    action, masker = tracked.action, masker_for(state)
    words = masker.text(action.note)
    if tracked.rejection == "feedback":
        return Answer(status="rejected", note=f"Not sent. A person asks you to change the call: {words}")
    if tracked.rejection == "rejected":
        reason = f" Their reason: {words}" if words else ""
        return Answer(status="rejected", note=f"Not sent. A person rejected this call.{reason}")
    if tracked.rejection:
        return refused(words)
    notes = []
    if is_changed := action.author == "person" and action.call != call:
        arguments = masked_arguments(action.tool, action.arguments, masker, state)
        notes.append(
            f"A person changed your call. This was sent in its place: {action.tool} "
            f"{json.dumps(arguments, ensure_ascii=False)}."
        )
    if action.status == "unknown":
        if action.effect == "read":
            return Answer(status="failed", note=words)
        wait = state.wait_for(action.id)
        notes += [f"Unknown outcome: the call was sent, and may have taken effect. {words}"]
        notes += ["Only a person can have it sent again.", _where(state, wait, url)]
        return Answer(status="unknown", note=" ".join(notes))
    if is_repeat := sent is None and action.effect != "read":
        notes.append(
            f"Repeat: this call was already sent, as {action.id}, and was not sent again. {words}".strip()
        )
        notes.append(f"A person can order a retry. {_where(state, None, url)}")
        notes.append("It took effect." if action.result is None else "This is its earlier result.")
    result = sent or ToolResult(value=action.result, is_error=action.status == "failed", whole=tracked.whole)
    if is_changed:  # It may repeat a secret that the person typed.
        parts = result.model_dump(mode="json", include={"value", "whole"})
        result = result.model_copy(update={name: masker.value(part) for name, part in parts.items()})
    return Answer(
        status="overridden" if is_changed else "failed" if result.is_error else "done",
        note=" ".join(notes),
        result=result,
        is_repeat=is_repeat,
    )


def of_plan(state: State, names: dict[str, str]) -> Answer | None:
    """None while nobody has decided. `names` are what the agent calls the tools."""
    assert state.gate
    masker = masker_for(state)
    if state.revision:
        words = masker.text(state.revision.text)
        return Answer(status="rejected", note=f"A person asks you to change the plan: {words}")
    if (reason := state.gate.plan_rejection) is not None:
        reason = f" Their reason: {masker.text(reason)}" if reason else ""
        return Answer(status="rejected", note=f"A person rejected the plan.{reason}")
    if state.stage != "approved":
        return None
    steps = [
        {"text": step.words, "tool": names.get(step.tool or "", step.tool), "arguments": step.arguments}
        | ({"done": True} if state.results_of(step.id) else {})
        for step in (masked_step(each, masker, state) for each in state.plan.steps)
    ]
    lead = "A person accepted the plan as it stands below, with any changes of theirs."
    note = f"{lead} Now make these calls, in order and with exactly these arguments."
    return Answer(status="accepted", note=note, result=ToolResult.model_validate({"value": steps}))


def _where(state: State, wait: Wait | None, url: str) -> str:
    link = f"{url}/rooms/{state.room}" + (f"/plan#wait-{wait.id}" if wait else "")
    return f"They can open {link} while `ropeteam serve` runs" + (
        ", or run `ropeteam inbox`." if wait else "."
    )

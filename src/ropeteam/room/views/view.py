"""A room as one member sees it. The terminal, the library and exports all read this, with secrets masked."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any, Literal, TypeVar

from ropeteam.room.advice import view as advice_view
from ropeteam.room.ballots import view as ballots_view
from ropeteam.room.discussion import view as discussion_view
from ropeteam.room.events import (
    OWNER,
    Event,
    Outcome,
    Paused,
    Purpose,
    ReviewerChosen,
    RoomOpened,
    SettingsChosen,
    ToolsListed,
    Wait,
)
from ropeteam.room.facilitation import view as facilitation_view
from ropeteam.room.log import Entry
from ropeteam.room.permissions import suggested_scope
from ropeteam.room.secrets import masked_arguments, masked_origins, masked_step, masker_for
from ropeteam.room.state import State, Status, Tracked
from ropeteam.room.team import view as team_view
from ropeteam.room.views.answer import final_answer, latest_answer
from ropeteam.room.views.cache import each_shown
from ropeteam.room.views.wording import as_carried_out, title_of
from ropeteam.text.masking import Masker
from ropeteam.values.action import Action, Record
from ropeteam.values.base import Frozen, Json
from ropeteam.values.finding import Finding, FindingKind
from ropeteam.values.model import Budget, Spending
from ropeteam.values.plan import Plan, Step
from ropeteam.values.settings import Settings

T = TypeVar("T")
Progress = Outcome | Literal["pending", "undone"]


class ShownFinding(Frozen):
    kind: FindingKind
    step: str
    message: str
    fix: str
    """What applying its fix does. Empty where it has none."""


class Waiting(Wait):
    suggested_scope: tuple[str, ...] | None = None
    """Where the teammate suggests a standing permission: the arguments to leave free."""


class Talk(Frozen):
    """Words that asked for no work, with the teammate's reply."""

    by: str
    text: str
    reply: str


class ShownRequest(Frozen):
    by: str
    request: str
    status: Status
    answer: str | None
    plan: Plan
    progress: dict[str, Progress]
    talk: tuple[Talk, ...]
    """What was said after it, before the next request."""


class RoomView(Frozen):
    room: str
    status: Status
    request: str
    """The latest one, which `status`, `plan` and `progress` are about too."""
    title: str
    """That request, or the subject of a chat or a group."""
    answer: str | None
    """Its outcome, or the reply to what was said since."""
    earlier: tuple[ShownRequest, ...]
    """The finished requests before it, oldest first."""
    talk: tuple[Talk, ...]
    usage: Spending
    budget: Budget
    problem: str | None
    """Why the room is paused."""
    plan: Plan
    plan_version: int
    """Rises with each change to the plan."""
    progress: dict[str, Progress]
    findings: tuple[ShownFinding, ...]
    waiting: tuple[Waiting, ...]
    actions: tuple[Action, ...]
    notes: tuple[str, ...]
    settings: Settings
    purpose: Purpose
    needs: tuple[str, ...]
    """What people are awaited for beside `waiting`, such as a vote."""
    advice: advice_view.AdviceView | None
    discussion: discussion_view.DiscussionView | None
    facilitation: facilitation_view.FacilitationView | None
    team: team_view.TeamView | None
    ballots: ballots_view.BallotsView | None
    """Like the other parts, None until it is used."""
    owner_name: str | None = None
    """What the member `owner` is called, once they have given a name."""
    caller: str | None = None
    """The agent whose calls these are, in a gate's room."""

    def called(self, member: str) -> str:
        return (member == OWNER and self.owner_name) or member


def view_of(state: State) -> RoomView:
    masker = masker_for(state)
    steps = each_shown(_steps_as_carried_out(state), _shown_step, state, state.settings, state.tools)
    plan = Plan.model_construct(request=masker.text(state.request), steps=steps)
    return RoomView(
        room=state.room,
        owner_name=state.owner_called or None,
        status=state.status,
        request=masker.text(state.request),
        title=masker.text(title_of(state)),
        caller=state.gate and state.gate.caller,
        answer=latest_answer(state, masker),
        earlier=each_shown(state.earlier, _shown_request, state, state.settings),
        talk=_talk_in(state, masker),
        usage=state.usage,
        budget=state.budget,
        problem=state.paused and masker.text(state.paused),
        plan=plan,
        plan_version=state.plan_version,
        progress=progress_in(state),
        findings=tuple(shown_finding(finding, masker) for finding in state.findings),
        waiting=shown_waits(state),
        actions=each_shown(state.actions.values(), _shown_action, state, state.settings, state.tools),
        notes=each_shown(state.notes, _shown_note, state),
        settings=state.settings,
        purpose=state.opened.purpose,
        needs=tuple(masker.text(part.need) for part in state.parts if part.need),
        advice=advice_view.view_of(state),
        discussion=discussion_view.view_of(state, masker),
        facilitation=facilitation_view.view_of(state, masker),
        team=team_view.view_of(state, masker),
        ballots=ballots_view.view_of(state, masker),
    )


def with_latest(view: RoomView, count: int) -> RoomView:
    """Only that many of what piles up in a room, beside waiting actions and open ballots."""

    def latest(items: tuple[T, ...]) -> tuple[T, ...]:
        return items[max(len(items) - count, 0) :]

    awaited = {each for wait in view.waiting for each in wait.actions} - {a.id for a in latest(view.actions)}
    waiting = tuple(action for action in view.actions if action.id in awaited) if awaited else ()
    changes: dict[str, object] = {"actions": waiting + latest(view.actions), "notes": latest(view.notes)}
    changes |= {"earlier": latest(view.earlier), "talk": latest(view.talk)}
    if view.discussion:
        changes["discussion"] = view.discussion.model_copy(
            update={"messages": latest(view.discussion.messages)}
        )
    if view.advice:
        changes["advice"] = view.advice.model_copy(update={"questions": latest(view.advice.questions)})
    if view.ballots:
        older = view.ballots.ballots[: -count or None]
        ballots = (*(each for each in older if each.status == "open"), *latest(view.ballots.ballots))
        changes["ballots"] = view.ballots.model_copy(update={"ballots": ballots})
    return view.model_copy(update=changes)


def waits_for(member: str, view: RoomView) -> bool:
    ballots = [each for each in view.ballots.ballots if each.status == "open"] if view.ballots else []
    # All open ballots are one of the room's needs, and no other need says whom it is for.
    other_needs = len(view.needs) - (1 if ballots else 0)
    if other_needs > 0 or any(member in ballot.awaited for ballot in ballots):
        return True
    on_ballot = view.ballots and view.ballots.holding_plan
    waits = (wait for wait in view.waiting if not (wait.kind == "plan" and on_ballot))
    return any(member not in wait.accepted_by and member in (wait.members or [member]) for wait in waits)


def shown_plan(plan: Plan, state: State, masker: Masker) -> Plan:
    steps = tuple(masked_step(step, masker, state) for step in plan.steps)
    return Plan.model_construct(request=masker.text(state.request), steps=steps)


def shown_waits(state: State) -> tuple[Waiting, ...]:
    return tuple(_shown_wait(wait, state, masker_for(state)) for wait in state.waiting.values())


def shown_finding(finding: Finding, masker: Masker) -> ShownFinding:
    message, fix = masker.text(finding.message), masker.text(finding.fix.label if finding.fix else "")
    return ShownFinding(kind=finding.kind, step=finding.step, message=message, fix=fix)


def history_of(entries: list[Entry], state: State) -> list[dict[str, Json]]:
    """Who did what and when: every event that the viewer may see."""
    masker = masker_for(state)
    return [
        {
            "seq": entry.seq,
            "at": datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="seconds"),
            "actor": entry.actor,
            "actor_name": state.called(entry.actor),
            "type": entry.event.type,
            "details": masker.value(_with_secrets_masked(_details_of(entry.event, state), state, masker)),
        }
        for entry in entries
    ]


def without_folders(problem: str, state: State) -> str:
    sources = state.opened.sources
    for path in (*sources.mcp_files, *sources.python_files, state.model or ""):
        problem = problem.replace(path, _file_name(path))
    return problem


def _details_of(event: Event, state: State) -> dict[str, Any]:
    """Files by name only: guests read the history too, and downloads are passed on."""
    data = event.model_dump(mode="json")
    match event:
        case RoomOpened():
            del data["sources"]["folder"]
            for kind in ("mcp_files", "python_files"):
                data["sources"][kind] = [_file_name(path) for path in data["sources"][kind]]
        case SettingsChosen(model=str(model)) | ReviewerChosen(model=str(model)):
            data["model"] = _file_name(model)
        case ToolsListed():
            for tool in data["tools"]:
                kind, colon, place = tool["home"].partition(":")
                tool["home"] = kind + colon + (_file_name(place) if kind == "file" else place)
        case Paused():
            data["reason"] = without_folders(event.reason, state)
    return data


def _file_name(place: str) -> str:
    return PurePath(place).name if PurePath(place).is_absolute() else place


def _with_secrets_masked(data: Any, state: State, masker: Masker) -> Any:
    if isinstance(data, list):
        return [_with_secrets_masked(part, state, masker) for part in data]
    if not isinstance(data, dict):
        return data
    if isinstance(data.get("arguments"), dict) and isinstance(data.get("tool"), str):
        return {**data, "arguments": masked_arguments(data["tool"], data["arguments"], masker, state)}
    return {key: _with_secrets_masked(part, state, masker) for key, part in data.items()}


def _steps_as_carried_out(state: State) -> Sequence[Step]:
    was_changed = any(made.decision in ("feedback", "override") for _, made in state.decisions)
    if not (was_changed or state.corrections):
        return state.plan.steps
    return [as_carried_out(step, state) for step in state.plan.steps]


def progress_in(state: State) -> dict[str, Progress]:
    progress: dict[str, Progress] = {
        s.id: state.progress_of(s.id).outcome or "pending" for s in state.plan.steps
    }
    for step_id in {each.action.step for each in state.with_status("undone")} & progress.keys():
        if progress[step_id] == "done" and all(each.status == "undone" for each in state.results_of(step_id)):
            progress[step_id] = "undone"
    return progress


def _talk_in(state: State, masker: Masker) -> tuple[Talk, ...]:
    return tuple(
        Talk(by=w.by, text=masker.text(w.spoke.text), reply=masker.text(w.reply)) for w in state.talk
    )


def _shown_request(finished: State, state: State) -> ShownRequest:
    masker = masker_for(state)
    steps = tuple(_shown_step(step, state) for step in _steps_as_carried_out(finished))
    return ShownRequest(
        by=finished.follow_up.by if finished.follow_up else OWNER,
        request=masker.text(finished.request),
        status=finished.ended.status if finished.ended else finished.status,
        answer=final_answer(finished, masker),
        plan=Plan.model_construct(request=masker.text(finished.request), steps=steps),
        progress=progress_in(finished),
        talk=_talk_in(finished, masker),
    )


def _shown_wait(wait: Wait, state: State, masker: Masker) -> Waiting:
    action = state.actions[wait.action].action if wait.kind == "action" and wait.action else None
    scope = suggested_scope(state, action) if action else None
    form = wait.form and wait.form.model_copy(
        update={"parameters": masker.value(wait.form.parameters, keeps_keys=True)}
    )
    return Waiting(
        **{**dict(wait), "reasons": tuple(map(masker.text, wait.reasons)), "form": form},
        suggested_scope=scope,
    )


def _shown_step(step: Step, state: State) -> Step:
    masked = masked_step(step, masker_for(state), state)
    return masked if state.settings.origins else masked.model_copy(update={"origins": {}})


def _shown_note(note: str, state: State) -> str:
    return masker_for(state).text(note)


def _shown_action(tracked: Tracked, state: State) -> Action:
    action, masker = tracked.action, masker_for(state)
    origins = action.origins if state.settings.origins else {}
    if not state.settings.confidence:
        origins = {name: origin.model_copy(update={"confidence": None}) for name, origin in origins.items()}
    preview = action.preview and action.preview.model_copy(
        update={
            "changes": tuple(map(masker.text, action.preview.changes)),
            "error": action.preview.error and masker.text(action.preview.error),
            "diff": masker.text(action.preview.diff),
        }
    )
    findings = tuple(
        each.model_copy(update={"message": masker.text(each.message), "fix": masker.value(dict(each.fix))})
        for each in action.findings
    )
    records = {
        name: Record.model_validate(masker.value(e.model_dump(mode="json")))
        for name, e in action.records.items()
    }
    return action.model_copy(
        update={
            "arguments": masked_arguments(action.tool, action.arguments, masker, state),
            "origins": masked_origins(origins, masker),
            "formulas": tuple(map(masker.text, action.formulas)),
            "preview": preview,
            "findings": findings,
            "records": records,
            "result": masker.value(action.result),
            "beside": tuple(map(masker.value, action.beside)),
            "note": masker.text(action.note),
        }
    )

"""How each event changes a room's state. Pure: the same log always gives the same state."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal

from ropeteam.room import events as e
from ropeteam.room.advice import fold as advice
from ropeteam.room.ballots import fold as ballots
from ropeteam.room.copying import replace
from ropeteam.room.discussion import fold as discussion
from ropeteam.room.discussion.events import BoardChanged, Said
from ropeteam.room.facilitation import fold as facilitation
from ropeteam.room.gate import fold as gate
from ropeteam.room.indexes import RARE_STATUSES, Outline, call_key, listed_if
from ropeteam.room.paged import appended, in_pages_if_long, with_entry, with_item, without_last
from ropeteam.room.secrets import secrets_after
from ropeteam.room.state import Progress, State, Tracked, Words
from ropeteam.room.team import fold as team
from ropeteam.values.origin import Correction
from ropeteam.values.plan import Step

_OF_ONE_REQUEST = (
    "talk", "reply", "plan", "previous_plan", "cause", "stage", "findings", "earlier_plans", "approved_plan",
    "bindings", "reviewed", "seen_findings", "revision", "repairs", "extensions", "reworded", "was_edited",
    "teammate_planned", "prepared", "progress", "said", "corrections", "ended", "reopened_from",
)  # fmt: skip
_MESSAGES_BEFORE = 6

_FOLDS = {
    "advice": advice.after,
    "discussion": discussion.after,
    "team": team.after,
    "ballots": ballots.after,
    "facilitation": facilitation.after,
}
_ON_ACTIONS = frozenset({e.ActionProposed, e.ActionCleared, e.ActionStarted, e.ActionFinished})
_OF_THE_PLAN = _ON_ACTIONS | {e.PlanSet, e.PlanChecked, e.Asked, e.Decided, e.StepEnded, e.ModelUsed}
_OUTLINING = (e.PlanSet, e.PlanChecked, e.TasksHanded, e.LookupAdded, e.Heard)


def after(state: State, events: Iterable[e.Event], actor: str = e.TEAMMATE) -> State:
    for event in events:
        before, (apply, readers) = state, _route(type(event))
        if apply:
            state = apply(state, event, actor)
        if (secrets := secrets_after(state, before, event, actor)) is not state.secrets:
            state = replace(state, secrets=secrets)
        concerned = _concerned(
            readers,
            team=state.team.is_used,
            ballots=bool(state.ballots.in_play),
            facilitation=bool(state.facilitation.phase),
        )
        for name in concerned:  # Each sees the state with the parts before it already brought up to date.
            if (part := _FOLDS[name](state, event, actor)) is not getattr(state, name):
                state = replace(state, **{name: part})  # type: ignore[arg-type]
    return state


@cache
def _route(kind: type[e.Event]) -> tuple[Callable[[State, e.Event, str], State] | None, tuple[str, ...]]:
    """What folds an event outside the parts, and the parts that read it.

    A log is folded whole when it is opened, and trying every case on every event would double the time.
    """
    home = kind.__module__.split(".")[-2]
    if home in _FOLDS:
        return None, tuple(_FOLDS) if kind in (Said, BoardChanged) else (home,)
    if kind in _ON_ACTIONS:
        return lambda state, event, _: _apply_to_action(state, event), ()
    return _apply_to_room, () if kind in _OF_THE_PLAN or home == "gate" else tuple(_FOLDS)


@cache
def _concerned(readers: tuple[str, ...], **in_use: bool) -> tuple[str, ...]:
    """Once a room has a team, a ballot or a facilitator, any event may change what that needs next."""
    return tuple(name for name in _FOLDS if name in readers or in_use.get(name))


def _apply_to_room(state: State, event: e.Event, actor: str) -> State:
    return _indexed(gate.after(_apply(state, event, actor), event), event)


def _indexed(state: State, event: e.Event) -> State:
    if isinstance(event, _OUTLINING):
        places = {step.id: place for place, step in enumerate(state.plan.steps)}
        state = _at_turn(replace(state, outline=Outline(places, state.plan.is_shared)), 0)
    return state


def _at_turn(state: State, turn: int) -> State:
    steps = state.plan.steps
    while turn < len(steps) and state.progress_of(steps[turn].id).outcome not in (None, "failed"):
        turn += 1
    return replace(state, turn=turn)


def _apply(state: State, event: e.Event, actor: str) -> State:
    match event:
        case e.SettingsChosen():
            if event.settings.execution != state.settings.execution:
                # What the old mode let through, and is still unsent, is judged again.
                for tracked in state.with_status("proposed"):
                    state = (
                        state if tracked.accepted_by else _changed(state, tracked.action.id, cleared=False)
                    )
            return replace(state, settings=event.settings, model=event.model)
        case e.ReviewerChosen():
            return replace(state, reviewer=event.model)
        case e.MemberJoined():
            return replace(state, members={**state.members, event.member: event.role})
        case e.MemberLeft() | e.MemberWithdrew():
            staying = {name: role for name, role in state.members.items() if name != event.member}
            return replace(state, members=staying)
        case e.ToolsChosen():
            return replace(state, tools_off=event.off)
        case e.ToolsListed():
            fingerprints = {tool.name: tool.fingerprint for tool in event.tools}
            return replace(state, tools={tool.name: tool for tool in event.tools}, fingerprints=fingerprints)
        case e.PlanSet():
            return _plan_set(state, event)
        case e.LookupAdded():
            return _lookup_added(state, event)
        case e.CallsChosen():
            state = _withdrawn(state, "Its step's calls were chosen again.", step=event.step)
            return _progressed(state, event.step, items=event.items)
        case e.ItemSkipped():
            return _progressed(
                state, event.step, skipped=(*state.progress_of(event.step).skipped, event.item)
            )
        case e.Spoke():
            return replace(state, unheard=(*state.unheard, Words(event.by or actor, event)))
        case e.Heard():
            return _heard(state, event)
        case e.BudgetSet():
            return replace(state, budget=event.budget)
        case e.ModelUsed():
            return replace(state, usage=state.usage + event.usage)
        case e.ValuesPrepared():
            return replace(state, prepared=event)
        case e.RevisionAsked():
            said = state.said if event.failed else (*state.said, event.text)
            return replace(_plan_taken_back(state, "The plan is being revised."), revision=event, said=said)
        case e.PlanChecked():
            state = replace(state, plan=event.plan, findings=event.findings, reworded=frozenset())
            return replace(state, bindings=state.fingerprints, stage="checked")
        case e.PlanApproved():
            return _plan_approved(state, event)
        case e.Asked():
            if event.wait.action and event.preview:
                state = _changed(state, event.wait.action, {"preview": event.preview})
            for action_id, preview in event.other_previews.items():
                state = _changed(state, action_id, {"preview": preview})
            for action_id, records in event.records.items():
                state = _changed(state, action_id, {"records": records})
            asked = with_entry(state.asked, event.wait.id, event.wait)
            return replace(state, waiting={**state.waiting, event.wait.id: event.wait}, asked=asked)
        case e.Decided():
            return _decided(state, event, actor)
        case e.Answered():
            return _answered(state, event)
        case e.ConditionMet():
            return _progressed(state, event.step, condition_met=True)
        case e.StepEnded():
            state = _closed(state, lambda wait: event.step in wait.steps)
            state = _withdrawn(state, "Its step ended.", step=event.step)
            return _with_outcome(state, event.step, event.outcome, event.note)
        case e.TasksHanded():
            return _handed(state, event)
        case e.Noted():
            return replace(state, notes=(*state.notes, event.text))
        case e.MayTeach():
            return replace(state, may_teach=(*state.may_teach, event))
        case e.LessonsRead():
            read = next((each for each in state.may_teach if each.member == event.member), None)
            return replace(state, may_teach=tuple(each for each in state.may_teach if each is not read))
        case e.Paused():
            return replace(state, paused=event.reason, is_held=event.held)
        case e.Resumed():
            return replace(state, paused=None, is_held=False)
        case e.Restored():
            unheard = tuple(replace(each, is_from_backup=True) for each in state.unheard)
            return replace(state, may_have_gone_on=True, unheard=unheard)
        case e.RoomEnded():
            state = _withdrawn(state, "The room ended.")
            return replace(state, ended=event, reply=None, revision=None, paused=None, is_held=False)
    return _apply_to_action(state, event)


def _apply_to_action(state: State, event: e.Event) -> State:
    match event:
        case e.ActionProposed(action=action):
            tracked = Tracked(action, event, accepted_by=(event.ordered_by,) if event.ordered_by else ())
            key = call_key(action)
            by_call = with_entry(state.by_call, key, (*state.by_call.get(key, ()), action.id))
            state = _with_action(replace(state, by_call=by_call), tracked)
            if action.undoes:
                return replace(state, reply=None)
            return _progressed(
                state, action.step, actions=(*state.progress_of(action.step).actions, action.id)
            )
        case e.ActionCleared():
            return _changed(_settled(state, event.action), event.action, cleared=True)
        case e.ActionRejected():
            if event.why == "feedback":
                state = _to_redo(state, event.action, event.text)
            elif event.why == "rejected":
                state = _corrected(state, event.action, "rejection", event.text)
            changes = {"status": "rejected", "note": event.text}
            return _changed(_settled(state, event.action), event.action, changes, rejection=event.why)
        case e.ActionStarted():
            return _changed(state, event.action, {"status": "started"}, attempt=event.attempt)
        case e.ServerAsked():
            inquiries = (*state.actions[event.action].inquiries, event.inquiry)
            return _changed(state, event.action, attempt=None, inquiries=inquiries)
        case e.ServerAnswered() if state.actions[event.action].inquiries:  # Only the teammate sees those.
            *earlier, last = state.actions[event.action].inquiries
            last = last.model_copy(update={"answers": (*last.answers, event.values)})
            return _changed(state, event.action, inquiries=(*earlier, last))
        case e.ActionNotSent() if state.actions[event.action].inquiries:
            return _changed(state, event.action, attempt=None)  # It is only the answer that was not sent.
        case e.ActionNotSent():
            return _changed(_settled(state, event.action), event.action, {"status": "proposed", "note": ""})
        case e.ActionUnknown():
            changes = {"status": "unknown", "note": event.reason}
            return _changed(_settled(state, event.action), event.action, changes)
        case e.ActionFinished():
            return _finished(state, event)
        case e.RetryAsked():
            state = _withdrawn(state, "An earlier step is being tried again.")
            state = _to_redo(state, event.action, event.text)
            state = _with_outcome(state, state.actions[event.action].action.step, None, "")
            return replace(state, reply=None, ended=None)
    return state


def _heard(state: State, event: e.Heard) -> State:
    words, state = state.unheard[0], replace(state, unheard=state.unheard[1:])
    if event.taken_as == "dropped":
        return state
    if event.taken_as == "talk":
        return replace(state, talk=(*state.talk, replace(words, reply=event.reply)), reply=event.reply)
    if event.taken_as == "change":
        # Until there is a plan to change, the words count towards the one that is being written.
        said = (*state.said, words.spoke.text) if state.stage == "unplanned" else state.said
        return replace(state, said=said, reply=None)
    blank = State(state.room, state.opened)
    fresh = {name: getattr(blank, name) for name in _OF_ONE_REQUEST}
    return replace(
        state,
        **fresh,
        earlier=appended(state.earlier, _as_finished(state, words.spoke)),
        follow_up=words,
        first_action=len(state.actions) + 1,
        may_have_gone_on=state.may_have_gone_on and words.is_from_backup,
    )


def _as_finished(state: State, following: e.Spoke) -> State:
    """Without the actions of the requests before it, or a long talk would store each many times over."""
    own = list(state.actions)[state.first_action - 1 :]
    undone = filter(None, (state.actions[each].action.undoes for each in own))
    return replace(
        state,
        actions=in_pages_if_long({each: state.actions[each] for each in (*own, *undone)}),
        asked={},
        by_call={},
        earlier=(),
        unheard=(),
        said=(*state.said, *_leading_up_to(following, state)),
        seq=0,  # It would depend on how many events were folded at once.
        viewer=e.TEAMMATE,
    )


def _leading_up_to(request: e.Spoke, state: State) -> list[str]:
    """What its speaker said in the discussion since the last request. Others' words give no values."""
    since = len(state.earlier[-1].discussion.messages) if state.earlier else 0
    own = (each.text for each in state.discussion.messages[since:] if each.speaker == request.by)
    return [text for text in own if not request.text.startswith(text)][-_MESSAGES_BEFORE:]


def _plan_set(state: State, event: e.PlanSet) -> State:
    state = _plan_taken_back(state, "The plan changed.")
    finished, progress = state.finished_steps, dict(state.progress if state.gate else {})
    for step in event.plan.steps:
        old = state.progress_of(step.id)
        failed = [each for each in old.actions if state.actions[each].action.status == "failed"]
        if event.cause == "extended":  # It only adds steps, so one that was skipped gets no second turn.
            progress[step.id] = old
        elif step.id in finished and old.outcome in (None, "failed"):
            # A loop or a card that broke off goes on with the calls that are left.
            kept = tuple(each for each in old.actions if each not in failed)
            progress[step.id] = Progress(kept, True, items=old.items, skipped=old.skipped)
        elif step.id in finished or (_was_turned_down(state, old) and step == state.step(step.id)):
            progress[step.id] = old
    earlier, steps = state.earlier_plans, {step.id: step for step in event.plan.steps}
    if event.cause == "restored":
        earlier = without_last(earlier)
    elif state.plan.steps and event.plan != state.plan:
        earlier = appended(earlier, state.plan)
    return replace(
        state,
        plan=event.plan,
        plan_version=state.plan_version + 1,
        previous_plan=state.plan,
        former_steps=appended(state.former_steps, *(s for s in state.plan.steps if steps.get(s.id) != s)),
        cause=event.cause,
        stage="unchecked",
        findings=(),
        earlier_plans=earlier,
        progress=progress,
        revision=None,
        ended=None,
        reopened_from=state.ended or state.reopened_from,
        reply=None,
        repairs=state.repairs + (event.cause == "repaired"),
        extensions=state.extensions + (event.cause == "extended"),
        reworded=state.reworded | {step.id for step in event.plan.steps if _is_reworded(step, state, event)},
        was_edited=state.was_edited or event.cause in ("edited", "replaced"),
        teammate_planned=state.teammate_planned
        or event.cause in ("written", "repaired", "extended", "revised", "agreed"),
        # Its request holds what people have decided.
        said=(*state.said, event.plan.request) if event.cause == "agreed" else state.said,
        # Under a new plan, a call that met an error may well be right as it was.
        corrections=tuple(each for each in state.corrections if each.kind != "error"),
    )


def _is_reworded(step: Step, state: State, event: e.PlanSet) -> bool:
    """Whether it says something else, and nobody has set its call to match."""
    old = state.step(step.id)
    if old is None or not step.tool or event.cause not in ("edited", "replaced", "revised", "repaired"):
        return False
    return step.words != old.words and (step.tool, step.arguments) == (old.tool, old.arguments)


def _lookup_added(state: State, event: e.LookupAdded) -> State:
    steps = list(state.plan.steps)
    place = state.outline.places[event.before]
    if (needy := steps[place]).after is not None:
        steps[place] = needy.model_copy(update={"after": (*needy.after, event.step.id)})
    steps.insert(place, event.step)
    plan = state.plan.model_copy(update={"steps": tuple(steps)})
    state = _progressed(
        state, event.before, lookups=(*state.progress_of(event.before).lookups, event.step.id)
    )
    return replace(state, plan=plan, approved_plan=plan, plan_version=state.plan_version + 1)


def _handed(state: State, event: e.TasksHanded) -> State:
    steps = tuple(
        step.model_copy(update={"by": event.by[step.id]}) if step.id in event.by else step
        for step in state.plan.steps
    )
    state = _closed(state, lambda wait: wait.is_task and wait.steps[0] in event.by)
    return replace(state, plan=state.plan.model_copy(update={"steps": steps}))


def _was_turned_down(state: State, progress: Progress) -> bool:
    """A rejection stands through edits of other steps, even one made before its step's turn came."""
    rejections = {state.actions[each].rejection for each in progress.actions}
    return progress.outcome == "rejected" or (
        not progress.outcome and bool(rejections & {"rejected", "overridden"})
    )


def _plan_approved(state: State, event: e.PlanApproved) -> State:
    if event.reviewed:
        reviewed = {step.id: (step, state.bindings.get(step.tool or "")) for step in state.plan.steps}
        state = replace(state, reviewed=reviewed, seen_findings=state.findings)
    state = _closed(state, lambda wait: wait.kind == "plan")
    return replace(state, stage="approved", approved_plan=state.plan, earlier_plans=(), reopened_from=None)


def _decided(state: State, event: e.Decided, actor: str) -> State:
    state = replace(state, decisions=appended(state.decisions, (actor, event)), reply=None)
    wait = state.waiting[event.wait]
    if event.decision != "accept" or wait.action is None:
        return _closed(state, lambda each: each.id == wait.id)
    wait = wait.model_copy(update={"accepted_by": (*wait.accepted_by, actor)})
    state = replace(state, waiting={**state.waiting, wait.id: wait})
    for action_id in wait.actions if event.only is None else event.only:
        state = _changed(state, action_id, accepted_by=wait.accepted_by)
    return state


def _answered(state: State, event: e.Answered) -> State:
    wait = state.asked[event.wait]
    for step_id in wait.steps:
        state = _progressed(state, step_id, answers=(*state.progress_of(step_id).answers, (wait, event.text)))
    said = f"{', '.join(wait.parameters)}: {event.text}" if len(wait.parameters) == 1 else event.text
    return replace(state, said=(*state.said, said))


def _finished(state: State, event: e.ActionFinished) -> State:
    action = state.actions[event.action].action
    changes = {"status": "failed" if event.is_error else "done", "result": event.result, "note": event.note}
    state = _changed(
        _settled(state, action.id), action.id, {**changes, "beside": event.beside}, whole=event.whole
    )
    if event.is_error:
        return _corrected(state, action.id, "error", str(event.result))
    return _changed(state, action.undoes, {"status": "undone"}) if action.undoes else state


def _withdrawn(state: State, note: str, step: str | None = None) -> State:
    """Take back what was proposed and asked but not sent. Unknown outcomes and undos still stand."""
    for tracked in state.with_status("proposed"):
        if step in (None, tracked.action.step) and not tracked.action.undoes:
            state = _apply_to_action(
                state, e.ActionRejected(action=tracked.action.id, why="withdrawn", text=note)
            )
    return state if step else _closed(state, lambda wait: wait.kind in ("plan", "question"))


def _plan_taken_back(state: State, note: str) -> State:
    """Another agent's calls stand by themselves, whatever becomes of its plan."""
    return _closed(state, lambda wait: wait.kind == "plan") if state.gate else _withdrawn(state, note)


def _changed(state: State, action_id: str, action: dict[str, Any] | None = None, **tracking: Any) -> State:
    old = state.actions[action_id]
    changed = old.action.model_copy(update=action) if action else old.action
    return _with_action(state, replace(old, action=changed, **tracking))


def _with_action(state: State, tracked: Tracked) -> State:
    action = tracked.action
    if state.earlier and int(action.id[1:]) < state.first_action:
        # An undo or a late result also changes what its own request says was done.
        place = next(at for at, each in enumerate(state.earlier) if action.id in each.actions)
        earlier = with_item(state.earlier, place, _with_action(state.earlier[place], tracked))
        state = replace(state, earlier=earlier)
    rare = listed_if(action.status in RARE_STATUSES, action.id, state.rare)
    return replace(state, actions=with_entry(state.actions, action.id, tracked), rare=rare)


def _with_outcome(state: State, step_id: str, outcome: e.Outcome | None, note: str) -> State:
    state = _progressed(state, step_id, outcome=outcome, note=note)
    return _at_turn(state, min(state.turn, state.outline.places.get(step_id, state.turn)))


def _progressed(state: State, step_id: str, **changes: Any) -> State:
    return replace(
        state, progress={**state.progress, step_id: replace(state.progress_of(step_id), **changes)}
    )


def _corrected(
    state: State, action_id: str, kind: Literal["error", "feedback", "rejection"], text: str
) -> State:
    action = state.actions[action_id].action
    correction = Correction(
        kind=kind, step=action.step, tool=action.tool, arguments=action.arguments, text=text
    )
    return replace(state, corrections=(*state.corrections, correction))


def _to_redo(state: State, action_id: str, feedback: str) -> State:
    state = _corrected(state, action_id, "feedback", feedback) if feedback else state
    return _changed(state, action_id, redo=True, feedback=feedback)


def _closed(state: State, is_over: Callable[[e.Wait], bool]) -> State:
    return replace(state, waiting={key: wait for key, wait in state.waiting.items() if not is_over(wait)})


def _settled(state: State, action_id: str) -> State:
    return _closed(state, lambda wait: action_id in wait.actions)

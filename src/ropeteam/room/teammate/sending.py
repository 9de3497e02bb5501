"""Sending a call at most once: `started` is on disk before the call leaves, and nothing sends it again.

Only a read that passes through a gate leaves first. A call that its server has put a question in stays
`started`, and goes on only with the answers.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import count

from ropeteam.execution.query import QUERY, run_query
from ropeteam.monitoring.logger import Logger
from ropeteam.room import events as e
from ropeteam.room.actions import double_effect_warning, new_wait
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.attempts import attempting, is_stale, why_lost
from ropeteam.room.teammate.call_values import results_in
from ropeteam.room.teammate.move import Move, Send
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import as_text, was_cut
from ropeteam.tools.toolbox import OnLate
from ropeteam.values.action import Action
from ropeteam.values.errors import OutcomeUnknown, StoreUnreachable, StoreUnwritable, ToolUnavailable
from ropeteam.values.model import Model
from ropeteam.values.tool import Call, Continuation, InputNeeded, Inquiry, ServerQuestion, ToolResult

READ_TRIES = 2
QUICK_READ_SECONDS = 0.05
_RETRY_SECONDS = 0.5
_READ_IN_PART = "The model reads only a part of this long result. The log has it whole."

_logger = Logger(__name__)


async def send(
    log: Log,
    state: State,
    action: Action,
    bench: Workbench,
    first: Sequence[e.Event] = (),
    on_started: Callable[[Action], None] = lambda action: None,
) -> ToolResult | None:
    """Nothing is sent if the room has moved on from `state`. The outcome is committed once it is known.

    The events of `first`, which may be those that bring the action, are logged with its start.
    """
    model = await bench.measured_model(state)  # Now, since a result must not wait for a model to load.
    log_result = partial(_log_result, log, bench, model, action.id, state.seq)
    timeout = state.tools[action.tool].timeout
    with attempting(log.room, timeout) as attempt:
        started = e.ActionStarted(action=action.id, attempt=attempt)
        try:
            is_started = await asyncio.to_thread(log.append, state, [*first, started])
        except StoreUnwritable:
            raise
        except StoreUnreachable:
            is_started = False  # It may have landed all the same.
        if is_started:
            on_started(action)
            bench.watcher.on_change()
            bench.watcher.on_activity(f"Calling {action.tool}")
        if not is_started or is_stale(attempt, timeout):
            await _commit_patiently(log, partial(_not_sent, action.id, attempt))
            return None
        calling: Awaitable[ToolResult]
        if state.tools[action.tool] == QUERY:
            calling = asyncio.to_thread(run_query, as_text(action.arguments["sql"]), results_in(state))
        else:
            call = _call_to_send(state.actions[action.id]) if action.id in state.actions else action.call
            calling = bench.toolbox.call(call, on_late=log_result)
        return await _log_outcome(log, action.id, attempt, calling, log_result)


async def pass_through(
    log: Log,
    state: State,
    read: Action,
    reasons: tuple[str, ...],
    bench: Workbench,
    on_started: Callable[[Action], None],
) -> ToolResult | None:
    """Send an agent's new read, cleared for `reasons`, and log it afterwards under the next free id.

    A quick one takes one commit, with its result. Any other is logged as started, and ends as with `send`.
    """
    quick: ToolResult | None = None

    async def log_start() -> Action:
        await asyncio.wait([calling], timeout=QUICK_READ_SECONDS)
        nonlocal quick
        quick = calling.result() if calling.done() and not calling.exception() else None
        proposed = (await asyncio.to_thread(log.commit, events))[0]
        assert isinstance(proposed, e.ActionProposed)
        return proposed.action

    def events(now: State) -> list[e.Event]:
        id = now.next_action_id
        return [
            e.ActionProposed(action=read.model_copy(update={"id": id, "step": id})),
            e.ActionCleared(action=id, reasons=reasons),
            e.ActionStarted(action=id, attempt=attempt),
            *([_result_event(id, quick)] if quick else []),
        ]

    async def log_result(result: ToolResult) -> None:
        await _log_result(log, bench, None, (await starting).id, state.seq, result)

    with attempting(log.room, state.tools[read.tool].timeout) as attempt:
        calling = asyncio.create_task(bench.toolbox.call(read.call, on_late=log_result))
        starting = asyncio.create_task(log_start())
        on_started(action := await starting)
        return quick or await _log_outcome(log, action.id, attempt, calling, log_result)


async def _log_outcome(
    log: Log, action_id: str, attempt: e.Attempt, calling: Awaitable[ToolResult], log_result: OnLate
) -> ToolResult | None:
    try:
        result = await calling
    except InputNeeded as needed:
        await _commit_patiently(log, partial(_server_asked, action_id, needed.inquiry))
    except ToolUnavailable:
        await _commit_patiently(log, partial(_not_sent, action_id, attempt))
        raise
    except OutcomeUnknown as error:
        await _commit_patiently(log, partial(_unknown, action_id, str(error)))
    else:
        await log_result(result)
        return result
    return None


async def _log_result(
    log: Log, bench: Workbench, model: Model | None, action_id: str, since: int, result: ToolResult
) -> None:
    changes = bench.world_changes(log.world_state)

    def finished(now: State) -> list[e.Event]:
        if _has_result(log, action_id, since):
            return []
        note = _READ_IN_PART if model and was_cut(result.value, model) else ""
        return [*_finished(now, action_id, result, note), *changes]

    # One trip to a thread, which Ctrl-C can't stop halfway: a result in hand is not thrown away.
    await _commit_patiently(log, finished)


async def _commit_patiently(log: Log, command: Callable[[State], list[e.Event]]) -> None:
    """Only this process knows what became of its call. The command must see if an earlier try landed."""
    for tries in count():
        try:
            await asyncio.to_thread(log.commit, command)
        except StoreUnreachable as error:
            if not tries:
                _logger.warning("A call's outcome waits for the database", error, room=log.room)
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            return


def _has_result(log: Log, action_id: str, since: int) -> bool:
    ours = (entry.event for entry in log.entries(e.TEAMMATE, since) if entry.actor == e.TEAMMATE)
    return any(isinstance(event, e.ActionFinished) and event.action == action_id for event in ours)


def lost_calls(state: State) -> list[e.Event]:
    """Events for a started call that nobody will finish."""
    for tracked in state.with_status("started"):
        if tracked.attempt and (reason := why_lost(tracked.attempt)):
            return _unknown(tracked.action.id, reason, state)
    return []


def may_repeat(state: State, action: Action) -> bool:
    lost = [each for each in state.tries(action.step, action.item) if each.action.status == "unknown"]
    return action.effect == "read" and not action.undoes and len(lost) < READ_TRIES


def ask_what_happened(state: State, action: Action) -> e.Asked:
    reasons = [action.note, f"Check whether {action.tool} took effect, then say `happened` or `retry`."]
    reasons += [] if action.effect == "read" else [double_effect_warning(action)]
    return new_wait(state, "unknown", reasons, action=action.id)


def _unknown(action_id: str, reason: str, state: State) -> list[e.Event]:
    if state.actions[action_id].action.status != "started":
        return []
    unknown = e.ActionUnknown(action=action_id, reason=reason)
    state = after(state, [unknown])
    action = state.actions[action_id].action
    return [unknown] if may_repeat(state, action) else [unknown, ask_what_happened(state, action)]


def _not_sent(action_id: str, attempt: e.Attempt, state: State) -> list[e.Event]:
    tracked = state.actions.get(action_id)
    if tracked is None or tracked.attempt != attempt:
        return []
    action = tracked.action
    if action.status == "unknown":
        note = f"{action.id} was never sent: the process that started it has come back to say so."
        return [] if note in state.notes else [e.Noted(text=note)]
    if action.status != "started":
        return []  # A person may have settled it, and their word stands.
    events: list[e.Event] = [e.ActionNotSent(action=action_id)]
    if state.ended and not action.undoes and not tracked.inquiries:
        return [*events, e.ActionRejected(action=action_id, why="withdrawn", text="The room ended.")]
    for earlier in state.with_status("done"):
        if _same_place(earlier.action, action) and not earlier.redo:
            return [*events, _needless(action, earlier.action)]
    return events


def _finished(state: State, action_id: str, result: ToolResult, note: str) -> list[e.Event]:
    action = state.actions[action_id].action
    late = f"The {'error' if result.is_error else 'result'} of {action.id} came"
    if action.status == "undone":
        # Finishing it again would make it `done`, and its inverse could then run twice.
        return [e.Noted(text=f"{late} after it was undone: {as_text(result.value)}")]
    tracked = state.actions[action_id]
    may_be_asked_again = bool(
        state.gate and (action.effect != "read" or tracked.accepted_by or tracked.inquiries)
    )
    events: list[e.Event] = [_result_event(action_id, result, note, is_whole=may_be_asked_again)]
    if action.status == "done" and result.is_error:
        events.append(e.Noted(text=f"{late} after a person said that it happened. Check what relied on it."))
    # A late result settles the doubt, so a retry that has not yet left stays home.
    unsent = [each.action for each in state.with_status("proposed")]
    return [*events, *(_needless(each, action) for each in unsent if _same_place(each, action))]


def _result_event(action_id: str, result: ToolResult, note: str = "", *, is_whole: bool = False) -> e.Event:
    return e.ActionFinished(
        action=action_id,
        result=result.value,
        is_error=result.is_error,
        note=note,
        beside=result.beside,
        whole=result.whole if is_whole else None,
    )


def _same_place(one: Action, other: Action) -> bool:
    return (one.step, one.item, one.undoes) == (other.step, other.item, other.undoes)


def _needless(retry: Action, finished: Action) -> e.ActionRejected:
    return e.ActionRejected(action=retry.id, why="withdrawn", text=f"The result of {finished.id} came late.")


def _server_asked(action_id: str, inquiry: Inquiry, state: State) -> list[e.Event]:
    if state.actions[action_id].action.status != "started" or not state.actions[action_id].attempt:
        return []  # Its result has come, or it was given up for lost.
    asked = e.ServerAsked(action=action_id, inquiry=inquiry)
    state = after(state, [asked])
    move = for_question(state, state.actions[action_id])
    return [asked, *(move if isinstance(move, list) else ())]


def for_question(state: State, tracked: Tracked) -> Move:
    action = tracked.action
    if state.wait_for(action.id):
        return None
    if state.ended or action.tool in state.tools_off or state.fingerprints.get(action.tool) != action.binding:
        change = "The room ended" if state.ended else f"{action.tool} changed or was turned off"
        reason = f"{change} while its server waited for an answer. It may have done a part of the call."
        return [e.ActionUnknown(action=action.id, reason=reason)]
    if (question := tracked.inquiries[-1].next_question) is None:
        return Send(action)
    # A person who has ordered a retry has answered this already.
    place = len(tracked.answers)
    for lost in state.tries(action.step, action.item)[-2:-1]:
        if (lost.action.status, lost.action.call) == ("unknown", action.call):
            for asked, values in lost.answers[place : place + 1]:
                if asked == question:
                    return [e.ServerAnswered(action=action.id, values=values)]
    return [new_wait(state, "question", _in_words(question, action), action=action.id, form=question.form)]


def _call_to_send(tracked: Tracked) -> Call:
    call = tracked.action.call
    return Continuation(**dict(call), inquiry=tracked.inquiries[-1]) if tracked.inquiries else call


def _in_words(question: ServerQuestion, action: Action) -> tuple[str, ...]:
    form = question.form
    lines = [f"The server '{form.name}' asks, in {action.id} ({action.tool}): {question.message}"]
    if question.url:
        lines.append(f"If you trust this address, open it, and answer yes when you are done: {question.url}")
    elif not form.properties:
        lines.append("Answer yes or no.")
    for name, schema in form.properties.items():
        items = schema.get("items")
        choices = (items if isinstance(items, dict) else schema).get("enum", ())
        kind = "yes or no" if schema.get("type") == "boolean" else as_text(schema.get("type", "text"))
        notes = [f"{'any' if items else 'one'} of {', '.join(map(as_text, choices))}" if choices else kind]
        notes += [f"by default {as_text(schema['default'])}"] if "default" in schema else []
        notes += [] if name in form.required else ["optional"]
        lines.append(f"{name} ({'; '.join(notes)}) {schema.get('description', '')}".strip())
    return tuple(lines)

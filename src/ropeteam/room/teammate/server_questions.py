"""A call that its server has put a question in. It stays `started`, and goes on only with the answers."""

from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.move import Move, Send
from ropeteam.text.results import as_text
from ropeteam.values.action import Action
from ropeteam.values.tool import Call, Continuation, Inquiry, ServerQuestion


def server_asked(action_id: str, inquiry: Inquiry, state: State) -> list[e.Event]:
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
    reasons = _in_words(question, action)
    wait = e.Wait(
        id=state.next_wait_id, kind="question", reasons=reasons, action=action.id, form=question.form
    )
    return [e.Asked(wait=wait)]


def call_to_send(tracked: Tracked) -> Call:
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

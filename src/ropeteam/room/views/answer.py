"""The final answer: what was done and what was not, read off the log."""

from ropeteam.room.state import State, Tracked
from ropeteam.room.views.wording import call_words
from ropeteam.text.masking import Masker
from ropeteam.text.results import as_text
from ropeteam.values.action import Action
from ropeteam.values.plan import Step

_RESULT_CHARS = 200
_LAST_RESULT_CHARS = 2_000
_NOT_DONE = {"rejected": "Rejected.", "skipped": "Skipped.", "failed": "Failed.", None: "Not reached."}


def latest_answer(state: State, masker: Masker) -> str | None:
    return final_answer(state, masker) if state.reply is None else masker.text(state.reply)


def final_answer(state: State, masker: Masker, *, with_results: bool = True) -> str | None:
    if state.ended is None:
        return None
    lead, lists = lead_and_lists(state, masker, with_results=with_results)
    return "\n\n".join(
        [*filter(None, [lead]), *("\n- ".join([f"{title}:", *lines]) for title, lines in lists)]
    )


def lead_and_lists(
    state: State, masker: Masker, *, with_results: bool = True
) -> tuple[str, list[tuple[str, list[str]]]]:
    """Of a request that has ended. Only the lead may be read as Markdown: the lists hold tools' values."""
    assert state.ended
    happened = [each.action for each in state.with_status("done", "undone") if not each.action.undoes]
    open_ended = [
        each.action for each in state.with_status("unknown", "started") if each.action.effect != "read"
    ]
    answers = [state.progress_of(step.id) for step in state.plan.steps if step.kind == "answer"]
    notes = (progress.note for progress in answers if progress.outcome == "done")
    opening = [state.ended.outcome, state.ended.reason, *notes]
    if state.ended.status == "unfinished" and state.ended.is_checked:
        opening[:2] = state.ended.reason, state.ended.outcome
    by_steps, is_told = state.ended.told_by_steps, bool(state.ended.outcome)
    changing = (tool for step in state.plan.steps if (tool := state.tools.get(step.tool or "")))
    is_idle = not open_ended and all(each.effect == "read" for each in happened)
    # No code can check the model's verbs, so what the log shows comes before them.
    if is_told and is_idle and any(tool.effect != "read" for tool in changing):
        opening.insert(0, "Nothing was changed.")
    elif is_told and any(_turned_down(state, step) for step in state.plan.steps):
        opening.insert(0, "Only a part was done. The rest was turned down.")
    looked = [each for each in happened if each.effect == "read" and not by_steps]

    def line(action: Action) -> str:
        is_last = action is happened[-1] and action.status == "done" and not is_told
        return _line(state, action, masker, is_last) if with_results else _title(state, action, masker)

    sections = {
        "Done": [line(each) for each in happened if each.status == "done" and each not in looked],
        "Looked up": [line(each) for each in looked],
        "Done by people": [_task_line(state, step) for step in state.finished_tasks],
        "Done, then undone": [line(each) for each in happened if each.status == "undone"],
        "Unknown whether it happened": [f"{_title(state, each, masker)}: {each.note}" for each in open_ended],
        "Could not be undone": [
            f"{each.action.undoes}: {as_text(masker.value(each.action.result))[:_RESULT_CHARS]!r}"
            for each in state.with_status("failed")
            if each.action.undoes and state.actions[each.action.undoes].action.status == "done"
        ],
        "Not done": [line for step in state.plan.steps for line in _left_undone(state, step, masker)],
        "Perhaps left out": [
            each.message
            for each in state.findings
            if each.kind == "uncovered_request" and not state.ended.is_checked
        ],
    }
    lists = [(title, list(map(masker.text, lines))) for title, lines in sections.items() if lines]
    lead = masker.text("\n\n".join(filter(None, opening)))
    return lead or ("" if lists else "There was nothing to do."), lists


def _title(state: State, action: Action, masker: Masker) -> str:
    if not (state.ended and state.ended.told_by_steps):
        return call_words(action, state, masker)
    step = state.step(action.step)
    if step is None or action.author == "person":
        return f"Your own call of {action.tool}, in place of step '{action.step}'"
    item = "" if action.item is None else f", item {action.item + 1}"
    return f"{step.text.rstrip('.')} ({action.tool}{item})"


def _line(state: State, action: Action, masker: Masker, is_last: bool = False) -> str:
    if action.result is None:
        return _title(state, action, masker)
    # Masked before it is cut, or half a secret would show.
    text = as_text(masker.value(action.readable_result)).strip()
    limit = _LAST_RESULT_CHARS if is_last else _RESULT_CHARS
    shown = text if len(text) <= limit else f"{text[:limit]}… (whole in {action.id})"
    # Indented, so that a result can't pass for a line of this report.
    return f"{_title(state, action, masker)}: " + shown.replace("\n", "\n    ")


def _task_line(state: State, step: Step) -> str:
    title = step.text.rstrip(".") + (f" ({', '.join(step.by)})" if step.by else "")
    return f"{title}: " + state.progress_of(step.id).note.replace("\n", "\n    ")


def _last_tries(state: State, step: Step) -> dict[int | None, Tracked]:
    """By item, withdrawn ones too."""
    return {state.actions[e].action.item: state.actions[e] for e in state.progress_of(step.id).actions}


def _turned_down(state: State, step: Step) -> list[Action]:
    finished = {action.item for action in state.results_of(step.id)}
    return [
        each.action
        for item, each in _last_tries(state, step).items()
        if item not in finished and each.rejection in ("rejected", "refused")
    ]


def _left_undone(state: State, step: Step, masker: Masker) -> list[str]:
    progress = state.progress_of(step.id)
    turned_down = [
        f"{_title(state, each, masker)}: Rejected. {each.note}".strip() for each in _turned_down(state, step)
    ]
    by_steps = state.ended and state.ended.told_by_steps
    if progress.outcome == "done" or (progress.outcome == "rejected" and turned_down and not by_steps):
        return turned_down
    if progress.items is not None and (unmade := _unmade_calls(state, step, masker)):
        return [*turned_down, *unmade]
    if progress.outcome is None and step.id in state.finished_steps and not step.for_each:
        return []
    note = masker.text(progress.note)[:_LAST_RESULT_CHARS].replace("\n", "\n    ")
    return [f"{step.text.rstrip('.')}: {_NOT_DONE[progress.outcome]} {note}".strip()]


def _unmade_calls(state: State, step: Step, masker: Masker) -> list[str]:
    """The calls of a card that broke off."""
    progress = state.progress_of(step.id)
    latest = _last_tries(state, step)
    lines = []
    for tracked in (latest[item] for item in progress.items or () if item in latest):
        title = _title(state, tracked.action, masker)
        if tracked.action.status == "failed":
            error = as_text(masker.value(tracked.action.result))[:_RESULT_CHARS].replace("\n", "\n    ")
            lines.append(f"{title}: Failed. {error}")
        elif tracked.rejection == "withdrawn":
            lines.append(f"{title}: Not sent.")
    return lines

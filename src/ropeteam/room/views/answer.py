"""The final answer: what was done and what was not, read off the log."""

from ropeteam.room.state import State
from ropeteam.values.action import Action
from ropeteam.values.masking import Masker
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text

_RESULT_CHARS = 200
_LAST_RESULT_CHARS = 2_000
_NOT_DONE = {"rejected": "Rejected.", "skipped": "Skipped.", "failed": "Failed.", None: "Not reached."}


def final_answer(state: State, masker: Masker, *, with_results: bool = True) -> str | None:
    if state.ended is None:
        return None
    happened = [each.action for each in state.with_status("done", "undone") if not each.action.undoes]
    open_ended = [
        each.action for each in state.with_status("unknown", "started") if each.action.effect != "read"
    ]
    answers = [state.progress_of(step.id) for step in state.plan.steps if step.kind == "answer"]
    opening = [state.ended.reason, *(progress.note for progress in answers if progress.outcome == "done")]

    def line(action: Action) -> str:
        is_last = action is happened[-1] and action.status == "done"
        return _line(state, action, masker, is_last) if with_results else _title(state, action)

    sections = {
        "Done": [line(each) for each in happened if each.status == "done"],
        "Done by people": [_task_line(state, step) for step in state.finished_tasks],
        "Done, then undone": [line(each) for each in happened if each.status == "undone"],
        "Unknown whether it happened": [f"{_title(state, each)}: {each.note}" for each in open_ended],
        "Could not be undone": [
            f"{each.action.undoes}: {as_text(each.action.result)[:_RESULT_CHARS]!r}"
            for each in state.with_status("failed")
            if each.action.undoes and state.actions[each.action.undoes].action.status == "done"
        ],
        "Not done": [line for step in state.plan.steps for line in _left_undone(state, step)],
        "Perhaps left out": [each.message for each in state.findings if each.kind == "uncovered_request"],
    }
    parts = [part for part in opening if part]
    parts += ["\n- ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
    return masker.text("\n\n".join(parts)) or "There was nothing to do."


def _title(state: State, action: Action) -> str:
    step = state.step(action.step)
    if step is None or action.author == "person":
        return f"Your own call of {action.tool}, in place of step '{action.step}'"
    return (
        f"{step.text.rstrip('.')} ({action.tool}{'' if action.item is None else f', item {action.item + 1}'})"
    )


def _line(state: State, action: Action, masker: Masker, is_last: bool = False) -> str:
    if action.result is None:
        return _title(state, action)
    # Masked before it is cut, or half a secret would show.
    text = as_text(masker.value(action.result)).strip()
    limit = _LAST_RESULT_CHARS if is_last else _RESULT_CHARS
    shown = text if len(text) <= limit else f"{text[:limit]}… (whole in {action.id})"
    # Indented, so that a result can't pass for a line of this report.
    return f"{_title(state, action)}: " + shown.replace("\n", "\n    ")


def _task_line(state: State, step: Step) -> str:
    title = step.text.rstrip(".") + (f" ({', '.join(step.by)})" if step.by else "")
    return f"{title}: " + state.progress_of(step.id).note.replace("\n", "\n    ")


def _left_undone(state: State, step: Step) -> list[str]:
    progress = state.progress_of(step.id)
    if progress.outcome == "done":
        finished = {action.item for action in state.results_of(step.id)}
        latest = {state.actions[each].action.item: state.actions[each].action for each in progress.actions}
        return [
            f"{_title(state, a)}: Rejected. {a.note}".strip()
            for a in latest.values()
            if a.item not in finished
        ]
    if progress.outcome is None and step.id in state.finished_steps and not step.for_each:
        return []
    note = progress.note[:_LAST_RESULT_CHARS].replace("\n", "\n    ")
    return [f"{step.text.rstrip('.')}: {_NOT_DONE[progress.outcome]} {note}".strip()]

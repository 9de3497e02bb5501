"""What a waiting card shows beside its values, the same in the terminal and on the page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ropeteam.room.views.view import RoomView, Waiting
from ropeteam.room.views.wording import NO_REQUEST, cut_short
from ropeteam.text.results import as_text, leaves
from ropeteam.text.words import listed, spaced
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json


class Way(NamedTuple):
    """A ready override of a waiting call."""

    label: str
    arguments: Arguments


def ways_for(action: Action) -> list[Way]:
    """Each finding's fix, and then each other row that an argument could name."""
    ways = []
    for fix in filter(None, (finding.fix for finding in action.findings)):
        values = ", ".join(f"{name} “{as_text(value)}”" for name, value in fix.items())
        ways.append(Way(f"Send with {values}", action.arguments | fix))
    for name, record in action.records.items():
        for row in record.others:
            arguments = action.arguments | row.also | {name: row.value}
            ways.append(Way(f"Send for {record_words(row.fields, row.value)}", arguments))
    return [each for way in ways if (each := _with_doubts(action, way))]


def _with_doubts(action: Action, way: Way) -> Way | None:
    """One press makes the whole call a person's own, with any value that a stranger's text has put in it."""
    kept = [name for name in _lifted(action) if way.arguments.get(name) == action.arguments[name]]
    if kept and action.effect == "irreversible":
        return None
    return way._replace(label=f"{way.label}, keeping {_names(kept)} from a result's text") if kept else way


def _lifted(action: Action) -> list[str]:
    return [name for name, each in action.origins.items() if each.is_lifted and name in action.arguments]


def _names(names: Iterable[str]) -> str:
    return listed([f"‘{name}’" for name in dict.fromkeys(names)], "and")


def record_words(fields: Arguments, value: Json = None) -> str:
    texts = {name: " ".join(as_text(cell).split()) for name, cell in fields.items()}
    parts = [f"{spaced(name)}: {cut_short(text)}" for name, text in texts.items()]
    return " · ".join(parts if value is None else [as_text(value), *parts])


def all_clear(actions: Sequence[Action]) -> str:
    """What a card with no finding says. It claims no more than was checked."""
    if lifted := [name for each in actions for name in _lifted(each)]:
        doubt = f"No check can vouch for {_names(lifted)}, taken from text that anyone may have written."
        return f"{doubt} {_what_ran(actions, 'else ')}"
    return _what_ran(actions)


def _what_ran(actions: Sequence[Action], other: str = "") -> str:
    if any(each.lacks_request for each in actions):
        return f"{NO_REQUEST} The others found nothing {other}wrong."
    if all(each.review == "done" for each in actions):
        return f"Neither the checks nor the reviewer found anything {other}wrong."
    is_missed = any(each.review in ("not_run", "failed") for each in actions)
    return f"The checks found nothing {other}wrong." + " The model's review didn't run." * is_missed


def actions_of(view: RoomView, wait: Waiting) -> list[Action]:
    """All that accepting the wait would send."""
    by_id = {action.id: action for action in view.actions}
    return [by_id[each] for each in wait.actions]


def flaws_of(view: RoomView, wait: Waiting) -> list[str]:
    """Each finding once. On a card of several calls it names those that have it, unless all do."""
    if wait.kind != "action":
        return []
    actions, found = actions_of(view, wait), dict[str, list[str]]()
    for action in actions:
        for finding in action.findings:
            found.setdefault(finding.message, []).append(action.id)
    own = [text if len(ids) == len(actions) else f"{', '.join(ids)}: {text}" for text, ids in found.items()]
    return [*own, *(each.message for each in view.findings if each.message in wait.reasons)]


def other_reasons(view: RoomView, wait: Waiting) -> list[str]:
    shown = {each.message for action in actions_of(view, wait) for each in action.findings}
    shown |= {each.message for each in view.findings} | {*flaws_of(view, wait)}
    # With no finding, `all_clear` says so.
    is_partial = flaws_of(view, wait) and any(each.lacks_request for each in actions_of(view, wait))
    return [each for each in wait.reasons if each not in shown] + ([NO_REQUEST] if is_partial else [])


def is_checked(view: RoomView, wait: Waiting, action: Action) -> bool:
    """A read, an undo and a person's own call aren't."""
    is_own = action.author == "teammate" and not action.undoes
    return view.settings.findings and wait.kind == "action" and is_own and action.effect != "read"


def ways_on(view: RoomView, wait: Waiting) -> list[tuple[Action, Way]]:
    actions = actions_of(view, wait) if wait.kind == "action" else []
    # The rows that a card of several calls leaves out would be the same for each of them.
    return [(e, way) for e in actions if e.findings or not wait.others for way in ways_for(e)][:9]


def value_text(value: Json, indent: str = "") -> str:
    """As JSON, unless it holds texts of several lines, which JSON would run together."""
    if not isinstance(value, dict | list) or not any("\n" in e for e in leaves(value) if isinstance(e, str)):
        return as_text(value).replace("\n", f"\n{indent}")
    parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return f"\n{indent}".join(f"{key}:\n{indent}  {value_text(part, indent + '  ')}" for key, part in parts)

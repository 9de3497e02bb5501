"""What an agent's call is judged by: a part of the room's results, so that a long session stays quick."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from ropeteam.oversight.origins import lines_of
from ropeteam.room.indexes import by_number
from ropeteam.room.state import State
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence, StepResult

LATEST_RESULTS = 12
LONG_RESULT_CHARS = 100_000
_MENTIONS = 2
_OPENING_CHARS = 200
_MOST_VALUES = 50


class _Text(NamedTuple):
    """A finished call with its result, in lower case."""

    action: Action
    arguments: str
    result: str


def peoples_words(state: State) -> Evidence:
    """Only the request. Feedback may name a value to doubt it, and the agent's next call need not ask."""
    return Evidence(request=state.request, today=date.today())


def evidence_for(state: State, calls: Sequence[Arguments], *, whole: bool = False) -> Evidence:
    """The latest results but for long ones, and the first and last that spell out each value.

    So no number of further calls hides the text that a value was taken from. Unless `whole`, a long
    text is cut down to the lines that hold a value.
    """
    texts = _texts(state)
    chosen = {
        each.action.id: each for each in texts[-LATEST_RESULTS:] if len(each.result) < LONG_RESULT_CHARS
    }
    spelt = dict.fromkeys(as_text(leaf).casefold() for call in calls for leaf in leaves(dict(call)))
    values = [*islice(filter(None, spelt), _MOST_VALUES)]
    for value in values:
        first = _first_mentions(value, texts)
        chosen |= first | (_first_mentions(value, reversed(texts)) if len(first) == _MENTIONS else {})
    calls_made = [chosen[each] for each in sorted(chosen, key=by_number)]
    done = (each for each in calls_made if each.action.status == "done")
    results = tuple(_result(each, None if whole else values) for each in done)
    errors = tuple(_error(each.action) for each in calls_made if each.action.status == "failed")
    return peoples_words(state).model_copy(update={"results": results, "corrections": errors})


def _texts(state: State) -> list[_Text]:
    """Oldest first. Each result is read only once."""
    known: dict[str, _Text] = state.shown.setdefault(_texts, {})
    texts = []
    for key, tracked in state.actions.items():
        if (action := tracked.action).status in ("done", "failed"):
            if (text := known.get(key)) is None or text.action is not action:
                arguments = _in_lower_case(list(leaves(dict(action.arguments))))
                known[key] = text = _Text(
                    action, arguments, _in_lower_case(structured(action.readable_result))
                )
            texts.append(text)
    return texts


def _in_lower_case(value: Json) -> str:
    return "\n".join(lines_of(value)).casefold()


def _first_mentions(value: str, texts: Iterable[_Text]) -> dict[str, _Text]:
    found = (each for each in texts if value in each.arguments or value in each.result)
    return {each.action.id: each for each in islice(found, _MENTIONS)}


def _result(call: _Text, values: Sequence[str] | None) -> StepResult:
    action, result = call.action, call.action.readable_result
    is_long = isinstance(result, str) and len(result) >= LONG_RESULT_CHARS
    if values is not None and is_long and isinstance(text := structured(result), str):
        sought = {
            line for each in values if each in call.result for line in each.splitlines() if line.strip()
        }
        lines = text.splitlines() if sought else ()
        held = (line for line in lines if any(each in line.casefold() for each in sought))
        result = "\n".join([text[:_OPENING_CHARS], *held])
    given = tuple(name for name, each in action.origins.items() if each.source in ("request", "person"))
    return StepResult.model_construct(
        step=action.id,
        tool=action.tool,
        arguments=action.arguments,
        value=result,
        given=given,
    )


def _error(failed: Action) -> Correction:
    text = as_text(failed.result)
    return Correction(kind="error", step=failed.id, tool=failed.tool, arguments=failed.arguments, text=text)

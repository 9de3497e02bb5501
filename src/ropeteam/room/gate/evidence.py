"""What an agent's call is judged by: a part of the room's results, so that a long session stays quick."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from ropeteam.oversight.origins import lines_of
from ropeteam.room.state import State
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence, StepResult
from ropeteam.values.references import as_text, leaves, structured

LATEST_RESULTS = 12
LONG_RESULT_CHARS = 100_000
_MENTIONS = 2
_OPENING_CHARS = 200
_MOST_VALUES = 50


def peoples_words(state: State) -> Evidence:
    corrections = (each for each in state.corrections if each.kind != "error")
    return Evidence(
        request=state.request, today=date.today(), said=state.said, corrections=tuple(corrections)
    )


def evidence_for(state: State, calls: Sequence[Arguments], *, whole: bool = False) -> Evidence:
    """The latest results but for long ones, and the first and last that spell out each value.

    So no number of further calls hides the text that a value was taken from. Unless `whole`, a long
    text is cut down to the lines that hold a value.
    """
    texts = _texts(state)
    chosen = {
        each for each in islice(reversed(texts), LATEST_RESULTS) if len(texts[each]) < LONG_RESULT_CHARS
    }
    spelt = dict.fromkeys(as_text(leaf).casefold() for call in calls for leaf in leaves(dict(call)))
    values = [*islice(filter(None, spelt), _MOST_VALUES)]
    for value in values:
        first = [*islice((each for each, text in texts.items() if value in text), _MENTIONS)]
        chosen.update(first)
        if len(first) == _MENTIONS:
            chosen.update(islice((each for each in reversed(texts) if value in texts[each]), _MENTIONS))
    actions = [state.actions[each].action for each in sorted(chosen, key=lambda each: int(each[1:]))]
    words = peoples_words(state)
    results = tuple(_result(each, None if whole else values) for each in actions if each.status == "done")
    return words.model_copy(
        update={"results": results, "corrections": (*words.corrections, *_errors(actions))}
    )


def _texts(state: State) -> dict[str, str]:
    """Each finished call with its result, in lower case. One is read only once."""
    known: dict[str, tuple[Action, str]] = state.shown.setdefault(_texts, {})
    texts = {}
    for key, tracked in state.actions.items():
        if (action := tracked.action).status in ("done", "failed"):
            if key not in known or known[key][0] is not action:
                both: Json = [structured(action.readable_result), list(leaves(dict(action.arguments)))]
                known[key] = action, "\n".join(lines_of(both)).casefold()
            texts[key] = known[key][1]
    return texts


def _result(action: Action, values: Sequence[str] | None) -> StepResult:
    result = action.readable_result
    is_long = isinstance(result, str) and len(result) >= LONG_RESULT_CHARS
    if values is not None and is_long and isinstance(text := structured(result), str):
        folded = text.casefold()
        sought = {line for each in values if each in folded for line in each.splitlines() if line.strip()}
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


def _errors(actions: Sequence[Action]) -> Iterator[Correction]:
    for each in actions:
        if each.status == "failed":
            yield Correction(
                kind="error",
                step=each.id,
                tool=each.tool,
                arguments=each.arguments,
                text=as_text(each.result),
            )

"""Answers and results that people give, to a step or a server. One that doesn't fit is refused."""

from collections.abc import Iterator
from typing import Any

from ropeteam.room.rules.step_changes import typed_value, types_of
from ropeteam.room.state import State
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import argument_problems, in_parameter_type
from ropeteam.text.results import BrokenReference, resolve, roots_in, steps_used_by, structured
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_YES_OR_NO = {"yes": True, "no": False}


def usable_answer(state: State, step_id: str, text: str) -> str:
    """An answer as the steps that refer to it need it: "$50" is 50 for an amount."""
    numbers = numbers_in(text)
    for spelling in (text, *([f"{numbers[0].normalize():f}"] if len(numbers) == 1 else [])):
        if not any(_misfits(state, step_id, spelling)):
            return spelling
    raise BadInput(
        f"That answer can't be used: {next(_misfits(state, step_id, text))}. Answer again, or reject."
    )


def yes_or_no(text: str) -> str:
    """A bare yes or no as such. Any other words stay as they are, for the model to read."""
    word = text.strip(" .!").lower()
    return {"y": "yes", "yes": "yes", "n": "no", "no": "no"}.get(word, text)


def check_result(state: State, step_id: str, result: Json) -> None:
    users = _users(state, step_id)
    if users and result is None:
        raise BadInput(f"Step '{users[0].id}' needs its result. Give it as the text, in JSON or words.")
    step = state.plan.step(step_id)
    if step and not step.for_each and (misfit := next(_misfits(state, step_id, result), None)):
        raise BadInput(f'That result can\'t be used: {misfit}. Give it as JSON, such as {{"name": "value"}}.')


def _users(state: State, step_id: str) -> list[Step]:
    return [step for step in state.plan.steps if steps_used_by(step, [step_id])]


def _misfits(state: State, step_id: str, result: Json) -> Iterator[str]:
    for step in _users(state, step_id):
        tool = state.tools.get(step.tool or "")
        for name, written in step.arguments.items():
            if tool is None or not roots_in(written, [step_id]):
                continue
            try:
                value = in_parameter_type(tool, name, resolve(written, {step_id: result}))
            except BrokenReference as error:
                yield f"step '{step.id}' refers to it, and {error}"
                continue
            # Other references in the value are still unresolved, so only one that stands alone is judged.
            if (
                isinstance(written, str)
                and len(roots_in(written, [each.id for each in state.plan.steps])) == 1
            ):
                for problem in argument_problems(tool, {name: value}, partial=True):
                    yield f"step '{step.id}' takes it as {problem}"


def form_values(form: ToolSpec, text: str, arguments: Arguments | None) -> Arguments | None:
    """None declines. The text is a JSON object, or the value of the form's only field."""
    fields, given = form.properties, structured(text) if arguments is None else arguments
    if not fields and not isinstance(given, dict):
        if yes_or_no(text) not in _YES_OR_NO:
            raise BadInput("Answer yes or no.")
        return {} if _YES_OR_NO[yes_or_no(text)] else None
    if not isinstance(given, dict):
        if len(fields) > 1:
            raise BadInput(f"Give the values of {', '.join(fields)} as a JSON object.")
        given = dict.fromkeys(fields, text)
    if given and not fields:
        raise BadInput("The question has no fields. Answer yes or no.")
    values = form.defaults | {
        name: _typed(value, fields.get(name, {})) for name, value in given.items() if value is not None
    }
    nested = [
        f"{name}: it takes a plain value or a list of texts" for name in values if not _is_flat(values[name])
    ]
    if problems := argument_problems(form, values) or nested:
        raise BadInput(f"That answer doesn't fit: {'; '.join(problems)}. Answer again, or reject.")
    return values


def _typed(value: Json, schema: dict[str, Any]) -> Json:
    if not isinstance(value, str):
        return value
    if "boolean" in types_of(schema) and yes_or_no(value) in _YES_OR_NO:
        return _YES_OR_NO[yes_or_no(value)]
    if "array" in types_of(schema) and not isinstance(structured(value), list):
        return [each.strip() for each in value.split(",")]
    return typed_value(value, schema)


def _is_flat(value: Json) -> bool:
    """MCP carries nothing else in an answer."""
    return (
        all(isinstance(each, str) for each in value)
        if isinstance(value, list)
        else not isinstance(value, dict)
    )

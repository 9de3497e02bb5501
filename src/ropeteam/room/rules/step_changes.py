"""From what a person types about a step to an edit of the plan."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ropeteam.planning.plan_file import marked_kind
from ropeteam.text.documents import checked, validated
from ropeteam.text.results import as_text
from ropeteam.text.words import printable
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import AddStep, Detail, Plan, SplitStep, Step, fresh_id
from ropeteam.values.tool import ToolSpec


def added(plan: Plan, text: str, before: str | None = None) -> AddStep:
    return AddStep(new=_new_step(text, [step.id for step in plan.steps]), before=before)


def split(plan: Plan, step: Step, texts: Sequence[str]) -> SplitStep:
    if len(texts) < 2:
        raise BadInput("A split needs two parts or more.")
    taken = [each.id for each in plan.steps]
    parts = [_new_step(text, taken).model_copy(update={"when": step.when}) for text in texts]
    if step.kind == "task":
        parts = [changed(part, kind="task", by=step.by) for part in parts]
    if step.after is not None:
        awaited = [step.after, *((part.id,) for part in parts)]
        parts = [changed(part, after=after) for part, after in zip(parts, awaited, strict=False)]
    return SplitStep(step=step.id, into=tuple(parts))


def changed(step: Step, **changes: Any) -> Step:
    return validated(Step, {**dict(step), **changes}, "The edited step")


def reworded(step: Step, text: str) -> Step:
    """Its tool and values stay for now. The teammate fits them to the new words when it checks the plan."""
    if step.kind == "task" or step.arguments or step.for_each or (step.tool and marked_kind(text) == "call"):
        return changed(step, text=_new_step(text, []).text)
    return changed(step, text=_new_step(text, []).text, tool=None, details=(), kind=marked_kind(text))


def with_tool(step: Step, tool: ToolSpec) -> Step:
    arguments = {name: value for name, value in step.arguments.items() if name in tool.properties}
    return changed(step, kind="call", by=(), tool=tool.name, arguments=arguments)


def details_as_text(details: Sequence[str | Detail]) -> str:
    """A line each, with the second level indented."""
    return "\n".join(
        detail if isinstance(detail, str) else "\n  ".join([detail.text, *detail.details])
        for detail in details
    )


def details_in(text: str) -> tuple[str | Detail, ...]:
    groups: list[list[str]] = []
    for line in filter(str.strip, text.splitlines()):
        if groups and line[0].isspace():
            groups[-1].append(line.strip())
        else:
            groups.append([line.strip()])
    return tuple(Detail(text=first, details=tuple(rest)) if rest else first for first, *rest in groups)


def typed_value(text: str, schema: dict[str, Any]) -> Json:
    """What a person typed, as the type that its parameter takes: 4411 is text for a card number."""
    if "string" in types_of(schema):
        return text
    try:
        return checked(json.loads(text), "The value")
    except (json.JSONDecodeError, RecursionError):
        return text


def typed_arguments(fields: Mapping[str, str], tool: ToolSpec, shown: Arguments) -> Arguments:
    """A form's fields as arguments. An empty one is left out, and an untouched one keeps its value."""
    arguments: Arguments = {}
    for name, text in fields.items():
        if name in shown and text == printable(as_text(shown[name])):
            arguments[name] = shown[name]
        elif text:
            arguments[name] = typed_value(text, tool.properties.get(name, {}))
    checked(arguments, "The values")
    return arguments


def types_of(schema: dict[str, Any]) -> set[str]:
    """The JSON types that a parameter takes, other than null."""
    named = [option.get("type") for option in (schema, *schema.get("anyOf", ())) if isinstance(option, dict)]
    listed = [kind for each in named for kind in (each if isinstance(each, list) else [each])]
    return {kind for kind in listed if isinstance(kind, str)} - {"null"}


def _new_step(text: str, taken: list[str]) -> Step:
    if not text.strip():
        raise BadInput("A step needs a text.")
    step_id = fresh_id("_".join(re.findall(r"\w+", text.lower())[:1]), taken)
    taken.append(step_id)
    return validated(Step, {"id": step_id, "text": text.strip(), "kind": marked_kind(text)}, "The new step")

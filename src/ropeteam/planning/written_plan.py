"""A plan as a model writes it, and the steps that it stands for."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import from_json

from ropeteam.asking.briefing import THOUGHT
from ropeteam.asking.question import Question, Retry, record
from ropeteam.text.results import REFERENCE
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Origin
from ropeteam.values.plan import MAX_ID_CHARS, MAX_STEPS, Detail, Step, fresh_id
from ropeteam.values.shapes import Schema
from ropeteam.values.tool import ToolSpec, find_tool

_MOST_STEPS_UNDER_A_GRAMMAR = 20

OnSteps = Callable[[list[str]], None] | None
"""Given the texts of all the steps so far. A later list may differ in its earlier steps too."""

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')


class WrittenStep(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    kind: str = "call"
    tool: str = ""
    text: str = ""
    details: list[str | Detail] = []
    arguments: Arguments | None = None
    for_each: str = ""
    when: str = ""

    @model_validator(mode="before")
    @classmethod
    def _loosely(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {"text": data}
        given = {key: value for key, value in data.items() if value is not None}
        details = {"details": [given["details"]]} if isinstance(given.get("details"), str) else {}
        return {"text": given.get("description", ""), **given, **details}


class WrittenPlan(BaseModel):
    steps: list[WrittenStep] = Field(max_length=MAX_STEPS)
    changes: Json = None
    """How many changing tools it takes. Said first, it keeps the steps from stopping short."""
    declined: str | bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _loosely(cls, data: Any) -> Any:
        if isinstance(data, list):
            return {"steps": data}
        if not isinstance(data, dict):
            raise ValueError('it holds no JSON object with a list of "steps"')
        return {"steps": [], **data} if data.get("declined") else data

    def as_steps(
        self, tools: Sequence[ToolSpec], known: Sequence[Step] = (), taken: Collection[str] = ()
    ) -> list[Step]:
        """A `known` step that the model left alone comes back as it was. Raises BadInput and ValueError."""
        steps: list[Step] = []
        for written in self.steps:
            used = [*taken, *(step.id for step in steps)]
            step = _step(written, tools, used, [each.id for each in known])
            old = _forerunner(step, written, [each for each in known if each.id not in used], self.steps)
            steps.append(_carried_over(step, old, written.arguments) if old else step)
        return steps


def plan_schema(tools: Sequence[ToolSpec], *, with_questions: bool = True) -> Schema:
    text = {"type": "string", "maxLength": 300}
    # The words come first: a model then names the tool that fits them more often.
    kinds = [record(text=text, tool={"enum": [tool.name for tool in tools]})]
    kinds += [record(text=text, kind={"const": "question"})] if with_questions else []
    steps = {"type": "array", "items": {"anyOf": kinds}, "maxItems": _MOST_STEPS_UNDER_A_GRAMMAR}
    return record(thought=THOUGHT, changes={"enum": list(range(10))}, steps=steps)


def guarded(question: Question[WrittenPlan], tools: Sequence[ToolSpec]) -> Question[WrittenPlan]:
    """A count of changes that doesn't match the steps is pointed out once. After that, the steps stand."""
    tries = count()

    def guard(written: WrittenPlan) -> None:
        is_first, changes = not next(tries), written.changes
        planned = {step.tool for step in written.as_steps(tools)}
        effects = [tool.name for tool in tools if tool.name in planned and tool.effect != "read"]
        if not (is_first and written.steps and type(changes) is int):
            return
        if changes and not effects:
            raise Retry("no step makes the change. Add that step, unless the person wants no change")
        if len(effects) > changes:
            raise Retry(f"{' and '.join(effects)} are more than {changes} changes. Keep only what is wanted")

    return replace(question, guard=guard, tries=2)


def _step(written: WrittenStep, tools: Sequence[ToolSpec], used: list[str], known: list[str]) -> Step:
    is_call = written.kind not in ("question", "answer")
    tool = find_tool(written.tool, tools) if is_call and written.tool else None
    if not (text := written.text.strip() or (tool.name if tool else "")):
        raise ValueError("a step has no text")
    # A value that the model wrote here would skip the checks on filled ones, so only references are kept.
    given = (written.arguments or {}) if is_call else {}
    references = {name: v for name, v in given.items() if isinstance(v, str) and REFERENCE.fullmatch(v)}
    wish = written.id[:MAX_ID_CHARS]
    is_usable = wish not in used and wish.replace("-", "_").isidentifier()
    name = wish or (tool.bare_name if tool else written.kind)
    return Step.model_validate(
        {
            "id": wish if is_usable else fresh_id(name, used + known),
            "text": text,
            "kind": "call" if is_call else written.kind,
            "tool": tool and tool.name,
            "arguments": references,
            "details": written.details,
            "for_each": (is_call and written.for_each.strip("{} ")) or None,
            "when": written.when or None,
            "chooses": is_call,
            "author": "teammate",
        }
    )


def _forerunner(
    step: Step, written: WrittenStep, known: list[Step], all_written: list[WrittenStep]
) -> Step | None:
    """The known step that this one stands for: by its id, its words, or as the only one with its tool."""
    if written.id:
        return next((each for each in known if each.id == step.id), None)
    alike = [each for each in known if each.tool == step.tool]
    same = [each for each in alike if each.text == step.text]
    is_only = step.tool and len(alike) == 1 == sum(each.tool == written.tool for each in all_written)
    return same[0] if same else alike[0] if is_only else None


def _carried_over(step: Step, old: Step, written: Arguments | None) -> Step:
    """A known step, with the fixed arguments that the model didn't touch."""
    step = step.model_copy(update={"id": old.id})
    if step.tool != old.tool or (step.kind != old.kind and old.kind != "task"):
        return step
    same_words = step.text == old.text and step.details in ((), old.details)
    kept = {name: v for name, v in old.arguments.items() if written is None or written.get(name) == v}
    origins = {name: origin for name, origin in old.origins.items() if name in kept}
    if not same_words and old.author == "person":
        origins = {name: Origin(source="person") for name in kept} | origins
    for_each = step.for_each or old.for_each
    changes = {"arguments": step.arguments | kept, "origins": origins, "for_each": for_each}
    if same_words:
        return old.model_copy(update=changes | {"when": step.when})
    return step.model_copy(update=changes)


def step_reader(on_steps: OnSteps) -> Callable[[str], None] | None:
    """An `on_text` for one reply. It passes on only whole texts: half a secret would get past a masker."""
    if on_steps is None:
        return None
    written, told = "", list[str]()

    def read(piece: str) -> None:
        nonlocal written, told
        written += piece
        if '"' in piece and len(texts := _texts_in(written)) > len(told):
            told = texts
            on_steps(texts)

    return read


def _texts_in(unfinished: str) -> list[str]:
    text = _THINKING.sub("", unfinished)
    opening = _OPENING.search(text)
    try:
        data = from_json(text[opening.start() :].encode(), allow_partial=True) if opening else None
    except ValueError:
        return []
    steps = data.get("steps") if isinstance(data, dict) else data
    if not isinstance(steps, list):
        return []
    texts = (each.get("text") if isinstance(each, dict) else each for each in steps)
    return [each for each in texts if isinstance(each, str)]

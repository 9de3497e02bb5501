"""Asking for a step's calls: none, one or many, with the results in view."""

import asyncio
import json
import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from pydantic import BaseModel, PrivateAttr, model_validator

from ropeteam.asking.briefing import THOUGHT
from ropeteam.asking.question import Question, Retry, filled_in, record
from ropeteam.asking.rendering import parameter_lines
from ropeteam.execution.conditions import MAX_ITEMS
from ropeteam.execution.formulas import Formula, ids_where, worked_out
from ropeteam.execution.open_call import OpenCall
from ropeteam.oversight.facts import ids_named, rows_for
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import Parameter, in_parameter_type
from ropeteam.text.results import as_text, chars_for_results, structured
from ropeteam.text.words import counted
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import Reply
from ropeteam.values.shapes import Schema
from ropeteam.values.tool import ToolSpec

_MOST_GIVEN_IDS = 20
FORMULAS = {"type": "array", "items": {"type": "string", "maxLength": 200}, "minItems": 1, "maxItems": 12}
text_of = partial(filled_in, "ropeteam.execution")


class Reasoned(BaseModel):
    formulas: list[str] = []

    @property
    def worked(self) -> list[Formula]:
        return [formula for each in self.formulas if (formula := worked_out(each))]

    def check_formulas(self) -> None:
        if wrong := [str(each) for each in self.worked if not each.is_as_claimed]:
            raise Retry(f"worked out by code, {'; '.join(wrong)}")


class Calls(Reasoned):
    only_if: str | bool | None = None
    calls: list[Arguments]
    _selections: list[str] = PrivateAttr(default_factory=list)
    _is_settled: bool = PrivateAttr(default=False)

    @property
    def shown_formulas(self) -> list[str]:
        return [*self._selections, *map(str, self.worked)]

    async def settle(self, blank: OpenCall) -> None:
        """Have code judge the condition, and put a call for each row in place of a `where`."""
        fields = {
            key: cell for each in blank.evidence.all_results for key, cell in _record(each.value).items()
        }
        test = worked_out(_as_test(self.only_if), fields) if isinstance(self.only_if, str) else None
        if test and isinstance(test.value, bool):
            results = as_text([each.value for each in blank.evidence.all_results])
            numbers = [each for each in test.operands if type(each) in (int, float)]
            if len(numbers) > 1 and not any(
                appears_in(each, results, blank.evidence.today) for each in numbers
            ):
                raise Retry(f"no result holds a number of {test.expression}")
            self._selections.append(str(test))
            self.calls = self.calls if test.value else []
        elif isinstance(self.only_if, str) and self.only_if.strip() and self.calls:
            raise Retry(
                "code can't work out only_if. Compare values, as in 82.5 < 100, or decide and give null"
            )
        elif self.only_if is False and self.calls:
            raise Retry("only_if is false, yet there are calls. Give no call, or null if there is no `if`")
        settled: list[Arguments] = []
        for call in self.calls:
            choices = [await self._values(name, value, blank) for name, value in call.items()]
            if math.prod(map(len, choices)) > MAX_ITEMS:
                raise Retry(f"a step makes at most {MAX_ITEMS} calls")
            if sum(len(each) > 1 for each in choices) > 1:
                raise Retry("only one `where` of a call may fit several rows")
            _check_shared_values(call, choices, blank)
            settled += [dict(zip(call, values, strict=True)) for values in product(*choices)]
        self.calls, self._is_settled = settled, True

    async def _values(self, name: str, value: Json, blank: OpenCall) -> list[Json]:
        is_id = blank.kind_of(name) == "identifier"
        if not (is_id and isinstance(value, dict) and value.keys() - {"except"} == {"where"}):
            return [value]
        if not (rows := rows_for(blank.parameters[name], blank.evidence, blank.briefing.tools)):
            return [None]
        total, words = counted(len(rows), "row"), as_text(value["where"] or "true")
        ids = await asyncio.to_thread(ids_where, words, rows)
        if spared := value.get("except"):
            kept = await asyncio.to_thread(ids_where, as_text(spared), rows)
            ids, words = [each for each in ids if each not in kept], f"{words}, except {spared},"
        self._selections.append(f"{words} fits {len(ids)} of {total}")
        return ids

    @property
    def is_settled(self) -> bool:
        return self._is_settled

    @property
    def is_sound(self) -> bool:
        return self._is_settled and all(each.is_as_claimed for each in self.worked)

    @model_validator(mode="before")
    @classmethod
    def _one_object_is_one_call(cls, data: Any) -> Any:
        if isinstance(data, list):
            return {"calls": data}
        if not isinstance(data, dict):
            raise ValueError("it holds no JSON object")
        keys = {"thought", "only_if", "formulas", "calls"}
        is_whole = isinstance(data.get("calls"), list) and data.keys() <= keys
        return data if is_whole else {"calls": [data]}


def calls_question(
    purpose: str,
    task: Sequence[str],
    blank: OpenCall,
    *,
    one: bool = False,
    partly: bool = False,
    selects: bool = False,
) -> Question[Calls]:
    """`task` is its lines. With `partly` no value is required, and nothing is guarded.

    With `selects`, the model is told to choose rows by a `where`.
    """

    async def guard(answer: Calls) -> None:
        await answer.settle(blank)
        if len(answer.calls) > MAX_ITEMS:
            raise Retry(f"a step makes at most {MAX_ITEMS} calls")
        answer.check_formulas()
        for call in answer.calls:
            check_call(tidied(call, blank), blank)

    room = chars_for_results(blank.briefing.model) // 8
    named = [each for each in blank.open if selects and rows_for(each, blank.evidence, blank.briefing.tools)]

    lines = [*task, *parameter_lines(blank.open, blank.tool, room, selectable=named)]
    if blank.fixed:
        lines.append(text_of("fixed", values=json.dumps(blank.fixed, ensure_ascii=False)))
    return blank.briefing.question(
        purpose,
        Calls,
        "\n".join(lines),
        subject=blank.tool.name,
        schema=_schema(blank, one, partly, named),
        guard=(lambda answer: None) if partly else guard,
        alternatives=int(not partly and blank.tool.effect != "read"),
    )


def tidied(call: Arguments, blank: OpenCall) -> Arguments:
    """The open arguments, in their parameters' types. None stands for a value that nothing gives."""
    tool = blank.tool
    if "arguments" not in tool.properties and isinstance(inner := call.get("arguments"), dict):
        call = inner
    return {
        name: in_parameter_type(tool, name, ids[0] if len(ids := _ids(name, v, blank)) == 1 else v)
        for name, v in call.items()
        if name not in blank.fixed
    }


def _ids(name: str, value: Json, blank: OpenCall) -> list[Json]:
    """Those of the rows that the value names, where a name stands in place of an id."""
    if name not in blank.parameters:
        return []
    return ids_named(value, rows_for(blank.parameters[name], blank.evidence, blank.briefing.tools)) or []


def confidence_in(reply: Reply, name: str, value: Json) -> float | None:
    """The probability of the value's least likely token."""
    text = "".join(token.text for token in reply.tokens or ())
    key, spelt = json.dumps(name), as_text(value)
    if (at := text.find(f"{key}: {json.dumps(value, ensure_ascii=False)}", max(text.find('"calls"'), 0))) < 0:
        return None
    start, end, scores = text.find(spelt, at + len(key)), 0, []
    for token in reply.tokens or ():
        end += len(token.text)
        if start >= 0 and end > start and end - len(token.text) < start + len(spelt):
            scores.append(token.logprob)
    return min(math.exp(min(scores)), 1.0) if scores else None


def _check_shared_values(call: Arguments, choices: list[list[Json]], blank: OpenCall) -> None:
    """An amount that is one row's own must not go to all the rows of a `where`."""
    for selector, ids in zip(call, choices, strict=True):
        if len(ids) < 2:
            continue
        found = rows_for(blank.parameters[selector], blank.evidence, blank.briefing.tools)
        rows = [row for key, row in found if key in ids]
        for name, value in call.items():
            is_unsaid = type(value) in (int, float) and not blank.is_said(value)
            if is_unsaid and 0 < sum(value in row.values() for row in rows) < len(rows):
                raise Retry(f"{name} {value} is only one row's. Give a call for each row")


def _as_test(condition: str) -> str:
    """Without an outcome that the model claims for it, and with `=` as a comparison."""
    test = re.sub(r"([<>].*) = (?:true|false)$", r"\1", condition.strip())
    return re.sub(r"(?<![<>=!])=(?!=)", "==", test)


def _record(result: Json) -> dict[str, Json]:
    return value if isinstance(value := structured(result), dict) else {}


def check_call(call: Arguments, blank: OpenCall) -> None:
    given: Arguments = {name: value for name, value in call.items() if value is not None}
    for name, value in given.items():
        if ids := _ids(name, value, blank):
            raise Retry(f"{as_text(value)} fits several rows. Give an id: {', '.join(map(as_text, ids[:8]))}")
    if problems := blank.problems(given):
        raise Retry("; ".join(problems))


def _schema(blank: OpenCall, one: bool, partly: bool, named: Sequence[Parameter]) -> Schema:
    # Under a grammar, rows are always chosen by a condition, unless the person gave the id.
    given = list(dict.fromkeys(re.findall(r"[\w-]*\d[\w-]*", blank.persons_words)))[:_MOST_GIVEN_IDS]
    test = {"type": "string", "maxLength": 300}
    tests: dict[str, Schema] = {"except": {"anyOf": [test, {"type": "null"}]}, "where": test}
    where = record(**tests)
    declared = blank.tool.properties | {
        each.name: {"anyOf": [where, {"enum": [*given, None]}]} for each in named
    }
    open_ones = {each.name: {"anyOf": [declared.get(each.name, {}), {"type": "null"}]} for each in blank.open}
    required = [] if partly else [each.name for each in blank.open if each.required]
    call = record(**open_ones) | {"required": required}
    calls = {"type": "array", "items": call, "maxItems": 1 if one else 50}
    is_conditional = blank.tool.effect != "read" and bool(blank.evidence.results) and not partly
    condition: dict[str, Schema] = (
        {"only_if": {"type": ["string", "null"], "maxLength": 200}} if is_conditional else {}
    )
    whole = record(thought=THOUGHT, **condition, formulas=FORMULAS, calls=calls)
    return whole | {"required": ["thought", *condition, "calls"]} | definitions_of(blank.tool)


def definitions_of(tool: ToolSpec) -> Schema:
    """What its parameters' references point at."""
    return {key: value for key, value in tool.parameters.items() if key in ("$defs", "definitions")}

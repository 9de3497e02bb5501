"""A step's calls from one question, with the results in view: none, one or many."""

import asyncio
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from pydantic import model_validator

from ropeteam.asking.briefing import THOUGHT
from ropeteam.asking.question import Question, Retry, Unanswered, ask, ask_for_reply, ask_or, record
from ropeteam.asking.rendering import parameter_lines
from ropeteam.execution.conditions import MAX_ITEMS
from ropeteam.execution.formulas import FORMULAS, Reasoned, ids_where, worked_out
from ropeteam.execution.open_call import OpenCall, WrittenCalls, text_of
from ropeteam.oversight.facts import Row
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import Parameter
from ropeteam.text.results import as_text, excerpt, structured
from ropeteam.text.words import counted
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import Unscripted
from ropeteam.values.shapes import Schema

_MOST_GIVEN_IDS = 20
_TOO_MANY = f"a step makes at most {MAX_ITEMS} calls"


class Calls(Reasoned):
    only_if: str | bool | None = None
    calls: list[Arguments]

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


class _Guard:
    """It keeps what code made of the latest answer, or None where code could make nothing of it."""

    def __init__(self, call: OpenCall) -> None:
        self._call = call
        self.settled: WrittenCalls | None = None

    async def __call__(self, answer: Calls) -> None:
        self.settled = None
        self.settled = await _settled(answer, self._call)
        if len(self.settled.calls) > MAX_ITEMS:
            raise Retry(_TOO_MANY)
        answer.check_formulas()
        for arguments in self.settled.calls:
            self._call.guard(arguments)


async def write_calls(call: OpenCall, notes: Sequence[str], *, one: bool) -> WrittenCalls:
    """Raises Unanswered."""
    task = [_task("calls", call), *notes]
    if call.is_for_a_later_step and call.open and not call.tool.required:
        task[0] += text_of("few_filters")
    if call.item is not None:
        task.append(text_of("item", item=excerpt(call.item, call.briefing.limit // 2)))
    if call.open:
        return await _asked(task, call, one=one)
    # Only whether to call it is open, and the plan has said yes.
    guard = _Guard(call)
    try:
        await ask(_question("needed", task, call, guard), call.briefing.model)
    except (Unanswered, Unscripted):
        return WrittenCalls([{}])
    assert guard.settled
    return guard.settled


async def foresee_calls(call: OpenCall) -> list[Arguments]:
    """With only the values that people's words spell out."""
    own_words = text_of("known_in_step") if call.step.author == "person" else ""
    return await partial_calls(_task("known", call) + own_words, call)


async def partial_calls(task: str, call: OpenCall, *, one: bool = False) -> list[Arguments]:
    """No value is required, and nothing is guarded."""
    question = _question("values", [task], call, None, one=one)
    return (await ask_or(Calls(calls=[]), question, call.briefing.model)).calls


async def _asked(task: list[str], call: OpenCall, *, one: bool, selects: bool = True) -> WrittenCalls:
    """With `selects`, the model is told to choose rows by a `where`."""
    guard = _Guard(call)
    selectable = [each for each in call.open if selects and not one and call.rows_for(each.name)]
    question = _question("arguments", task, call, guard, selectable, one=one)
    try:
        _, reply = await ask_for_reply(question, call.briefing.model)
    except Unanswered as error:
        # A value that doesn't fit is dealt with call by call. Nothing may rest on a wrong sum or `where`.
        if guard.settled and all(each.is_as_claimed for each in guard.settled.sums):
            return guard.settled
        if error.last is None or guard.settled or not selects:
            raise
        return await _asked(task, call, one=one, selects=False)
    assert guard.settled
    return guard.settled._replace(reply=reply)


def _task(name: str, call: OpenCall) -> str:
    number = next((n for n, step in enumerate(call.briefing.steps, 1) if step.id == call.step.id), 1)
    words = excerpt(call.step.words, call.briefing.limit // 2)
    return text_of(name, number=number, step=words, tool=call.tool.name)


def _question(
    purpose: str,
    task: Sequence[str],
    call: OpenCall,
    guard: _Guard | None,
    selectable: Sequence[Parameter] = (),
    *,
    one: bool = False,
) -> Question[Calls]:
    lines = [*task, *parameter_lines(call.open, call.tool, call.briefing.limit // 8, selectable)]
    if call.fixed:
        lines.append(text_of("fixed", values=json.dumps(call.fixed, ensure_ascii=False)))
    schema = _schema(call, selectable, one=one, partly=not guard)
    question = call.briefing.question(purpose, Calls, "\n".join(lines), subject=call.tool.name, schema=schema)
    return replace(question, guard=guard, alternatives=int(call.tool.effect != "read")) if guard else question


def _schema(call: OpenCall, selectable: Sequence[Parameter], *, one: bool, partly: bool) -> Schema:
    # Under a grammar, rows are always chosen by a condition, unless the person gave the id.
    words = dict.fromkeys(re.findall(r"[\w-]+", call.persons_words))
    given = [word for word in words if any(map(str.isdecimal, word))][:_MOST_GIVEN_IDS]
    test = {"type": "string", "maxLength": 300}
    tests: dict[str, Schema] = {"except": {"anyOf": [test, {"type": "null"}]}, "where": test}
    selector = {"anyOf": [record(**tests), {"enum": [*given, None]}]}
    declared = call.tool.properties | {each.name: selector for each in selectable}
    open_ones = {each.name: {"anyOf": [declared.get(each.name, {}), {"type": "null"}]} for each in call.open}
    required = [] if partly else [each.name for each in call.open if each.required]
    arguments = record(**open_ones) | {"required": required}
    calls = {"type": "array", "items": arguments, "maxItems": 1 if one else 50}
    is_conditional = call.tool.effect != "read" and call.evidence.results and not partly
    condition: Schema = {"only_if": {"type": ["string", "null"], "maxLength": 200}} if is_conditional else {}
    whole = record(thought=THOUGHT, **condition, formulas=FORMULAS, calls=calls)
    return whole | {"required": ["thought", *condition, "calls"]} | call.definitions


async def _settled(answer: Calls, call: OpenCall) -> WrittenCalls:
    """Have code judge the condition, and put a call for each row in place of a `where`."""
    holds, tests = _judged(answer, call)
    calls: list[Arguments] = []
    for arguments in answer.calls if holds else ():
        choices = {name: await _choices(name, value, call, tests) for name, value in arguments.items()}
        several = [name for name, values in choices.items() if len(values) > 1]
        if math.prod(map(len, choices.values())) > MAX_ITEMS:
            raise Retry(_TOO_MANY)
        if len(several) > 1:
            raise Retry("only one `where` of a call may fit several rows")
        if several:
            rows = [row for key, row in call.rows_for(several[0]) if key in choices[several[0]]]
            _check_shared_values(arguments, rows, call)
        calls += [dict(zip(arguments, values, strict=True)) for values in product(*choices.values())]
    return WrittenCalls(calls, tests, answer.worked)


def _judged(answer: Calls, call: OpenCall) -> tuple[bool, list[str]]:
    """Whether its `only_if` holds, and the comparison that says so."""
    if answer.only_if is False and answer.calls:
        raise Retry("only_if is false, yet there are calls. Give no call, or null if there is no `if`")
    if not isinstance(answer.only_if, str):
        return True, []
    results = [each.value for each in call.evidence.all_results]
    records = (each for each in map(structured, results) if isinstance(each, dict))
    test = worked_out(_as_test(answer.only_if), {key: cell for each in records for key, cell in each.items()})
    if test and isinstance(test.value, bool):
        numbers, found = [each for each in test.operands if type(each) in (int, float)], as_text(results)
        if len(numbers) > 1 and not any(appears_in(each, found, call.evidence.today) for each in numbers):
            raise Retry(f"no result holds a number of {test.expression}")
        return test.value, [str(test)]
    if answer.only_if.strip() and answer.calls:
        raise Retry("code can't work out only_if. Compare values, as in 82.5 < 100, or decide and give null")
    return True, []


def _as_test(condition: str) -> str:
    """Without an outcome that the model claims for it, and with `=` as a comparison."""
    test = re.sub(r"([<>].*) = (?:true|false)$", r"\1", condition.strip())
    return re.sub(r"(?<![<>=!])=(?!=)", "==", test)


async def _choices(name: str, value: Json, call: OpenCall, tests: list[str]) -> list[Json]:
    """The value itself, or the ids that its `where` fits. It adds to `tests` how those were chosen."""
    is_id = call.kind_of(name) == "identifier"
    if not (is_id and isinstance(value, dict) and value.keys() - {"except"} == {"where"}):
        return [value]
    if not (rows := call.rows_for(name)):
        return [None]
    words = as_text(value["where"] or "true")
    ids = await asyncio.to_thread(ids_where, words, rows)
    if spared := value.get("except"):
        kept = await asyncio.to_thread(ids_where, as_text(spared), rows)
        ids, words = [each for each in ids if each not in kept], f"{words}, except {spared},"
    tests.append(f"{words} fits {len(ids)} of {counted(len(rows), 'row')}")
    return ids


def _check_shared_values(arguments: Arguments, rows: Sequence[Row], call: OpenCall) -> None:
    """An amount that is one row's own must not go to all the rows of a `where`."""
    for name, value in arguments.items():
        is_unsaid = type(value) in (int, float) and not call.is_said(value)
        if is_unsaid and 0 < sum(value in row.values() for row in rows) < len(rows):
            raise Retry(f"{name} {value} is only one row's. Give a call for each row")

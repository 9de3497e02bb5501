"""Filling a step's calls, and telling what was given from what was made up."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from pydantic import BaseModel

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.question import Unanswered, ask_for_reply, ask_or, record
from ropeteam.asking.rendering import call_text, signature
from ropeteam.execution.calls import Calls, calls_question, confidence_in, text_of, tidied
from ropeteam.execution.formulas import Formula, worked_out
from ropeteam.execution.narrow_calls import foreseen_calls, narrow_calls
from ropeteam.execution.open_call import OpenCall
from ropeteam.execution.query import QUERY
from ropeteam.oversight.facts import fact_in, ids_named, is_name_for_id, is_of_another_thing, rows_for
from ropeteam.oversight.origins import labelled
from ropeteam.text.matching import appears_in, same_value
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import field_for, readers_for
from ropeteam.text.results import as_text, chars_for_results, excerpt
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.model import Reply
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec, tools_by_name

_LONGEST_QUOTE_WORDS = 6
_LARGEST_FACTOR = 100


class Filled(Frozen):
    """One call."""

    arguments: Arguments
    """Those that were not fixed, without the missing ones."""
    origins: dict[str, Origin]
    left_out: tuple[str, ...] = ()
    """Facts that the model made up."""
    removed: tuple[str, ...] = ()
    """Those that the model said have no value."""
    doubtful: tuple[str, ...] = ()
    """Ids and addresses that are made up, only words, or of other things: a look-up should come first."""


class Chosen(NamedTuple):
    calls: list[Filled]
    formulas: tuple[str, ...] = ()
    disputed: frozenset[str] = frozenset()
    """Parameters that need a value from a person, even where the tool would go without."""


class _Tool(BaseModel):
    tool: str | None


class _Source(BaseModel):
    quote: str | None = None
    formula: str | None = None


async def choose_calls(blank: OpenCall, *notes: str, one: bool = False) -> Chosen:
    """The calls of a step, as far as `blank.fixed` leaves them open. `notes` add to the question."""
    disputed = frozenset[str]()
    steered: Mapping[str, str] = {}
    if blank.briefing.is_narrow and blank.tool != QUERY:
        written, shown, sums, reply, disputed, steered = await narrow_calls(blank, one=one)
        formulas = list(sums)
    else:
        answer, reply = await _whole_answer(blank, notes, one)
        written, shown, formulas = answer.calls, answer.shown_formulas, answer.worked
    calls = list[Filled]()
    for call in written[: 1 if one else None]:
        filled = await _filled(tidied(call, blank), formulas, reply, blank)
        for name in steered.keys() & filled.origins.keys():
            filled.origins[name] = filled.origins[name].model_copy(update={"lesson": steered[name]})
        calls += [] if any(filled.arguments == each.arguments for each in calls) else [filled]
    return Chosen(calls, tuple(dict.fromkeys([*shown, *map(str, formulas)])), disputed)


async def _whole_answer(blank: OpenCall, notes: Sequence[str], one: bool) -> tuple[Calls, Reply]:
    task = [_task("calls", blank), *notes]
    is_groundwork = (
        blank.tool.effect == "read" and blank.briefing.steps and blank.briefing.steps[-1].id != blank.step.id
    )
    if is_groundwork and blank.open and not blank.tool.required:
        task[0] += text_of("few_filters")
    if blank.item is not None:
        task.append(text_of("item", item=excerpt(blank.item, chars_for_results(blank.briefing.model) // 2)))
    if blank.open:
        return await _asked(task, blank, one)
    # Only whether to call it is open, and the plan has said yes.
    question = calls_question("needed", task, blank)
    return await ask_or(Calls(calls=[{}]), question, blank.briefing.model), Reply(text="")


async def known_values(blank: OpenCall) -> Arguments:
    """What people's words already give for all of a step's calls, to show in its plan."""
    is_persons = blank.step.author == "person"
    if blank.briefing.is_narrow:
        written = await foreseen_calls(blank)
    else:
        task = _task("known", blank) + text_of("known_in_step") * is_persons
        question = calls_question("values", [task], blank, partly=True)
        written = (await ask_or(Calls(calls=[]), question, blank.briefing.model)).calls
    calls = [tidied(each, blank) for each in written]
    # What an earlier step returns is not known yet, and one value for two parameters is a guess at one.
    earlier = {step.tool for step in takewhile(lambda step: step.id != blank.step.id, blank.briefing.steps)}
    to_come = [field for tool in blank.briefing.tools if tool.name in earlier for field in tool.result_fields]
    first = {
        name: value for name, value in (calls[0] if calls else {}).items() if not field_for(name, to_come)
    }
    return {
        name: value
        for name, value in first.items()
        if all(each.get(name) == value for each in calls) and _is_given(name, value, blank)
        if list(first.values()).count(value) == 1
        if not is_persons or appears_in(value, blank.step.words, blank.evidence.today)
    }


async def reworded_values(blank: OpenCall, old: Arguments, was: Step | None = None) -> Arguments:
    """A reworded step's fixed values. One that is in doubt is freed, and so never sent as it was."""
    task = text_of(
        "reworded", step=blank.step.words, tool=blank.tool.name, call=call_text(blank.tool.name, old)
    )
    question = calls_question("values", [task], blank, one=True, partly=True)
    calls = (await ask_or(Calls(calls=[]), question, blank.briefing.model)).calls
    words, today = blank.step.words, blank.evidence.today
    if not calls:
        # Without the model, only new details that hold no figure are taken to leave the values alone.
        is_alike = (
            was is not None
            and was.text == blank.step.text
            and not numbers_in(words.removeprefix(blank.step.text))
        )
        return {name: value for name, value in old.items() if is_alike or appears_in(value, words, today)}
    given = tidied(calls[0], blank)
    before = was.words if was else words
    # A figure that is new in the words, and that no value took up, may be meant for any of them.
    has_loose_figure = any(
        not appears_in(str(each), f"{before}\n{as_text(dict(given))}", today) for each in numbers_in(words)
    )

    def stays(value: Json) -> bool:
        is_dropped = appears_in(value, before, today) or (has_loose_figure and type(value) in (int, float))
        return appears_in(value, words, today) or not is_dropped

    return {
        name: value
        for name, value in given.items()
        if (
            stays(value)
            if old.get(name) == value
            else appears_in(value, words, today) and _is_given(name, value, blank)
        )
    }


async def lookup_for(name: str, step: Step, reads: Sequence[ToolSpec], briefing: Briefing) -> str | None:
    """The reading tool that finds a missing value."""
    text = text_of("lookup", step=step.text, parameter=name)
    names = [each.name for each in reads]
    # Under a grammar, a tool that is named for the missing thing can't be passed over.
    likely: list[str | None] = [each.name for each in readers_for(name, reads)]
    return (
        await _tool_among(names, None, "lookup", text, briefing, likely or [*names, None]) if reads else None
    )


async def tool_wanted(words: str, used: ToolSpec, tools: Sequence[ToolSpec], briefing: Briefing) -> ToolSpec:
    """The tool that a person's words want for a step. The briefing must hold no result."""
    by_name = tools_by_name(tools)
    # The documented command: "Use TOOL", and after a mark whatever else is to change.
    command = re.fullmatch(r"(?is)use (\S+?)(?: instead)?(?:[.,:;!](?:\s.*)?)?", words.strip())
    if command and command[1] in by_name:
        return by_name[command[1]]
    if len(tools) < 2:
        return used
    text = text_of("tool", tool=used.name, words=words)
    return by_name.get(await _tool_among(list(by_name), used.name, "tool", text, briefing) or "", used)


async def _tool_among(
    names: list[str],
    default: str | None,
    purpose: str,
    text: str,
    briefing: Briefing,
    offered: Sequence[str | None] = (),
) -> str | None:
    schema = record(tool={"enum": list(offered or names)})
    if briefing.is_narrow:
        listed = (signature(each, 0) for each in briefing.tools if each.name in (offered or names))
        text = "\n".join(["Tools:", *listed, text])
    question = briefing.aside(purpose, _Tool, text, schema=schema, max_tokens=200)
    named = (await ask_or(_Tool(tool=default), question, briefing.model)).tool
    return named if named in names else default


async def _asked(task: list[str], blank: OpenCall, one: bool, selects: bool = True) -> tuple[Calls, Reply]:
    question = calls_question("arguments", task, blank, one=one, selects=selects and not one)
    try:
        return await ask_for_reply(question, blank.briefing.model)
    except Unanswered as error:
        # A value that doesn't fit is dealt with call by call. Nothing may rest on a wrong sum or `where`.
        if error.last is not None and error.last.is_sound:
            return error.last, Reply(text="")
        if error.last is None or error.last.is_settled or not selects:
            raise
    return await _asked(task, blank, one, selects=False)


def _task(name: str, blank: OpenCall) -> str:
    number = next((n for n, step in enumerate(blank.briefing.steps, 1) if step.id == blank.step.id), 1)
    words = excerpt(blank.step.words, chars_for_results(blank.briefing.model) // 2)
    return text_of(name, number=number, step=words, tool=blank.tool.name)


def _is_given(name: str, value: Json, blank: OpenCall) -> bool:
    if value is None or name not in blank.parameters or blank.problems({name: value}):
        return False
    is_peoples = blank.origin_of(value).source in ("request", "person")
    return is_peoples and not is_name_for_id(blank.parameters[name], value)


async def _filled(call: Arguments, formulas: list[Formula], reply: Reply, blank: OpenCall) -> Filled:
    arguments: Arguments = {}
    origins: dict[str, Origin] = {}
    left_out, doubtful = [], []
    for name, value in call.items():
        parameter = blank.parameters.get(name)
        if value is None or (value == "" and parameter and not parameter.required):
            continue
        origin = blank.origin_of(value)
        fact = parameter and fact_in(parameter, value, blank.tool)
        is_sourced = (
            origin.source != "nowhere" or _in_item(value, blank) or _is_beside_a_known_file(value, blank)
        )
        if not is_sourced and fact != "reference":
            formula = _formula_for(value, formulas, blank)
            if fact and not formula and not _is_in_calendar(value, blank):
                quote, formula = await _accounted_for(name, value, blank)
                is_sourced, origin = bool(quote or formula), Origin(source="nowhere", quote=quote)
            else:
                is_sourced = True
            if formula:
                formulas += [] if formula in formulas else [formula]
                origin = Origin(source="nowhere", formula=formula.expression)
        if parameter and is_sourced and is_name_for_id(parameter, value):
            rows = rows_for(parameter, blank.evidence, blank.briefing.tools)
            named = ids_named(value, rows)
            is_sourced = not named and not (parameter.is_email and parameter.required)
            if named == [] and origin.source != "result":
                is_sourced = is_sourced and not (rows and " " in as_text(value))
                doubtful.append(name)
        if (
            parameter
            and origin.source == "result"
            and is_of_another_thing(parameter, value, blank.evidence, blank.briefing.tools)
        ):
            doubtful.append(name)
        if is_sourced:
            arguments[name] = value
            origin = labelled(origin, parameter, value, blank.tool, blank.evidence)
            origins[name] = origin.model_copy(update={"confidence": confidence_in(reply, name, value)})
        else:
            left_out.append(name)
            doubtful += [name] if fact == "reference" and blank.tool.effect != "read" else []
    removed = tuple(name for name, value in call.items() if value is None)
    return Filled(
        arguments=arguments,
        origins=origins,
        left_out=tuple(left_out),
        removed=removed,
        doubtful=tuple(doubtful),
    )


def _formula_for(value: Json, formulas: Sequence[Formula], blank: OpenCall) -> Formula | None:
    """One that gives the value, from something that a source holds or that an earlier formula gave."""
    today, reached = blank.evidence.today, list[Json]()
    for formula in formulas:
        unsourced = [
            each
            for each in formula.operands
            if each not in (*reached, today.isoformat()) and blank.origin_of(each).source == "nowhere"
        ]
        # The 2 of "half" and the 100 of a percentage are nowhere in the words.
        is_factor = (
            type(each) in (int, float) and abs(float(as_text(each))) <= _LARGEST_FACTOR for each in unsourced
        )
        if len(unsourced) == len(formula.operands) or not all(is_factor):
            continue
        reached.append(formula.value)
        is_close = type(value) in (int, float) and type(formula.value) in (int, float)
        if is_close and abs(float(as_text(value)) - float(as_text(formula.value))) <= 0.005:
            return formula
        if same_value(value, formula.value, today) or (
            not is_close and as_text(formula.value) in as_text(value)
        ):
            return formula
    return None


async def _accounted_for(name: str, value: Json, blank: OpenCall) -> tuple[str | None, Formula | None]:
    """The words of people that give a figure which no source spells, or else how it is worked out."""
    text = text_of("source", parameter=name, value=json.dumps(value, ensure_ascii=False))
    fields = record(quote={"type": "string", "maxLength": 80}, formula={"type": "string", "maxLength": 200})
    question = blank.briefing.aside("source", _Source, text, schema=fields | {"required": []}, max_tokens=200)
    source = await ask_or(_Source(), question, blank.briefing.model)
    worked = worked_out(source.formula or "")
    if formula := _formula_for(value, [worked] if worked else [], blank):
        return None, formula
    quote = (source.quote or "").casefold().strip()
    words = "\n".join([blank.persons_words, *(each.request for each in blank.evidence.earlier)]).casefold()
    return quote if 0 < len(quote.split()) <= _LONGEST_QUOTE_WORDS and quote in words else None, None


def _is_in_calendar(value: Json, blank: OpenCall) -> bool:
    """A day of the coming week, which the model is told, whatever language named it."""
    return (
        isinstance(value, str)
        and len(value) >= 10
        and value[:10] in calendar(blank.evidence.today, [blank.tool])
    )


def _is_beside_a_known_file(value: Json, blank: OpenCall) -> bool:
    """A file whose name something gives, in the folder of another file that something gives."""
    if not isinstance(value, str) or not (parts := re.fullmatch(r"(.+[/\\])([^/\\]+)", value)):
        return False
    known = [blank.persons_words, *(as_text(each.value) for each in blank.evidence.all_results)]
    is_named = blank.origin_of(parts[2]).source != "nowhere"
    return is_named and "://" not in value and any(parts[1] in text for text in known)


def _in_item(value: Json, blank: OpenCall) -> bool:
    return blank.item is not None and appears_in(value, as_text(blank.item), blank.evidence.today)

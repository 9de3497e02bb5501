"""Filling a step's calls, and telling what was given from what was made up."""

import json
import math
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pydantic import BaseModel

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.question import ask_or, record
from ropeteam.asking.rendering import call_text
from ropeteam.execution import narrow_calls, whole_calls
from ropeteam.execution.formulas import Formula, worked_out
from ropeteam.execution.open_call import OpenCall, WrittenCalls, text_of
from ropeteam.execution.query import QUERY
from ropeteam.oversight.facts import Fact, fact_in, ids_named, is_name_for_id, is_of_another_thing
from ropeteam.oversight.origins import labelled
from ropeteam.text.matching import appears_in, same_value
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import field_for, readers_for
from ropeteam.text.results import as_text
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


async def choose_calls(call: OpenCall, *notes: str, one: bool = False) -> Chosen:
    """The calls of a step, as far as `call.fixed` leaves them open. `notes` add to the question."""
    if call.briefing.is_narrow and call.tool != QUERY:
        written = await narrow_calls.write_calls(call, one=one)
    else:
        written = await whole_calls.write_calls(call, notes, one=one)
    calls, formulas = list[Filled](), list(written.sums)
    for arguments in written.calls[: 1 if one else None]:
        filled = await _filled(call.tidied(arguments), formulas, written, call)
        if all(filled.arguments != each.arguments for each in calls):
            calls.append(filled)
    return Chosen(calls, tuple(dict.fromkeys([*written.tests, *map(str, formulas)])), written.disputed)


async def known_values(call: OpenCall) -> Arguments:
    """What people's words already give for all of a step's calls, to show in its plan."""
    foresee = narrow_calls.foresee_calls if call.briefing.is_narrow else whole_calls.foresee_calls
    if not (calls := [call.tidied(each) for each in await foresee(call)]):
        return {}
    # What an earlier step returns is not known yet, and one value for two parameters is a guess at one.
    earlier = {step.tool for step in takewhile(lambda step: step.id != call.step.id, call.briefing.steps)}
    to_come = [field for tool in call.briefing.tools if tool.name in earlier for field in tool.result_fields]
    first = {name: value for name, value in calls[0].items() if not field_for(name, to_come)}
    return {
        name: value
        for name, value in first.items()
        if all(each.get(name) == value for each in calls) and _is_given(name, value, call)
        if list(first.values()).count(value) == 1
        if call.step.author != "person" or appears_in(value, call.step.words, call.evidence.today)
    }


async def reworded_values(call: OpenCall, old: Arguments, was: Step | None = None) -> Arguments:
    """A reworded step's fixed values. One that is in doubt is freed, and so never sent as it was."""
    words, today = call.step.words, call.evidence.today
    task = text_of("reworded", step=words, tool=call.tool.name, call=call_text(call.tool.name, old))
    if not (calls := await whole_calls.partial_calls(task, call, one=True)):
        # Without the model, only new details that hold no figure are taken to leave the values alone.
        is_alike = was and was.text == call.step.text and not numbers_in(words.removeprefix(was.text))
        return {name: value for name, value in old.items() if is_alike or appears_in(value, words, today)}
    given, before = call.tidied(calls[0]), was.words if was else words
    # A figure that is new in the words, and that no value took up, may be meant for any of them.
    placed = f"{before}\n{as_text(dict(given))}"
    has_loose_figure = any(not appears_in(str(each), placed, today) for each in numbers_in(words))

    def stays(name: str, value: Json) -> bool:
        if old.get(name) != value:
            return appears_in(value, words, today) and _is_given(name, value, call)
        is_dropped = appears_in(value, before, today) or (has_loose_figure and type(value) in (int, float))
        return appears_in(value, words, today) or not is_dropped

    return {name: value for name, value in given.items() if stays(name, value)}


async def lookup_for(name: str, step: Step, reads: Sequence[ToolSpec], briefing: Briefing) -> str | None:
    """The reading tool that finds a missing value."""
    names = [each.name for each in reads]
    # Under a grammar, a tool that is named for the missing thing can't be passed over.
    likely = [each.name for each in readers_for(name, reads)]
    text = text_of("lookup", step=step.text, parameter=name)
    named = await _tool_among(likely or [*names, None], "lookup", text, briefing) if reads else None
    return named if named in names else None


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
    return by_name.get(await _tool_among(list(by_name), "tool", text, briefing) or "", used)


async def _tool_among(names: Sequence[str | None], purpose: str, text: str, briefing: Briefing) -> str | None:
    schema = record(tool={"enum": list(names)})
    question = briefing.aside(purpose, _Tool, text, names, schema=schema, max_tokens=200)
    return (await ask_or(_Tool(tool=None), question, briefing.model)).tool


def _is_given(name: str, value: Json, call: OpenCall) -> bool:
    if value is None or name not in call.parameters or call.problems({name: value}):
        return False
    is_peoples = call.origin_of(value).source in ("request", "person")
    return is_peoples and not is_name_for_id(call.parameters[name], value)


async def _filled(given: Arguments, formulas: list[Formula], written: WrittenCalls, call: OpenCall) -> Filled:
    origins: dict[str, Origin] = {}
    left_out, doubtful = [], []
    for name, value in given.items():
        parameter = call.parameters.get(name)
        if value is None or (value == "" and parameter and not parameter.required):
            continue
        fact = fact_in(parameter, value, call.tool) if parameter else None
        origin = await _origin_of(name, value, fact, formulas, call)
        is_found = bool(origin and origin.source == "result")
        if parameter and origin and is_name_for_id(parameter, value):
            rows = call.rows_for(name)
            named = ids_named(value, rows)
            is_unmatched = named == [] and not is_found
            doubtful += [name] if is_unmatched else []
            is_a_phrase = is_unmatched and rows and " " in as_text(value)
            if named or is_a_phrase or (parameter.is_email and parameter.required):
                origin = None
        if (
            parameter
            and is_found
            and is_of_another_thing(parameter, value, call.evidence, call.briefing.tools)
        ):
            doubtful.append(name)
        if origin:
            more = {"confidence": _confidence_in(written.reply, name, value)}
            lesson = {"lesson": written.steered[name]} if name in written.steered else {}
            origin = labelled(origin, parameter, value, call.tool, call.evidence)
            origins[name] = origin.model_copy(update={**more, **lesson})
        else:
            left_out.append(name)
            doubtful += [name] if fact == "reference" and call.tool.effect != "read" else []
    return Filled(
        arguments={name: given[name] for name in origins},
        origins=origins,
        left_out=tuple(left_out),
        removed=tuple(name for name, value in given.items() if value is None),
        doubtful=tuple(doubtful),
    )


async def _origin_of(
    name: str, value: Json, fact: Fact | None, formulas: list[Formula], call: OpenCall
) -> Origin | None:
    """None for a fact that is made up. A formula that the model gives only when asked joins `formulas`."""
    origin = call.origin_of(value)
    is_in_item = call.item is not None and appears_in(value, as_text(call.item), call.evidence.today)
    if origin.source != "nowhere" or is_in_item or _is_beside_a_known_file(value, call):
        return origin
    if fact == "reference":
        return None
    if formula := _formula_for(value, formulas, call):
        return Origin(source="nowhere", formula=formula.expression)
    if not fact or _is_in_calendar(value, call):
        return origin
    # No source spells this figure, so the model must quote people's words for it, or work it out.
    text = text_of("source", parameter=name, value=json.dumps(value, ensure_ascii=False))
    fields = record(quote={"type": "string", "maxLength": 80}, formula={"type": "string", "maxLength": 200})
    question = call.briefing.aside("source", _Source, text, schema=fields | {"required": []}, max_tokens=200)
    source = await ask_or(_Source(), question, call.briefing.model)
    if (worked := worked_out(source.formula or "")) and _formula_for(value, [worked], call):
        formulas += [] if worked in formulas else [worked]
        return Origin(source="nowhere", formula=worked.expression)
    quote = (source.quote or "").casefold().strip()
    words = "\n".join([call.persons_words, *(each.request for each in call.evidence.earlier)]).casefold()
    is_quoted = 0 < len(quote.split()) <= _LONGEST_QUOTE_WORDS and quote in words
    return Origin(source="nowhere", quote=quote) if is_quoted else None


def _formula_for(value: Json, formulas: Sequence[Formula], call: OpenCall) -> Formula | None:
    """One that gives the value, from something that a source holds or that an earlier formula gave."""
    today, reached = call.evidence.today, list[Json]()
    for formula in formulas:
        unsourced = [
            each
            for each in formula.operands
            if each not in (*reached, today.isoformat()) and call.origin_of(each).source == "nowhere"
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


def _is_in_calendar(value: Json, call: OpenCall) -> bool:
    """A day of the coming week, which the model is told, whatever language named it."""
    week = calendar(call.evidence.today, [call.tool])
    return isinstance(value, str) and len(value) >= 10 and value[:10] in week


def _is_beside_a_known_file(value: Json, call: OpenCall) -> bool:
    """A file whose name something gives, in the folder of another file that something gives."""
    if not isinstance(value, str) or not (parts := re.fullmatch(r"(.+[/\\])([^/\\]+)", value)):
        return False
    known = [call.persons_words, *(as_text(each.value) for each in call.evidence.all_results)]
    is_named = call.origin_of(parts[2]).source != "nowhere"
    return is_named and "://" not in value and any(parts[1] in text for text in known)


def _confidence_in(reply: Reply, name: str, value: Json) -> float | None:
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

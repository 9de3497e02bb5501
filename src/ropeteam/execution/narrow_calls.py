"""A step's calls from narrow questions: first its rows, and then the values for them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.narrow import Exchange, FunctionCall, FunctionCalls, calling, peers_of
from ropeteam.asking.question import Retry, Unanswered, ask_for_reply, record
from ropeteam.asking.rendering import result_texts
from ropeteam.execution.blank import Blank
from ropeteam.execution.calls import check_call, definitions_of, text_of, tidied
from ropeteam.execution.days import day_in
from ropeteam.execution.facts import Row, rows_for
from ropeteam.execution.formulas import Formula
from ropeteam.execution.statements import Selection, selected
from ropeteam.values.base import Arguments, Json
from ropeteam.values.excerpts import chars_for_results, excerpt
from ropeteam.values.model import Reply
from ropeteam.values.origin import Evidence, StepResult
from ropeteam.values.parameters import Parameter, readers_of
from ropeteam.values.references import as_text, leaves, structured
from ropeteam.values.words import first_sentence, spaced

_MOST_ROWS_ONE_BY_ONE = 25
_FILE_NAME = re.compile(r"[\w.-]*\w\.[^\W\d]\w*")
_ONLY_ROW = "only_row"


class Written(NamedTuple):
    calls: list[Arguments]
    tests: Sequence[str] = ()
    """How the rows were chosen."""
    sums: Sequence[Formula] = ()
    reply: Reply = Reply(text="")


async def narrow_calls(blank: Blank, briefing: Briefing, *, one: bool) -> Written:
    """Raises Unanswered. None stands for an id that no row gives."""
    if not blank.open or _needs_no_filter(blank, briefing):
        return Written([{}])
    tables = {each.name: rows for each in blank.open if (rows := _rows(each, blank, briefing))}
    name, rows = next(iter(tables.items()), ("", []))
    if not rows:
        return await _with_no_rows(blank, briefing)
    # A statement can't tell the two ends of a transfer apart, and is about all the step's calls.
    if one or _is_one_record(rows, blank) or list(tables.values()).count(rows) > 1:
        return await _values(blank, briefing, {})
    try:
        selection = await _selected("_".join(spaced(name).split()[:-1]) or "item", rows, blank, briefing)
    except Unanswered:
        return Written([{name: None}])
    ids, number = selection.ids, _only_number(blank)
    sums = selection.sums if number and len(selection.sums) == len(ids) else {}
    calls: list[Arguments] = [{name: key} | ({number: sums[key].value} if sums else {}) for key in ids]
    others = [each for each in blank.open if ids and each.name not in calls[0]]
    is_uniform = selection.is_uniform and all(each.kind != "prose" for each in others)
    if others and len(ids) > _MOST_ROWS_ONE_BY_ONE and not is_uniform:
        raise Unanswered(text_of("narrow.too_many", count=len(ids), model=briefing.model.name), None)
    written, by_id = Written([{}]), dict(rows)
    for place, (key, call) in enumerate(zip(ids, calls, strict=True)):
        if others and not (place and is_uniform):
            written = await _values(blank, briefing, call, (name, by_id[key]))
        calls[place] = {**written.calls[0], **call}
    return Written(calls, selection.formulas, [*sums.values(), *written.sums], written.reply)


async def _with_no_rows(blank: Blank, briefing: Briefing) -> Written:
    """Where a tool sets the number of the one thing of its kind, the new one may follow from the old."""
    number, readers = _only_number(blank), {each.name for each in readers_of(blank.tool, briefing.tools)}
    found = [structured(each.value) for each in blank.evidence.results if each.tool in readers]
    if number and len(blank.open) == 1 and found and isinstance(row := found[-1], dict):
        thing = "_".join(spaced(blank.tool.bare_name).split()[1:])
        with suppress(Unanswered):
            if worked := (await _selected(thing, [(_ONLY_ROW, row)], blank, briefing)).sums.get(_ONLY_ROW):
                return Written([{number: worked.value}], sums=[worked])
    return await _values(blank, briefing, {})


async def _selected(
    thing: str, rows: Sequence[tuple[Json, Row]], blank: Blank, briefing: Briefing
) -> Selection:
    words, doing, request = _own_words(blank), _doing(blank), blank.evidence.request.strip()
    is_part = len(words) < len(request) and words.casefold() in request.casefold()
    context = request if is_part else ""  # "Tell her" needs the rest.
    return await selected(words, doing, thing, rows, briefing, context)


def _is_one_record(rows: Sequence[tuple[Json, Row]], blank: Blank) -> bool:
    """Whether the look-ups have returned the one thing itself, and no list to choose from."""
    records = (structured(each.value) for each in blank.evidence.results)
    return len(rows) == 1 and any(isinstance(each, dict) and rows[0][0] in each.values() for each in records)


def _doing(blank: Blank) -> str:
    return first_sentence(blank.tool.description) or blank.tool.name


def _only_number(blank: Blank) -> str:
    numbers = [each.name for each in blank.open if each.kind == "number"]
    return numbers[0] if len(numbers) == 1 else ""


async def foreseen_calls(blank: Blank, briefing: Briefing) -> list[Arguments]:
    """What the model would send with no result in view."""
    try:
        return [] if _needs_no_filter(blank, briefing) else (await _values(blank, briefing, {})).calls
    except Unanswered:
        return []


def _needs_no_filter(blank: Blank, briefing: Briefing) -> bool:
    """A look-up that takes no words to search for. A small model would filter by the state that is wanted."""
    is_groundwork = blank.tool.effect == "read" and any(e.id != blank.step.id for e in briefing.steps[-1:])
    is_plain = all(not each.required and each.kind not in ("prose", "text") for each in blank.open)
    return is_groundwork and is_plain and not blank.corrections


def _rows(parameter: Parameter, blank: Blank, briefing: Briefing) -> list[tuple[Json, Row]]:
    """An earlier request's rows may be gone by now, so they count only where this one has found none."""
    own = blank.evidence.model_copy(update={"earlier": ()})
    return rows_for(parameter, own, briefing.tools) or rows_for(parameter, blank.evidence, briefing.tools)


async def _values(
    blank: Blank, briefing: Briefing, chosen: Arguments, row: tuple[str, Row] | None = None
) -> Written:
    tool = blank.tool

    def own(calls: FunctionCalls) -> list[Arguments]:
        written = [each.arguments for each in calls.root if each.name == tool.name]
        return [*written[:1], *filter(None, written[1:])]  # A later one may have ended at its name.

    def guard(calls: FunctionCalls) -> None:
        for call in own(calls):
            if stray := _other_steps_files(call, blank):
                raise Retry(f"{stray[0]} is not the file that this step names")
            check_call(tidied(call, blank, briefing), blank, briefing)

    asked, sums = blank.open, list[Formula]()
    if len(dates := [each for each in asked if each.kind == "date"]) == 1 and blank.item is None:
        day = await day_in(_own_words(blank), _doing(blank), briefing)
        if day.formula:
            chosen, sums = chosen | {dates[0].name: day.formula.value}, [day.formula]
        elif not (day.is_named or dates[0].required or blank.corrections):
            asked.remove(dates[0])
    if not asked:
        return Written([{}])
    words = _request(blank, briefing)
    if any(each.takes_date and each.name not in chosen for each in asked):
        words += f"\n({calendar(blank.evidence.today, [tool])})"
    set_ones = {name: {"const": value} for name, value in chosen.items()}
    schema = record(**{each.name: tool.properties.get(each.name, {}) for each in asked} | set_ones)
    required = [each.name for each in blank.open if each.required or each.name in chosen]
    question = calling(
        "arguments",
        FunctionCalls,
        briefing,
        peers_of(tool, briefing.tools),
        words,
        _exchanges(blank, briefing, chosen, row),
        subject=tool.name,
        schema=schema | {"required": required} | definitions_of(tool),
        guard=guard,
        is_scored=tool.effect != "read",
    )
    try:
        calls, reply = await ask_for_reply(question, briefing.model)
    except Unanswered as error:  # A value that doesn't fit is dealt with call by call.
        if error.last is None:
            raise
        calls, reply = error.last, Reply(text="")
    written = [call | dict.fromkeys(_other_steps_files(call, blank)) for call in own(calls)]
    return Written(written, sums=sums, reply=reply)


def _other_steps_files(call: Arguments, blank: Blank) -> list[str]:
    """In "read a.txt and write b.txt", a small model may write to the first file that it sees named."""
    own, in_request = (set(_FILE_NAME.findall(each)) for each in (_own_words(blank), blank.evidence.request))
    others = in_request - own if own and blank.tool.effect != "read" else set()
    return [
        name
        for name, value in call.items()
        if blank.kind_of(name) in ("file", "folder")
        if any(PurePath(as_text(each)).name in others for each in leaves(value))
    ]


def _own_words(blank: Blank) -> str:
    """The step's words, or the request where they only repeat the tool's description, and later ones."""
    evidence = blank.evidence
    corrections = (each.text for each in blank.corrections if each.kind != "error")
    return "\n".join([*(blank.lines or [evidence.request]), *evidence.said, *corrections])


def _request(blank: Blank, briefing: Briefing) -> str:
    evidence, limit = blank.evidence, chars_for_results(briefing.model)
    lines = [excerpt(evidence.request, limit)]
    if (step := "\n".join(blank.lines)) and step.casefold() != evidence.request.strip().casefold():
        lines.append(text_of("narrow.only", step=excerpt(step, limit // 2)))
    lines += [excerpt(each, limit // 4) for each in evidence.said]
    lines += [text_of("narrow.wish", text=each.text) for each in evidence.lessons]
    if blank.fixed:
        lines.append(text_of("fixed", values=excerpt(dict(blank.fixed), limit // 4)))
    if blank.item is not None:
        lines.append(text_of("item", item=excerpt(blank.item, limit // 2)))
    return "\n".join(lines)


def _exchanges(
    blank: Blank, briefing: Briefing, chosen: Arguments, chosen_row: tuple[str, Row] | None
) -> list[Exchange]:
    """The results, with only the chosen row of its table, and then what was wrong with earlier tries."""
    evidence, limit = blank.evidence, chars_for_results(briefing.model)
    looks_back = evidence.earlier and (blank.tool.effect != "read" or blank.tool.required)
    results = list(evidence.results or (evidence.earlier[-1].results if looks_back else ()))
    if chosen_row:
        name, row = chosen_row
        key = chosen[name]
        holders = [
            each
            for each in results
            if key in dict(rows_for(blank.parameters[name], _only(each, blank), briefing.tools))
        ]
        source = (holders or evidence.all_results)[0].model_copy(update={"value": row})
        results = [*(each for each in results if each not in holders), source]
    results = results[-_MOST_ROWS_ONE_BY_ONE:]
    exchanges = [
        Exchange([FunctionCall(name=each.tool, arguments=_short(each.arguments))], text.strip())
        for each, text in zip(results, result_texts([each.value for each in results], limit), strict=True)
    ]
    for each in blank.corrections[-3:]:
        text = excerpt(each.text, limit // 4)
        call = [FunctionCall(name=each.tool, arguments=each.arguments)]
        is_error = each.kind == "error"
        exchanges.append(Exchange(call, json.dumps({"error": text}) if is_error else text, not is_error))
    return exchanges


def _only(result: StepResult, blank: Blank) -> Evidence:
    return blank.evidence.model_copy(update={"results": (result,), "earlier": ()})


def _short(arguments: Arguments) -> Arguments:
    return {name: excerpt(v, 200) if isinstance(v, str) else v for name, v in arguments.items()}

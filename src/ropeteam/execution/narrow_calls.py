"""A step's calls from narrow questions: first its rows, and then the values for them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from pydantic import BaseModel

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.narrow import Exchange, FunctionCall, FunctionCalls, calling, peers_of, taught
from ropeteam.asking.question import Retry, Unanswered, ask_for_reply, ask_or, record
from ropeteam.asking.rendering import result_texts
from ropeteam.execution.calls import check_call, definitions_of, text_of, tidied
from ropeteam.execution.formulas import Formula, value_of
from ropeteam.execution.open_call import OpenCall
from ropeteam.execution.query_tables import column_name
from ropeteam.execution.statements import Change, Selection, rivals_in, selected
from ropeteam.lessons.following import row_wished_for
from ropeteam.oversight.facts import Row, rows_for
from ropeteam.text.dates import dates_in
from ropeteam.text.parameters import Parameter, readers_of
from ropeteam.text.results import as_text, chars_for_results, excerpt, leaves, structured
from ropeteam.text.words import first_sentence, spaced
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import Reply
from ropeteam.values.origin import Evidence, StepResult

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NEAR = ("the day before yesterday", "yesterday", "today", "tomorrow", "the day after tomorrow")

_MOST_ROWS_ONE_BY_ONE = 25
_FILE_NAME = re.compile(r"[\w.-]*\w\.[^\W\d]\w*")
_ONLY_ROW = "only_row"


class Day(NamedTuple):
    is_named: bool
    formula: Formula | None = None
    """None where it isn't counted from today."""


class _Named(BaseModel):
    day: str


async def _day_in(words: str, doing: str, briefing: Briefing) -> Day:
    """The model says which day it is from today, and code works out its date."""
    today = briefing.evidence.today
    days = _days_from(today)
    text, schema = (
        text_of("narrow.which_day", words=words, doing=doing),
        record(day={"enum": [*days, "none", "other"]}),
    )
    question = taught("ropeteam.execution", "day", _Named, text, schema=schema, max_tokens=30, tries=1)
    named = (await ask_or(_Named(day="other"), question, briefing.model)).day
    if (ahead := days.get(named)) is None:
        return Day(is_named=named != "none")
    # "Friday the 12th of March" need not be the coming Friday.
    spelt = (day for day in dates_in(words, today) if f"{day:%A}" == named)
    if (day := next((each for each in spelt if (each - today).days > len(_WEEKDAYS)), None)) is not None:
        ahead = (day - today).days
    return Day(True, value_of(f"{today} {'-' if ahead < 0 else '+'} days({abs(ahead)})"))


def _days_from(today: date) -> dict[str, int]:
    """The answers that the model may give, each with its days from today."""
    days = {name: place - _NEAR.index("today") for place, name in enumerate(_NEAR)}
    for place, name in enumerate(_WEEKDAYS):
        ahead = (place - today.weekday()) % len(_WEEKDAYS)
        days |= {name: ahead or len(_WEEKDAYS), f"last {name}": ahead - len(_WEEKDAYS)}
    return days


class Written(NamedTuple):
    calls: list[Arguments]
    tests: Sequence[str] = ()
    """How the rows were chosen."""
    sums: Sequence[Formula] = ()
    reply: Reply = Reply(text="")
    disputed: frozenset[str] = frozenset()
    """The parameters that were given a value which can't be relied on."""
    steered: Mapping[str, str] = {}
    """For a parameter whose row a lesson chose, that lesson's id."""


async def narrow_calls(blank: OpenCall, *, one: bool) -> Written:
    """Raises Unanswered. None stands for an id that no row gives."""
    if not blank.open or _needs_no_filter(blank):
        return Written([{}])
    tables = {each.name: rows for each in blank.open if (rows := _rows(each, blank))}
    name, rows = next(iter(tables.items()), ("", []))
    if not rows:
        return await _with_no_rows(blank)
    # A statement can't tell the two ends of a transfer apart, and is about all the step's calls.
    if one or _is_one_record(rows, blank) or list(tables.values()).count(rows) > 1:
        return await _values(blank, {})
    sources = (_holders(name, key, blank.evidence.results, blank) for key, _ in rows[:1] + rows[-1:])
    searches = {", ".join(map(as_text, _short(e.arguments).values())) for each in sources for e in each}
    thing = "_".join(spaced(name).split()[:-1]) or "item"
    try:
        selection = await _selected(thing, rows, blank, searches.pop() if len(searches) == 1 else "")
    except Unanswered:
        return Written([{name: None}])
    ids, number, steered = selection.ids, _only_number(blank), {}
    if blank.evidence.lessons and (wished := await _row_wished_for(selection, rows, blank)):
        ids, steered = [wished[0]], {name: wished[1]}
    sums = selection.sums if number and len(selection.sums) == len(ids) else {}
    calls: list[Arguments] = [{name: key} | ({number: sums[key].value} if sums else {}) for key in ids]
    others = [each for each in blank.open if ids and each.name not in calls[0]]
    is_uniform = selection.is_uniform and all(each.kind != "prose" for each in others)
    if others and len(ids) > _MOST_ROWS_ONE_BY_ONE and not is_uniform:
        raise Unanswered(text_of("narrow.too_many", count=len(ids), model=blank.briefing.model.name), None)
    written, by_id, disputed = Written([{}]), dict(rows), frozenset[str]()
    for place, (key, call) in enumerate(zip(ids, calls, strict=True)):
        if others and not (place and is_uniform):
            written = await _values(blank, call, (name, by_id[key]))
            written = _checked(written, selection.settings, by_id[key], blank)
            disputed |= written.disputed
        calls[place] = {**written.calls[0], **call}
    return Written(
        calls, selection.formulas, [*sums.values(), *written.sums], written.reply, disputed, steered
    )


async def _row_wished_for(
    selection: Selection, rows: Sequence[tuple[Json, Row]], blank: OpenCall
) -> tuple[Json, str] | None:
    """Its id and the lesson's. Lessons have a say only among rows that the request leaves open."""
    by_id, rivals, ranked = dict(rows), list[Json](), False
    with suppress(Retry):
        rivals, ranked = await rivals_in(selection, rows)
    if len(rivals) < 2:
        return None
    options: list[Json] = [{k: v for k, v in by_id[key].items() if v != key} for key in rivals]
    words, lessons = _own_words(blank), blank.evidence.lessons
    wished = await row_wished_for(words, _doing(blank), options, lessons, blank.briefing.model, ranked=ranked)
    return (rivals[wished[0]], wished[1].id) if wished else None


def _checked(written: Written, settings: Arguments, row: Row, blank: OpenCall) -> Written:
    return _with_calls(written, [_agreed(each, settings, row, blank) for each in written.calls])


def _with_calls(written: Written, calls: list[Arguments]) -> Written:
    """A value that a check has struck out is disputed, so that the call doesn't go without it."""
    struck = {
        name
        for old, new in zip(written.calls, calls, strict=True)
        for name, value in old.items()
        if value is not None and new[name] is None
    }
    return written._replace(calls=calls, disputed=written.disputed | struck)


def _agreed(call: Arguments, settings: Arguments, row: Row, blank: OpenCall) -> Arguments:
    """Where the statement and the call give different values, the person's words decide, or nobody does."""
    numbers, agreed = [each for each in settings.values() if type(each) in (int, float)], dict(call)
    for name, value in call.items() if not blank.corrections else ():
        is_the_number = name == _only_number(blank) and len(numbers) == 1
        other, kind = (
            numbers[0] if is_the_number else settings.get(column_name(name), value),
            blank.kind_of(name),
        )
        if kind in ("number", "choice", "flag") and other != value and not blank.problems({name: other}):
            said = [e for e in (value, other) if blank.is_said(e)]
            # A number of theirs may be only a step, as in "down 2". It beats just a copy of the old one.
            is_clear = kind != "number" or any(e in row.values() and e not in said for e in (value, other))
            agreed[name] = said[0] if said and is_clear else None
    return agreed


async def _with_no_rows(blank: OpenCall) -> Written:
    """Where a tool sets the number of the one thing of its kind, the new one may follow from the old."""
    number, readers = (
        _only_number(blank),
        {each.name for each in readers_of(blank.tool, blank.briefing.tools)},
    )
    found = [structured(each.value) for each in blank.evidence.results if each.tool in readers]
    if not (number and len(blank.open) == 1 and found and isinstance(row := found[-1], dict)):
        return await _values(blank, {})
    thing, settings = "_".join(spaced(blank.tool.bare_name).split()[1:]), dict[str, Json]()
    with suppress(Unanswered):
        selection = await _selected(thing, [(_ONLY_ROW, row)], blank)
        if worked := selection.sums.get(_ONLY_ROW):
            return Written([{number: worked.value}], sums=[worked])
        settings = selection.settings
    return _checked(await _values(blank, {}), settings, row, blank)


async def _selected(
    thing: str, rows: Sequence[tuple[Json, Row]], blank: OpenCall, searched: str = ""
) -> Selection:
    words, doing, request = _own_words(blank), _doing(blank), blank.evidence.request.strip()
    is_part = len(words) < len(request) and words.casefold() in request.casefold()
    context = request if is_part else ""  # "Tell her" needs the rest.
    return await selected(Change(words, doing, thing, context, searched), rows, blank.briefing)


def _holders(name: str, key: Json, results: Sequence[StepResult], blank: OpenCall) -> list[StepResult]:
    """The results that hold the row with this id."""
    parameter = blank.parameters[name]
    return [
        each for each in results if key in dict(rows_for(parameter, _only(each, blank), blank.briefing.tools))
    ]


def _is_one_record(rows: Sequence[tuple[Json, Row]], blank: OpenCall) -> bool:
    """Whether the look-ups have returned the one thing itself, and no list to choose from."""
    records = (structured(each.value) for each in blank.evidence.results)
    return len(rows) == 1 and any(isinstance(each, dict) and rows[0][0] in each.values() for each in records)


def _doing(blank: OpenCall) -> str:
    return first_sentence(blank.tool.description) or blank.tool.name


def _only_number(blank: OpenCall) -> str:
    numbers = [each.name for each in blank.open if each.kind == "number"]
    return numbers[0] if len(numbers) == 1 else ""


async def foreseen_calls(blank: OpenCall) -> list[Arguments]:
    """What the model would send with no result in view."""
    try:
        return [] if _needs_no_filter(blank) else (await _values(blank, {})).calls
    except Unanswered:
        return []


def _needs_no_filter(blank: OpenCall) -> bool:
    """A look-up that takes no words to search for. A small model would filter by the state that is wanted."""
    is_plain = all(not each.required and each.kind not in ("prose", "text") for each in blank.open)
    return is_plain and _is_groundwork(blank)


def _is_groundwork(blank: OpenCall) -> bool:
    """A read for a later step, of which nobody has said anything."""
    is_last = all(each.id == blank.step.id for each in blank.briefing.steps[-1:])
    return blank.tool.effect == "read" and not is_last and not blank.corrections


def _rows(parameter: Parameter, blank: OpenCall) -> list[tuple[Json, Row]]:
    """An earlier request's rows may be gone by now, so they count only where this one has found none."""
    own = blank.evidence.model_copy(update={"earlier": ()})
    return rows_for(parameter, own, blank.briefing.tools) or rows_for(
        parameter, blank.evidence, blank.briefing.tools
    )


async def _values(blank: OpenCall, chosen: Arguments, row: tuple[str, Row] | None = None) -> Written:
    tool = blank.tool

    def own(calls: FunctionCalls) -> list[Arguments]:
        written = [each.arguments for each in calls.root if each.name == tool.name]
        return [*written[:1], *filter(None, written[1:])]  # A later one may have ended at its name.

    def guard(calls: FunctionCalls) -> None:
        for call in own(calls):
            if stray := _other_steps_files(call, blank):
                raise Retry(f"{stray[0]} is not the file that this step names")
            check_call(tidied(call, blank), blank)

    asked, sums = blank.open, list[Formula]()
    if len(dates := [each for each in asked if each.kind == "date"]) == 1 and blank.item is None:
        day = await _day_in(_own_words(blank), _doing(blank), blank.briefing)
        if day.formula:
            chosen, sums = chosen | {dates[0].name: day.formula.value}, [day.formula]
        elif not (day.is_named or dates[0].required or blank.corrections):
            asked.remove(dates[0])
    if not asked:
        return Written([{}])
    words = _request(blank)
    undated = [each for each in asked if each.takes_date and each.name not in chosen]
    # With the week in view, a small model takes one of its days even in place of a date that is spelt out.
    if len(undated) > len(dates_in(_own_words(blank), blank.evidence.today)):
        words += f"\n({calendar(blank.evidence.today, [tool])})"
    set_ones = {name: {"const": value} for name, value in chosen.items()}
    schema = record(**{each.name: tool.properties.get(each.name, {}) for each in asked} | set_ones)
    required = [each.name for each in blank.open if each.required or each.name in chosen]
    question = calling(
        "arguments",
        FunctionCalls,
        blank.briefing,
        peers_of(tool, blank.briefing.tools),
        words,
        _exchanges(blank, chosen, row),
        subject=tool.name,
        schema=schema | {"required": required} | definitions_of(tool),
        guard=guard,
        alternatives=int(tool.effect != "read"),
    )
    try:
        calls, reply = await ask_for_reply(question, blank.briefing.model)
    except Unanswered as error:  # A value that doesn't fit is dealt with call by call.
        if error.last is None:
            raise
        calls, reply = error.last, Reply(text="")
    written = own(calls)
    if _is_groundwork(blank):
        written = [_without_made_up_filters(call, chosen, blank) for call in written]
    struck = [call | dict.fromkeys(_other_steps_files(call, blank)) for call in written]
    return _with_calls(Written(written, sums=sums, reply=reply), struck)


def _without_made_up_filters(call: Arguments, chosen: Arguments, blank: OpenCall) -> Arguments:
    """One would hide the very row that is wanted. Words to search for may be the model's own."""
    filters = {
        e.name for e in blank.open if not e.required and e.kind in ("choice", "number", "flag", "text")
    }
    return {
        name: value
        for name, value in call.items()
        if name in chosen or name not in filters or blank.origin_of(value).source != "nowhere"
    }


def _other_steps_files(call: Arguments, blank: OpenCall) -> list[str]:
    """In "read a.txt and write b.txt", a small model may write to the first file that it sees named."""
    own, in_request = (set(_FILE_NAME.findall(each)) for each in (_own_words(blank), blank.evidence.request))
    others = in_request - own if own and blank.tool.effect != "read" else set()
    return [
        name
        for name, value in call.items()
        if blank.kind_of(name) in ("file", "folder")
        if any(PurePath(as_text(each)).name in others for each in leaves(value))
    ]


def _own_words(blank: OpenCall) -> str:
    """The step's words, or the request where they only repeat the tool's description, and later ones."""
    return "\n".join([*(blank.lines or [blank.evidence.request]), *blank.evidence.said, *blank.feedback])


def _request(blank: OpenCall) -> str:
    evidence, limit = blank.evidence, chars_for_results(blank.briefing.model)
    lines = [excerpt(evidence.request, limit)]
    if (step := "\n".join(blank.lines)) and step.casefold() != evidence.request.strip().casefold():
        lines.append(text_of("narrow.only", step=excerpt(step, limit // 2)))
    lines += [excerpt(each, limit // 4) for each in evidence.said]
    # What it is for comes first. After its words, a small model copies that into the value too.
    lines += [
        text_of("narrow.wish_for" if each.about else "narrow.wish", about=each.about, text=each.text)
        for each in evidence.lessons
    ]
    if blank.fixed:
        lines.append(text_of("fixed", values=excerpt(dict(blank.fixed), limit // 4)))
    if blank.item is not None:
        lines.append(text_of("item", item=excerpt(blank.item, limit // 2)))
    return "\n".join(lines)


def _exchanges(blank: OpenCall, chosen: Arguments, chosen_row: tuple[str, Row] | None) -> list[Exchange]:
    """The results, with only the chosen row of its table, and then what was wrong with earlier tries."""
    evidence, limit = blank.evidence, chars_for_results(blank.briefing.model)
    looks_back = evidence.earlier and (blank.tool.effect != "read" or blank.tool.required)
    results = list(evidence.results or (evidence.earlier[-1].results if looks_back else ()))
    if chosen_row:
        name, row = chosen_row
        holders = _holders(name, chosen[name], results, blank)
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


def _only(result: StepResult, blank: OpenCall) -> Evidence:
    return blank.evidence.model_copy(update={"results": (result,), "earlier": ()})


def _short(arguments: Arguments) -> Arguments:
    return {name: excerpt(v, 200) if isinstance(v, str) else v for name, v in arguments.items()}

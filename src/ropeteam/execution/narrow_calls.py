"""A step's calls from narrow questions: first its rows, and then the values for them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import PurePath

from pydantic import BaseModel

from ropeteam.asking.briefing import calendar
from ropeteam.asking.narrow import FunctionCall, FunctionCalls, calling, exchange, taught
from ropeteam.asking.question import Retry, Unanswered, ask_for_reply, ask_or, record
from ropeteam.asking.rendering import result_texts
from ropeteam.execution.formulas import Formula, value_of
from ropeteam.execution.open_call import OpenCall, WrittenCalls, text_of
from ropeteam.execution.query_tables import column_name
from ropeteam.execution.statements import Change, Selection, rivals_in, selected
from ropeteam.lessons.following import row_wished_for
from ropeteam.oversight.facts import Row, Rows
from ropeteam.text.dates import dates_in
from ropeteam.text.parameters import readers_of
from ropeteam.text.results import as_text, excerpt, leaves, structured
from ropeteam.text.words import first_sentence, spaced
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import Message, Reply
from ropeteam.values.origin import StepResult

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NEAR = ("the day before yesterday", "yesterday", "today", "tomorrow", "the day after tomorrow")

_MOST_ROWS_ONE_BY_ONE = 25
_FILE_NAME = re.compile(r"[\w.-]*\w\.[^\W\d]\w*")
_ONLY_ROW = "only_row"


class _Named(BaseModel):
    day: str


async def write_calls(call: OpenCall, *, one: bool) -> WrittenCalls:
    """Raises Unanswered."""
    if not call.open or _needs_no_filter(call):
        return WrittenCalls([{}])
    # An earlier request's rows may be gone by now, so they count only where this one has found none.
    own = call.evidence.model_copy(update={"earlier": ()})
    tables = {
        e.name: rows for e in call.open if (rows := call.rows_for(e.name, own) or call.rows_for(e.name))
    }
    if not tables:
        return await _with_no_rows(call)
    name, rows = next(iter(tables.items()))
    # A statement can't tell the two ends of a transfer apart, and is about all the step's calls.
    if one or _is_one_record(rows, call) or list(tables.values()).count(rows) > 1:
        return await _values(call, {})
    sources = (e for key, _ in (rows[0], rows[-1]) for e in _holders(name, key, call.evidence.results, call))
    searches = {", ".join(map(as_text, _short(each.arguments).values())) for each in sources}
    thing = "_".join(spaced(name).split()[:-1]) or "item"
    try:
        selection = await _selected(thing, rows, call, searches.pop() if len(searches) == 1 else "")
    except Unanswered:
        return WrittenCalls([{name: None}])
    return await _for_each_row(name, selection, rows, call)


async def foresee_calls(call: OpenCall) -> list[Arguments]:
    """What the model would send with no result in view."""
    try:
        return [] if _needs_no_filter(call) else (await _values(call, {})).calls
    except Unanswered:
        return []


async def _for_each_row(name: str, selection: Selection, rows: Rows, call: OpenCall) -> WrittenCalls:
    ids, number, steered = selection.ids, _only_number(call), {}
    if call.evidence.lessons and (wished := await _row_wished_for(selection, rows, call)):
        ids, steered = [wished[0]], {name: wished[1]}
    sums = selection.sums if number and len(selection.sums) == len(ids) else {}
    calls: list[Arguments] = [{name: key} | ({number: sums[key].value} if sums else {}) for key in ids]
    others = [each for each in call.open if ids and each.name not in calls[0]]
    is_uniform = selection.uniform and all(each.kind != "prose" for each in others)
    if others and len(ids) > _MOST_ROWS_ONE_BY_ONE and not is_uniform:
        raise Unanswered(text_of("narrow.too_many", count=len(ids), model=call.briefing.model.name), None)
    last, by_id, disputed = WrittenCalls([{}]), dict(rows), frozenset[str]()
    for place, key in enumerate(ids):
        if others and not (place and is_uniform):
            last = await _values(call, calls[place], (name, by_id[key]))
            last = _checked(last, selection.settings, by_id[key], call)
            disputed |= last.disputed
        calls[place] = last.calls[0] | calls[place]
    return WrittenCalls(calls, selection.tests, [*sums.values(), *last.sums], last.reply, disputed, steered)


async def _row_wished_for(selection: Selection, rows: Rows, call: OpenCall) -> tuple[Json, str] | None:
    """Its id and the lesson's. Lessons have a say only among rows that the request leaves open."""
    rivals, ranked = await rivals_in(selection, rows)
    if len(rivals) < 2:
        return None
    by_id = dict(rows)
    options: list[Json] = [{k: v for k, v in by_id[key].items() if v != key} for key in rivals]
    words, lessons = _own_words(call), call.evidence.lessons
    wished = await row_wished_for(words, _doing(call), options, lessons, call.briefing.model, ranked=ranked)
    return (rivals[wished[0]], wished[1].id) if wished else None


def _checked(written: WrittenCalls, settings: Arguments, row: Row, call: OpenCall) -> WrittenCalls:
    return _with_calls(written, [_agreed(each, settings, row, call) for each in written.calls])


def _with_calls(written: WrittenCalls, calls: list[Arguments]) -> WrittenCalls:
    """A value that a check has struck out is disputed, so that the call doesn't go without it."""
    pairs = zip(written.calls, calls, strict=True)
    struck = {name for old, new in pairs for name in old if old[name] is not None and new[name] is None}
    return written._replace(calls=calls, disputed=written.disputed | struck)


def _agreed(arguments: Arguments, settings: Arguments, row: Row, call: OpenCall) -> Arguments:
    """Where the statement and the call give different values, the person's words decide, or nobody does."""
    numbers, agreed = [each for each in settings.values() if type(each) in (int, float)], dict(arguments)
    for name, value in arguments.items() if not call.corrections else ():
        is_the_number = name == _only_number(call) and len(numbers) == 1
        other = numbers[0] if is_the_number else settings.get(column_name(name), value)
        kind = call.kind_of(name)
        if kind in ("number", "choice", "flag") and other != value and not call.problems({name: other}):
            said = [e for e in (value, other) if call.is_said(e)]
            # A number of theirs may be only a step, as in "down 2". It beats just a copy of the old one.
            is_clear = kind != "number" or any(e in row.values() and e not in said for e in (value, other))
            agreed[name] = said[0] if said and is_clear else None
    return agreed


async def _with_no_rows(call: OpenCall) -> WrittenCalls:
    """Where a tool sets the number of the one thing of its kind, the new one may follow from the old."""
    number = _only_number(call)
    readers = {each.name for each in readers_of(call.tool, call.briefing.tools)}
    found = [structured(each.value) for each in call.evidence.results if each.tool in readers]
    if not (number and len(call.open) == 1 and found and isinstance(row := found[-1], dict)):
        return await _values(call, {})
    thing, settings = "_".join(spaced(call.tool.bare_name).split()[1:]), dict[str, Json]()
    with suppress(Unanswered):
        selection = await _selected(thing, [(_ONLY_ROW, row)], call)
        if worked := selection.sums.get(_ONLY_ROW):
            return WrittenCalls([{number: worked.value}], sums=[worked])
        settings = selection.settings
    return _checked(await _values(call, {}), settings, row, call)


async def _selected(thing: str, rows: Rows, call: OpenCall, searched: str = "") -> Selection:
    words, doing, request = _own_words(call), _doing(call), call.evidence.request.strip()
    is_part = len(words) < len(request) and words.casefold() in request.casefold()
    context = request if is_part else ""  # "Tell her" needs the rest.
    return await selected(Change(words, doing, thing, context, searched), rows, call.briefing)


def _holders(name: str, key: Json, results: Sequence[StepResult], call: OpenCall) -> list[StepResult]:
    """The results that hold the row with this id."""
    alone = (call.evidence.model_copy(update={"results": (each,), "earlier": ()}) for each in results)
    return [each.results[0] for each in alone if key in dict(call.rows_for(name, each))]


def _is_one_record(rows: Rows, call: OpenCall) -> bool:
    """Whether the look-ups have returned the one thing itself, and no list to choose from."""
    records = (structured(each.value) for each in call.evidence.results)
    return len(rows) == 1 and any(isinstance(each, dict) and rows[0][0] in each.values() for each in records)


def _doing(call: OpenCall) -> str:
    return first_sentence(call.tool.description) or call.tool.name


def _only_number(call: OpenCall) -> str:
    numbers = [each.name for each in call.open if each.kind == "number"]
    return numbers[0] if len(numbers) == 1 else ""


def _needs_no_filter(call: OpenCall) -> bool:
    """A look-up that takes no words to search for. A small model would filter by the state that is wanted."""
    is_plain = all(not each.required and each.kind not in ("prose", "text") for each in call.open)
    return is_plain and _is_groundwork(call)


def _is_groundwork(call: OpenCall) -> bool:
    """A read for a later step, of which nobody has said anything."""
    return call.is_for_a_later_step and not call.corrections


async def _values(call: OpenCall, chosen: Arguments, row: tuple[str, Row] | None = None) -> WrittenCalls:
    tool = call.tool

    def own(calls: FunctionCalls) -> list[Arguments]:
        written = [each.arguments for each in calls.root if each.name == tool.name]
        return [*written[:1], *filter(None, written[1:])]  # A later one may have ended at its name.

    def guard(calls: FunctionCalls) -> None:
        for arguments in own(calls):
            if stray := _other_steps_files(arguments, call):
                raise Retry(f"{stray[0]} is not the file that this step names")
            call.guard(arguments)

    asked, sums = call.open, list[Formula]()
    if len(dates := [each for each in asked if each.kind == "date"]) == 1 and call.item is None:
        is_named, day = await _day_of(call)
        if day:
            chosen, sums = chosen | {dates[0].name: day.value}, [day]
        elif not (is_named or dates[0].required or call.corrections):
            asked.remove(dates[0])
    if not asked:
        return WrittenCalls([{}])
    words = _request(call)
    undated = [each for each in asked if each.takes_date and each.name not in chosen]
    # With the week in view, a small model takes one of its days even in place of a date that is spelt out.
    if len(undated) > len(dates_in(_own_words(call), call.evidence.today)):
        words += f"\n({calendar(call.evidence.today, [tool])})"
    set_ones = {name: {"const": value} for name, value in chosen.items()}
    schema = record(**{each.name: tool.properties.get(each.name, {}) for each in asked} | set_ones)
    required = [each.name for each in call.open if each.required or each.name in chosen]
    # It is offered among all its peers, which are the same each time, so the model reads them once.
    peers = call.briefing.readers if tool.effect == "read" else call.briefing.changers
    question = calling(
        "arguments",
        call.briefing,
        peers if tool in peers else [*peers, tool],
        words,
        *_exchanges(call, chosen, row),
        subject=tool.name,
        schema=schema | {"required": required} | call.definitions,
        guard=guard,
        alternatives=int(tool.effect != "read"),
    )
    try:
        calls, reply = await ask_for_reply(question, call.briefing.model)
    except Unanswered as error:  # A value that doesn't fit is dealt with call by call.
        if error.last is None:
            raise
        calls, reply = error.last, Reply(text="")
    written = own(calls)
    if _is_groundwork(call):
        written = [_without_made_up_filters(arguments, chosen, call) for arguments in written]
    struck = [arguments | dict.fromkeys(_other_steps_files(arguments, call)) for arguments in written]
    return _with_calls(WrittenCalls(written, sums=sums, reply=reply), struck)


async def _day_of(call: OpenCall) -> tuple[bool, Formula | None]:
    """Whether a day is named and, where it is counted from today, its date as code works it out."""
    today, words = call.briefing.evidence.today, _own_words(call)
    days, text = _days_from(today), text_of("narrow.which_day", words=words, doing=_doing(call))
    schema = record(day={"enum": [*days, "none", "other"]})
    question = taught("ropeteam.execution", "day", _Named, text, schema=schema, max_tokens=30, tries=1)
    named = (await ask_or(_Named(day="other"), question, call.briefing.model)).day
    if named not in days:
        return named != "none", None
    # "Friday the 12th of March" need not be the coming Friday.
    spelt = ((day - today).days for day in dates_in(words, today) if f"{day:%A}" == named)
    ahead = next((each for each in spelt if each > len(_WEEKDAYS)), days[named])
    return True, value_of(f"{today} {'-' if ahead < 0 else '+'} days({abs(ahead)})")


def _days_from(today: date) -> dict[str, int]:
    """The answers that the model may give, each with its days from today."""
    days = {name: place - _NEAR.index("today") for place, name in enumerate(_NEAR)}
    for place, name in enumerate(_WEEKDAYS):
        ahead = (place - today.weekday()) % len(_WEEKDAYS)
        days |= {name: ahead or len(_WEEKDAYS), f"last {name}": ahead - len(_WEEKDAYS)}
    return days


def _without_made_up_filters(given: Arguments, chosen: Arguments, call: OpenCall) -> Arguments:
    """One would hide the very row that is wanted. Words to search for may be the model's own."""
    optional = (each for each in call.open if not each.required and each.name not in chosen)
    filters = {each.name for each in optional if each.kind in ("choice", "number", "flag", "text")}
    made_up = {name for name in filters & given.keys() if call.origin_of(given[name]).source == "nowhere"}
    return {name: value for name, value in given.items() if name not in made_up}


def _other_steps_files(arguments: Arguments, call: OpenCall) -> list[str]:
    """In "read a.txt and write b.txt", a small model may write to the first file that it sees named."""
    own, in_request = (set(_FILE_NAME.findall(each)) for each in (_own_words(call), call.evidence.request))
    others = in_request - own if own and call.tool.effect != "read" else set()
    return [
        name
        for name, value in arguments.items()
        if call.kind_of(name) in ("file", "folder")
        if any(PurePath(as_text(each)).name in others for each in leaves(value))
    ]


def _own_words(call: OpenCall) -> str:
    """The step's words, or the request where they only repeat the tool's description, and later ones."""
    return "\n".join([*(call.lines or [call.evidence.request]), *call.evidence.said, *call.feedback])


def _request(call: OpenCall) -> str:
    evidence, limit = call.evidence, call.briefing.limit
    lines = [excerpt(evidence.request, limit)]
    if (step := "\n".join(call.lines)) and step.casefold() != evidence.request.strip().casefold():
        lines.append(text_of("narrow.only", step=excerpt(step, limit // 2)))
    lines += [excerpt(each, limit // 4) for each in evidence.said]
    # What it is for comes first. After its words, a small model copies that into the value too.
    lines += [
        text_of("narrow.wish_for" if each.about else "narrow.wish", about=each.about, text=each.text)
        for each in evidence.lessons
    ]
    if call.fixed:
        lines.append(text_of("fixed", values=excerpt(dict(call.fixed), limit // 4)))
    if call.item is not None:
        lines.append(text_of("item", item=excerpt(call.item, limit // 2)))
    return "\n".join(lines)


def _exchanges(call: OpenCall, chosen: Arguments, chosen_row: tuple[str, Row] | None) -> list[Message]:
    """The results, with only the chosen row of its table, and then what was wrong with earlier tries."""
    evidence, limit = call.evidence, call.briefing.limit
    looks_back = evidence.earlier and (call.tool.effect != "read" or call.tool.required)
    results = list(evidence.results or (evidence.earlier[-1].results if looks_back else ()))
    if chosen_row:
        name, row = chosen_row
        holders = _holders(name, chosen[name], results, call)
        source = (holders or evidence.all_results)[0].model_copy(update={"value": row})
        results = [*(each for each in results if each not in holders), source]
    results = results[-_MOST_ROWS_ONE_BY_ONE:]
    turns = list[Message]()
    for result, text in zip(results, result_texts([each.value for each in results], limit), strict=True):
        turns += exchange(FunctionCall(name=result.tool, arguments=_short(result.arguments)), text.strip())
    for each in call.corrections[-3:]:
        text, is_error = excerpt(each.text, limit // 4), each.kind == "error"
        tried = FunctionCall(name=each.tool, arguments=each.arguments)
        turns += exchange(tried, json.dumps({"error": text}) if is_error else text, is_persons=not is_error)
    return turns


def _short(arguments: Arguments) -> Arguments:
    return {name: excerpt(v, 200) if isinstance(v, str) else v for name, v in arguments.items()}

"""The values that the evidence offers for a parameter. The nearest source that offers any wins."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ropeteam.execution.blank import Blank
from ropeteam.execution.rows import MOST_ROWS, best_rows, rows_in
from ropeteam.execution.small_model.roles import names_by_role
from ropeteam.values.base import Arguments, Json
from ropeteam.values.dates import dates_in
from ropeteam.values.matching import appears_in, same_value
from ropeteam.values.numbers import numbers_in
from ropeteam.values.offers import codes_for, offered
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves, structured
from ropeteam.values.shapes import field_for
from ropeteam.values.times import times_in
from ropeteam.values.words import stems

_LONGEST_ERROR = 1000
_SHARES = {r"\bhalf\b": 1 / 2, r"\ba third\b": 1 / 3, r"\ba quarter of\b": 1 / 4, r"\bdouble|\btwice\b": 2}
_SHIFT = re.compile(
    r"(?P<count>half an|a quarter of an|an?|[\w-]+) (?P<unit>min|hour|day|week)\w* "
    r"(?:(?P<back>before|earlier|ahead of|prior)|after|later)",
    re.IGNORECASE,
)


def candidates(parameter: Parameter, blank: Blank, chosen: Arguments) -> list[Json]:
    """From the loop's item, the step's words, results' fields or the rest of the request, in that order."""
    alike = [value for name, value in chosen.items() if blank.kind_of(name) == parameter.kind]
    taken = [] if parameter.kind == "number" else alike  # Two counts may well be equal.
    if parameter.kind == "identifier":
        siblings = (p for p in blank.parameters.values() if p.kind == "identifier" and p != parameter)
        words, today = blank.persons_words, blank.evidence.today
        own = codes_for(parameter, words, today, named=True)
        taken += [
            code for p in siblings for code in codes_for(p, words, today, named=True) if code not in own
        ]
    found: list[Json] = []
    for values in _by_source(parameter, blank, chosen):
        found += [v for place, v in enumerate(values) if v not in (*taken, *found, *values[:place])]
        # Of "from" and "to", the nearest source may give either, so go on until there is one for each.
        if len(found) > len(rivals_of(parameter, blank, chosen)):
            break
    return found


def rivals_of(parameter: Parameter, blank: Blank, chosen: Arguments) -> list[Parameter]:
    """The other required parameters, still open, that take the same kind of value."""
    if parameter.kind not in ("choice", "currency", "date", "time", "moment", "file", "number"):
        return []
    alike = (each for each in blank.open if each.shape.get("enum") == parameter.shape.get("enum"))
    waiting = (each for each in alike if each.required and each.name not in (*chosen, parameter.name))
    return [each for each in waiting if each.kind == parameter.kind]


def _by_source(parameter: Parameter, blank: Blank, chosen: Arguments) -> Iterator[list[Json]]:
    today = blank.evidence.today
    if isinstance(blank.item, dict):
        yield _column(parameter, [blank.item], blank)
    elif blank.item is not None and not chosen:
        yield [blank.item] if not blank.problems({parameter.name: blank.item}) else []
    if parameter.kind == "text":
        yield _named_by_error(parameter, blank)
        yield names_by_role(parameter, blank)
    looked_up = _from_results(parameter, blank, chosen)
    for text in blank.own_texts:
        values = offered(parameter, _SHIFT.sub("", text) if looked_up else text, today)
        if parameter.kind == "identifier" and looked_up:
            # A stray code must not beat the one that was looked up for this very parameter.
            values = codes_for(parameter, text, today, named=True)
        yield _counted(parameter, values, text, blank)
    yield looked_up
    if parameter.kind in ("file", "folder"):
        for result in reversed(blank.evidence.results):
            yield offered(parameter, " ".join(map(as_text, leaves(dict(result.arguments)))), today)
    for text in blank.other_texts:
        yield _counted(parameter, offered(parameter, text, today), text, blank)
    if parameter.kind == "folder":
        for result in reversed(blank.evidence.results):
            yield offered(parameter, " ".join(map(as_text, leaves(structured(result.value)))), today)


def _named_by_error(parameter: Parameter, blank: Blank) -> list[Json]:
    """An error that refuses a value often lists the right ones. Those that the person said are candidates."""
    error = next((each for each in reversed(blank.corrections) if each.kind == "error"), None)
    refused = error.arguments.get(parameter.name) if error else None
    if not error or not isinstance(refused, str) or refused not in error.text:
        return []
    listed = re.findall(r"(?<=[a-z,:] )[A-Z][\w-]*(?: [\w-]+)*?(?=,|\.|$)", error.text[:_LONGEST_ERROR])
    said = set(stems(blank.persons_words))
    return [name for name in listed if name != refused and said & set(stems(name))]


def _counted(parameter: Parameter, values: list[Json], text: str, blank: Blank) -> list[Json]:
    """A count of nights may be given as two dates, and "3 nights" is the count of nothing else."""
    if parameter.kind != "number":
        return values
    noun = (stems(parameter.name) or [""])[-1]
    counting = rf"(?i)(\S+) (?:[a-z]+ )??{re.escape(noun)}e?s?\b"
    for count in re.findall(counting, text) if len(noun) > 2 else ():
        counts = [float(number) for number in numbers_in(count)]
        if any(value in counts for value in values):
            return [value for value in values if value in counts]
    if not values and noun == "night" and len(days := dates_in(text, blank.evidence.today)) == 2:
        return [abs((days[1] - days[0]).days)]
    return values


def _from_results(parameter: Parameter, blank: Blank, chosen: Arguments) -> list[Json]:
    """The matching field of the best rows of the newest result that has one."""
    today = blank.evidence.today
    for result in reversed(blank.evidence.results):
        if result.tool == blank.tool.name or (parameter.kind == "identifier" and _removes(result.tool)):
            continue
        rows = [row for row in list(rows_in(result.value))[:MOST_ROWS] if _column(parameter, [row], blank)]
        known = {
            k: v for k, v in chosen.items() if blank.kind_of(k) == "identifier" and any(k in r for r in rows)
        }
        for name, value in (known or chosen).items():
            rows = [row for row in rows if name not in row or same_value(row[name], value, today)]
        if parameter.kind != "identifier" and len(rows) > 1 and not _is_about(rows, blank, chosen):
            continue
        if not rows:
            continue
        spent = [each.arguments.get(parameter.name) for each in blank.corrections if each.kind != "feedback"]
        if parameter.kind == "identifier":
            spent += [
                r.arguments.get(parameter.name) for r in blank.evidence.results if r.tool == blank.tool.name
            ]
        rows = [row for row in rows if _column(parameter, [row], blank)[0] not in spent] or rows
        return _column(parameter, best_rows(rows, [*blank.own_texts, *blank.other_texts], today), blank)
    return []


def _removes(tool: str) -> bool:
    return bool({"cancel", "delet", "remov"} & set(stems(tool)))


def _is_about(rows: list[Arguments], blank: Blank, chosen: Arguments) -> bool:
    """Whether a chosen value or the person's words pick among the rows. If not, they list other things."""
    texts = {leaf for row in rows for leaf in leaves(dict(row)) if isinstance(leaf, str)}
    said = set(stems(blank.persons_words))
    named = (appears_in(t, blank.persons_words, blank.evidence.today) or said & set(stems(t)) for t in texts)
    return bool(chosen.keys() & rows[0].keys()) or any(named)


def _column(parameter: Parameter, rows: list[Arguments], blank: Blank) -> list[Json]:
    values: list[Json] = []
    for row in rows:
        key = field_for(parameter.name, list(row)) or (parameter.is_email and field_for("email", list(row)))
        numeric = [name for name, value in row.items() if type(value) in (int, float)]
        if not key and parameter.kind == "number" and len(row) == len(numeric) == 1:
            key = numeric[0] if stems(parameter.name)[-1:] == ["amount"] else None
        if key and (value := _fitted(parameter, row[key], blank)) is not None:
            values.append(value)
    return values


def _fitted(parameter: Parameter, value: Json, blank: Blank) -> Json:
    """A result's value as this parameter takes it, halved or moved where the step says so."""
    words, holds = "\n".join(blank.own_texts), parameter.shape.get("type")
    if parameter.kind == "number" and isinstance(value, int | float):
        share = next((share for saying, share in _SHARES.items() if re.search(saying, words.lower())), 1)
        return round(value * share, None if holds == "integer" else 2) if share != 1 else value
    if parameter.kind in ("time", "date") and isinstance(value, str) and (shift := _SHIFT.search(words)):
        return _shifted(value, shift, blank)
    if parameter.kind == "choice":
        return value if value in parameter.shape.get("enum", ()) else None
    if holds == "string":
        return as_text(value) if type(value) in (str, int) else None
    return value if not isinstance(value, str) or holds is None else None


def _shifted(value: str, shift: re.Match[str], blank: Blank) -> str:
    count = {"half an": 0.5, "a quarter of an": 0.25, "a": 1, "an": 1}.get(shift["count"].lower())
    count = count or next(map(float, numbers_in(shift["count"])), 0)
    unit = {"min": "minutes"}.get(shift["unit"].lower(), shift["unit"].lower() + "s")
    step = timedelta(**{unit: min(count, 10_000)}) * (-1 if shift["back"] else 1)
    today = blank.evidence.today
    if unit in ("minutes", "hours") and (clocks := times_in(value)):
        return f"{datetime.combine(today, clocks[0]) + step:%H:%M}"
    if unit in ("days", "weeks") and (days := dates_in(value, today)):
        return (days[0] + step).isoformat()
    return value

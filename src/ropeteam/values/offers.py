"""The values that a text offers for a parameter: its dates, codes, amounts, options or paths."""

import re
from datetime import date

from ropeteam.values.base import Json
from ropeteam.values.currencies import currencies_in
from ropeteam.values.dates import find_dates
from ropeteam.values.matching import appears_in
from ropeteam.values.numbers import find_numbers
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text
from ropeteam.values.times import find_times
from ropeteam.values.words import spaced, stems

_CODE = re.compile(r"(?<![\w$€£¥.,:@/-])(?:\d{4}(?: \d{4}){2,}|[A-Za-z]*-?\d[\w-]*)(?![\w@/%]|[.,:]\d)")
_PART_OF_A_CODE = re.compile(r"(?i)\b(?:end(?:s|ing)?|last \w+(?: digits)?)(?: (?:in|with|are|is))?\W*$")
_PATH = re.compile(r"(?<![\w@:/.])(?:(?:~|\.\.?|[A-Za-z]:|[\w-]+)?(?:[\\/][\w.~-]+)+|[\w-]+(?:\.[\w-]+)+)")
_ENDING = re.compile(r"\.[A-Za-z]\w{0,4}$")
_NO_QUANTITY = re.compile(
    r"(?i)\bzero\b|\b(?:the|that|this|new|each|every|which) one\b"
    r"|\bone\b(?= (?:at|for|on|of|in|from|that)\b|[^\w -]|$)"
)
_SAYINGS = {
    r"\b(?:every|each) (?:single )?(?:day|morning|evening|night)\b": "daily",
    r"\b(?:every|each) week\b": "weekly",
    r"\b(?:every|each) month\b": "monthly",
    r"\bmon(?:day)?(?: to | through |-|–)fri(?:day)?\b|\bwork(?:ing)? ?days?\b": "weekdays",
    r"\bsaturdays? and sundays?\b": "weekend",
    r"\b(?:to)?night\b": "night evening",
}


def offered(parameter: Parameter, text: str, today: date) -> list[Json]:
    """The values for the parameter that the text holds. Of free text, only a labelled code is spotted."""
    values: list[Json] = []
    match parameter.kind:
        case "choice":
            values += options_in(parameter.shape.get("enum") or [parameter.shape["const"]], text, today)
        case "number":
            values += quantities_in(text, today)
        case "date":
            days = list(find_dates(text, today))
            # "Monday" beside "October 5" describes a day, where the other names it.
            dated = [day for day in days if not text[day.start : day.end].lower().endswith("day")]
            values += [day.value.isoformat() for day in dated or days]
        case "time":
            values += [f"{clock.value:%H:%M}" for clock in find_times(text)]
        case "moment":
            values += _moments(text, today)
        case "currency":
            values += currencies_in(text)
        case "identifier":
            codes = codes_for(parameter, text, today)
            labelled = [code[0] for code in codes_in(text, today) if _is_labelled_or_long(code, text)]
            named = codes_for(parameter, text, today, named=True)
            values += named or [code for code in codes if str(code) in labelled] or codes
        case "text":
            values += _labelled(parameter, text)
        case "file" | "folder":
            paths = [path.rstrip(".") for path in _PATH.findall(text)]
            files = [path for path in paths if _ENDING.search(path) and not re.fullmatch(r"(\w\.)+\w", path)]
            folders = [path for path in paths if path not in files and re.match(r"[~./]|\w:", path)]
            values += files if parameter.kind == "file" else folders
    return [value for place, value in enumerate(values) if value not in values[:place]]


def options_in(options: list[Json], text: str, today: date) -> list[Json]:
    for saying, word in _SAYINGS.items():
        if any(as_text(option).lower() in word.split() for option in options):
            text = re.sub(saying, word, text, flags=re.IGNORECASE)
    said = set(stems(text))
    return [
        option
        for option in options
        if appears_in(option, text, today) or ((words := set(stems(as_text(option)))) and words <= said)
    ]


def quantities_in(text: str, today: date) -> list[int | float]:
    """Numbers that count or measure: not those in dates, times or codes."""
    taken = _calendar_spans(text, today)
    taken += [word.span() for word in _NO_QUANTITY.finditer(text)]
    taken += [code.span() for code in _CODE.finditer(text) if _is_labelled_or_long(code, text)]
    return [
        int(number.value) if number.value == int(number.value) else float(number.value)
        for number in find_numbers(text)
        if not any(start <= number.start < end for start, end in taken)
    ]


def codes_in(text: str, today: date) -> list[re.Match[str]]:
    """What looks like an identifier: B5101, route-2, 54321."""
    taken = _calendar_spans(text, today)
    return [
        code
        for code in _CODE.finditer(text)
        if not any(start <= code.start() < end for start, end in taken)
        and (re.match(r"[A-Za-z]|\d{4}|0\d", code[0]) or _is_labelled_or_long(code, text))
    ]


def _calendar_spans(text: str, today: date) -> list[tuple[int, int]]:
    days = [(day.start, day.end) for day in find_dates(text, today)]
    return days + [(clock.start, clock.end) for clock in find_times(text)]


def _is_labelled_or_long(code: re.Match[str], text: str) -> bool:
    before = text[max(code.start() - 30, 0) : code.start()]
    label = re.search(r"(?i)(?:\b(?:id|number|no\.|account|card|order|code|login)(?: is)?:? |#)$", before)
    noun = re.match(r" (?:card|account)\b", text[code.end() :])
    bare = len(code[0]) > 3 and before.endswith(" on ") and re.match(r"[.,?!]|$", text[code.end() :])
    return bool(label or noun or bare or _PART_OF_A_CODE.search(before) or len(code[0]) > 9)


def codes_for(parameter: Parameter, text: str, today: date, *, named: bool = False) -> list[Json]:
    """The end of a code is not the code. With `named`, only those after the parameter's noun or the verb."""
    nouns = set(stems(parameter.name)) - {"id", "number"}
    wants_whole = re.search(r"(?i)\b(?:full|whole|complete)\b", parameter.description)
    wants_part = re.search(
        r"(?i)\b(?:last|ends?|ending|suffix)\b", f"{spaced(parameter.name)} {parameter.description}"
    )
    values = []
    for code in codes_in(text, today):
        before = text[max(code.start() - 30, 0) : code.start()]
        is_part = bool(_PART_OF_A_CODE.search(before))
        short = code[0].isdigit() and len(code[0]) < 7
        if wants_part and not (is_part or short):
            continue
        if not wants_part and (is_part or (wants_whole and short)):
            continue
        value: Json = code[0].replace(" ", "")
        if parameter.shape.get("type") == "integer":
            if not code[0].isdigit():
                continue
            value = int(code[0])
        label = [word for word in stems(before) if word not in ("id", "number")][-1:]
        is_object = len(text[: code.start()].split()) == 1 and code[0][0].isalpha()
        if not named or (wants_part and _is_labelled_or_long(code, text)) or is_object or nouns & set(label):
            values.append(value)
    return values


def _labelled(parameter: Parameter, text: str) -> list[Json]:
    """A code that follows the parameter's own name: "model X800H", "the password is Otter!88"."""
    label = re.escape((spaced(parameter.name).split() or [parameter.name])[-1])
    secret = label in ("password", "passwd")
    found = re.findall(rf"(?i)\b(?:{'password|pw' if secret else label})(?: is|:)? [\"']?(\S+)", text)
    codes = (each.rstrip(".,;)\"'") for each in found)
    return [code for code in codes if re.search(r"\d", code) and (secret or re.match(r"[A-Za-z]", code))]


def _moments(text: str, today: date) -> list[Json]:
    """Each date, with the time that stands right beside it."""
    clocks = list(find_times(text))
    moments: list[Json] = []
    for day in find_dates(text, today):
        gaps = (
            (text[day.end : c.start] if c.start >= day.end else text[c.end : day.start], c) for c in clocks
        )
        beside = next((clock for gap, clock in gaps if re.fullmatch(r"[\s,T]*(?:at|on|by)?\s*", gap)), None)
        moments.append(f"{day.value} {beside.value:%H:%M}" if beside else day.value.isoformat())
    return moments

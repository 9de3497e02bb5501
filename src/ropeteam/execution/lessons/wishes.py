"""What a lesson asks of one tool's parameters, as far as code can read it."""

import math
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ropeteam.execution.lessons.limits import Limit, limits_in
from ropeteam.values.base import Json
from ropeteam.values.currencies import currencies_in
from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import ADDRESS, Clause, read, subject_of
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter, parameters_of
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced, stems

MONEY = frozenset(stems("amount price cost fee fare budget total spend pay expensive cheaper"))
DURATION = frozenset(stems("minutes hours duration length long longer shorter"))
_COPIES = frozenset(("cc", "bcc"))
_VAGUE = frozenset(stems("id name number is include use enable with by to from max"))
_OPPOSITES = {"public": "private", "private": "public", "notify": "silently", "silent": "notify"}
_NAME = r"\"[^\"]+\"|“[^”]+”|(?<!\w)'[^']+'|#[\w-]+|(?-i:[A-Z\d][\w/&'-]*(?:,? (?!I\b)[A-Z\d][\w/&'-]*)*)"


class Wish(NamedTuple):
    parameter: Parameter
    value: Json = None
    is_ban: bool = False
    limit: Limit | None = None


def wishes_of(lesson: Lesson, tool: ToolSpec, today: date) -> list[Wish]:
    parameters = [each for each in parameters_of(tool) if each.name not in tool.secrets]
    return [wish for clause in read(lesson.text).clauses for wish in _wishes(clause, parameters, today)]


def overrules(new: Lesson, old: Lesson, tool: ToolSpec, today: date) -> bool:
    """Whether both want one parameter of the tool they were said about, and at different values."""
    if old.tool != new.tool or read(new.text).cases != read(old.text).cases:
        return False
    return any(
        a.parameter == b.parameter and (a.is_ban != b.is_ban if a.value == b.value else _is_either_or(a, b))
        for a in wishes_of(new, tool, today)
        for b in wishes_of(old, tool, today)
        if not (a.limit or b.limit)
    )


def suits(text: str, tool: ToolSpec) -> bool:
    """A way of writing needs a text to write. Said of a meeting, "shorter, please" is about that meeting."""
    return not read(text).is_style or any(each.kind == "prose" for each in parameters_of(tool))


def is_named(parameter: Parameter, text: str) -> bool:
    own = set(stems(parameter.name)) | subject_of(parameter.name)
    said = set(stems(text)) | subject_of(text)
    return bool((own - _VAGUE or own) & said) or bool(own & DURATION and said & DURATION)


def names_in(text: str) -> list[str]:
    """Quoted or capitalised words. A clause's first word has its capital anyway."""
    rest = ADDRESS.sub("", text).partition(" ")[2]
    found = (each.strip("\"“”'") for each in re.findall(_NAME, rest))
    return [each for each in found if each != "I" and re.search(r"[^\W\d]{2}", each) and subject_of(each)]


def _is_either_or(a: Wish, b: Wish) -> bool:
    return not (a.is_ban or b.is_ban) and a.parameter.shape.get("type") != "array"


def _wishes(clause: Clause, parameters: list[Parameter], today: date) -> Iterator[Wish]:
    if clause.about:
        parameters = [each for each in parameters if each.kind != "flag" and is_named(each, clause.about)]
        clause = clause._replace(text=f"{clause.text} as the {clause.about}")
    limits = limits_in(clause)
    for limit in limits:
        yield from _limited(limit, parameters)
    by_value: dict[str, list[Wish]] = {}
    for parameter in parameters:
        if not (limits and parameter.kind in ("number", "time", "currency")):
            for wish in _values(parameter, clause, today):
                is_alone = parameter.kind == "flag" or (wish.is_ban and ADDRESS.search(clause.text))
                key = f"{parameter.name} {wish.value}" if is_alone else repr(wish.value)
                by_value.setdefault(key, []).append(wish)
    for rivals in by_value.values():
        meant = _meant([wish.parameter for wish in rivals], clause.text)
        yield from (wish for wish in rivals if wish.parameter in meant)


def _limited(limit: Limit, parameters: list[Parameter]) -> Iterator[Wish]:
    """A limit on a number is for the one that its words point to. One on the time is for every time."""
    numbers = [each for each in parameters if each.kind == "number"]
    if not limit.is_time:
        for parameter in _meant(numbers, limit.words):
            yield Wish(parameter, limit=limit._replace(value=limit.value * _scale(parameter, limit.words)))
        return
    yield from (Wish(each, limit=limit) for each in parameters if each.kind in ("time", "moment", "text"))
    hour = (math.floor if limit.is_upper else math.ceil)(limit.value / 60)
    for parameter in numbers:
        if spaced(parameter.name).endswith("hour"):
            yield Wish(parameter, limit=limit._replace(value=hour, is_time=False))


def _meant(parameters: list[Parameter], text: str) -> list[Parameter]:
    """Of parameters that could take a value, the one that the words point to."""
    said = set(stems(text))

    def unsaid(parameter: Parameter) -> int:
        return len(set(stems(parameter.name)) - said - DURATION - _VAGUE)

    def is_led_to(parameter: Parameter) -> bool:
        return spaced(parameter.name).partition(" ")[0] in spaced(text).split()

    if named := [each for each in parameters if is_named(each, text)]:
        return [min(named, key=lambda p: (unsaid(p), -len(set(stems(p.name)) & said), not is_led_to(p)))]
    if not parameters or parameters[0].kind != "number":
        return parameters if len(parameters) == 1 else [each for each in parameters if is_led_to(each)][:1]
    if MONEY & said or currencies_in(text):
        return [each for each in parameters if MONEY & set(stems(each.name))][:1]
    has_unit = re.search(r"(?i)\d ?(?!or\b|and\b|at\b|per\b)[a-z%]", text)
    return parameters if len(parameters) == 1 and not has_unit else []


def _scale(parameter: Parameter, text: str) -> int:
    in_minutes = "minute" in f"{parameter.name} {parameter.description}".lower()
    return 60 if in_minutes and re.search(r"(?i)\bhours?\b", text) and "minute" not in text.lower() else 1


def _values(parameter: Parameter, clause: Clause, today: date) -> Iterator[Wish]:
    text = clause.text
    values: list[Json] = []
    if parameter.kind == "flag":
        opposite = next(filter(None, map(_OPPOSITES.get, spaced(parameter.name).split())), None)
        is_off = bool(re.search(r"(?i)\b(?:off|disabled?|skip)\b", text))
        if is_named(parameter, text):
            yield Wish(parameter, clause.is_ban == is_off)
        elif opposite and opposite in text.lower():
            yield Wish(parameter, clause.is_ban)
        return
    if parameter.kind == "text" and _is_currency(parameter, text):
        values += currencies_in(text)
    elif parameter.kind in ("text", "nested"):
        banned: list[Json] = list(ADDRESS.findall(text)) if clause.is_ban else []
        values += banned or _addresses(parameter, text) or _labelled(parameter, text)
    elif parameter.kind == "number":
        if _is_share_of_a_sum(parameter, text):
            return
        scale = _scale(parameter, text)
        numbers = [each for each in offered(parameter, text, today) if isinstance(each, int | float)]
        values += [each * scale for each in numbers]
    elif parameter.kind not in ("date", "moment", "prose") and (
        parameter.kind != "identifier" or is_named(parameter, text)
    ):
        values += offered(parameter, text, today)
    if clause.is_ban or len(values) == 1 or parameter.is_list:
        yield from (Wish(parameter, value, clause.is_ban) for value in values)


def _is_share_of_a_sum(parameter: Parameter, text: str) -> bool:
    """A tip of 15% is not a tip of 15."""
    share = r"(?i)%|per ?cent|pct"
    is_sum = (MONEY | {"tip", "gratuity"}) & set(stems(parameter.name))
    takes_share = re.search(share, f"{parameter.name} {parameter.description}")
    return bool(is_sum and re.search(share, text) and not takes_share)


def _is_currency(parameter: Parameter, text: str) -> bool:
    """A parameter such as `pay_with` takes a currency without saying so in its name."""
    return bool(currencies_in(text)) and not re.search(r"\d", text) and is_named(parameter, text)


def _addresses(parameter: Parameter, text: str) -> list[Json]:
    """An address goes only where the words put it, or a lesson could redirect a message."""
    is_sender = re.search(r"\b(?:from|sender|account)\b", spaced(parameter.name))
    if is_named(parameter, text) or (is_sender and re.search(r"(?i)\bfrom \S+@", text)):
        is_copy = _COPIES & set(stems(parameter.name))
        return list(ADDRESS.findall(text)) if is_copy or not _COPIES & subject_of(text) else []
    return []


def _labelled(parameter: Parameter, text: str) -> list[Json]:
    """From "the Platform project", "my work account", "the city is Oslo", "cc Dana"."""
    words = [word for word in spaced(parameter.name).split() if stems(word) and stems(word)[0] not in _VAGUE]
    if not words or parameter.item_shape.get("type", "string") != "string" or ADDRESS.search(text):
        return []
    label = rf"{re.escape(words[-1].removesuffix('s'))}s?"
    patterns = (
        rf"\b{label}(?: (?:is|should be|to|as|called|named|it|them))?[:,]? (?:the )?({_NAME})",
        rf"\s({_NAME}) (?:as(?: the| my| our| an?)?|for (?:the|my|our)) {label}\b",
        rf"\b(?:use|set|pick|choose|add|put) ([\w/.-]+) as (?:the |my |our )?{label}\b",
        rf"\b(?:the|my|our|in|on|to|use|from) ({_NAME}|(?!the\b|my\b|our\b)[\w-]+) {label}\b",
        rf"\b{label}(?: (?:should be|to|as|is)|:) ([\w-]+)$",
    )
    found = (match[1] for pattern in patterns for match in re.finditer(pattern, text, re.IGNORECASE))
    vague = subject_of("same other right wrong correct new old first last own")
    names = [each for each in found if subject_of(each) - vague or each.isdigit()]
    return [names[0].strip("\"“”'")] if names else []

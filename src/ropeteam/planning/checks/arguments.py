"""Fixed arguments that contradict the request."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ropeteam.planning.checks.misplaced import in_its_place
from ropeteam.planning.checks.parameters import need_of
from ropeteam.planning.checks.plain_words import other_word
from ropeteam.planning.checks.rivals import WORKED_OUT, is_told
from ropeteam.planning.checks.roles import ENDS, meant_value
from ropeteam.planning.checks.survey import Survey, fixed_values
from ropeteam.values.base import Json
from ropeteam.values.plan import Step
from ropeteam.values.references import REFERENCE, as_text
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced

_FREE_TEXT = r"\b(?:subject|title|body|text|content|message|query|description|label|note|summary|pattern)$"
_LONGEST_VALUE = 200


class Wrong(NamedTuple):
    name: str
    right: Json
    told: str
    """The right value as people wrote it."""
    message: str


def contradicting_arguments(step: Step, survey: Survey) -> Iterator[Wrong]:
    tool = survey.tool(step) or ToolSpec(name="")
    if swapped := _swapped_ends(step, survey):
        yield from swapped
        return
    for name, value in step.arguments.items():
        items = value if isinstance(value, list) else [value]
        found = {
            at: pair for at, item in enumerate(items) if (pair := _correction(name, item, step, tool, survey))
        }
        if not found:
            continue
        rights = [found[at][0] if at in found else item for at, item in enumerate(items)]
        at, (_, told) = next(iter(found.items()))
        message = (
            f"‘{name}’ is {survey.quote(as_text(items[at]))}, but the request says {survey.quote(told)}."
        )
        if name in tool.secrets:
            message = f"‘{name}’ is not the one that the request gives."
        yield Wrong(name, rights if isinstance(value, list) else rights[0], told, message)


def _correction(
    name: str, value: Json, step: Step, tool: ToolSpec, survey: Survey
) -> tuple[Json, str] | None:
    """The value that people gave in this one's place, as the tool takes it and as they wrote it."""
    text = as_text(value)
    if isinstance(value, bool | dict | list | None) or REFERENCE.search(text) or len(text) > _LONGEST_VALUE:
        return None
    if survey.holds(survey.told, value):
        meant = None if isinstance(value, str) else in_its_place(name, value, step, tool, survey)
        return (meant.number, meant.text) if meant else None
    if name in ("hour", "minute") and isinstance(value, int):
        return _clock_part(name, value, step, survey)
    facts = survey.facts(f"as {text}")
    seeks_a_name = name == "query" and [(fact.kind, fact.text) for fact in facts] == [("name", text)]
    is_free_text = re.search(_FREE_TEXT, spaced(name)) and not seeks_a_name
    is_wordy = len(re.findall(r"\w+", text)) > 2 + 3 * len(facts)
    if is_free_text or is_wordy:
        return None
    for fact in facts:
        whole = fact.text == text
        if fact.kind == "number" and need_of(name, tool) != "id" and WORKED_OUT.search(survey.told):
            continue
        if is_told(fact, survey) or not (whole or fact.kind in ("date", "time")):
            continue
        if rival := meant_value(name, fact, step, tool, survey):
            if not isinstance(value, str):
                return rival.number, rival.text
            spelling = rival.value + (":00" if fact.kind == "time" and fact.text.count(":") == 2 else "")
            return text.replace(fact.text.removesuffix("Z"), spelling), rival.text
    if isinstance(value, str) and (word := other_word(name, value, step, tool, survey)):
        return word, word
    return _other_choice(name, step, tool, survey) or _other_end(name, text, survey)


def _other_end(name: str, text: str, survey: Survey) -> tuple[Json, str] | None:
    """A plain word, such as an account's name, where the request's "from A to B" has another."""
    route = re.search(
        r"(?i)\bfrom (?:my )?(?P<from>[a-z]+)(?: account)? to (?:my )?(?P<to>[a-z]+)\b", survey.told
    )
    word = next((route[end] for end in ENDS if route and re.search(ENDS[end], spaced(name))), None)
    # An upper-case or longer value may be the code or the full name of what was said.
    if not word or word == "the" or not (text.isalpha() and text.islower()) or word[:3].lower() == text[:3]:
        return None
    taken = "\n".join(as_text(dict(step.arguments)) for step in survey.steps)
    return None if survey.holds(taken, word) else (word, word)


def _clock_part(name: str, value: int, step: Step, survey: Survey) -> tuple[Json, str] | None:
    clocks = [fact for fact in survey.facts(survey.told) if fact.kind == "time"]
    if not clocks or (name == "hour" and survey.holds(survey.told, value - 12)):
        return None
    ask = survey.own_ask(step)
    clock = max(clocks, key=lambda each: (each.text in step.words, each.text in ask))
    hour, minute = map(int, clock.value.split(":"))
    return (hour if name == "hour" else minute), clock.text


def _other_choice(name: str, step: Step, tool: ToolSpec, survey: Survey) -> tuple[Json, str] | None:
    """Of a parameter's fixed choices, the one that the request names and no argument has taken."""
    taken = fixed_values(*survey.steps)
    choices = [each for each in tool.properties.get(name, {}).get("enum") or () if isinstance(each, str)]
    named = [each for each in choices if survey.holds(survey.told, each) and not survey.holds(taken, each)]
    alike = [other for other, schema in tool.properties.items() if schema.get("enum") == choices]
    if len(named) == 1 and all(other in step.arguments for other in alike):
        return named[0], named[0]
    return None


def _swapped_ends(step: Step, survey: Survey) -> list[Wrong]:
    """A transfer or a trip that runs the other way from "from A to B"."""
    ends = [
        next((n for n in step.arguments if re.search(pattern, spaced(n))), None) for pattern in ENDS.values()
    ]
    source, target = ends
    if not source or not target or re.search(r"(?i)\b(?:back|return|round)", survey.told):
        return []
    start, end = (as_text(step.arguments[name]) for name in (source, target))

    def told(word: str, value: str) -> bool:
        return bool(re.search(rf"(?i)\b{word} (?:my |the |our )?(?:\w+ )??{re.escape(value)}\b", survey.told))

    if told("from", end) and told("(?:in)?to", start) and not told("from", start):
        message = (
            f"It goes from {survey.quote(start)} to {survey.quote(end)}, but the request says the reverse."
        )
        return [
            Wrong(source, step.arguments[target], end, message),
            Wrong(target, step.arguments[source], start, message),
        ]
    return []

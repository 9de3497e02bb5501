"""Applying a person's correction to the call that they saw, so that all else in it stays."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.values.base import Arguments, Json
from ropeteam.values.matching import appears_in, same_value
from ropeteam.values.offers import offered
from ropeteam.values.origin import Correction
from ropeteam.values.parameters import Parameter
from ropeteam.values.words import spaced

_END = r"(?=[,;]\s|\.\s|\.?$| and \w+ (?:is|should|must|to)\b)"
_REVERSE = re.compile(
    r"(?i)\b(?:other way|opposite direction|wrong (?:way|direction)|swap|reverse|vice versa)"
)
_ENDS = (r"\b(?:from|source|origin)\b", r"\b(?:to|target|destination)\b")


def last_correction(blank: Blank) -> Correction | None:
    """The newest correction of this step, where it is a person's and is about this tool."""
    last = next(reversed(blank.corrections), None)
    return last if last and last.kind != "error" and last.tool == blank.tool.name else None


def changes_asked(correction: Correction, blank: Blank) -> Arguments:
    """The new values that can be read off the words. Empty where it takes a model to tell."""
    today, changes = blank.evidence.today, dict[str, Json]()
    for parameter in blank.open:
        if (value := _named_value(parameter, correction.text, blank)) is not None:
            changes[parameter.name] = value
    if changes or (changes := _reversed(correction, blank)):
        return changes
    known = list(correction.arguments.values())
    fresh: dict[str, list[Json]] = {}
    for parameter in blank.open:
        said = offered(parameter, correction.text, today)
        if values := [value for value in said if not any(same_value(value, old, today) for old in known)]:
            fresh[parameter.name] = values
    if any(blank.kind_of(name) == "number" for name in fresh):
        fresh = {name: values for name, values in fresh.items() if blank.kind_of(name) != "identifier"}
    for name, values in fresh.items():
        rivals = [other for other in fresh if fresh[other] == values]
        named = [other for other in rivals if _is_named(other, correction, blank)]
        set_before = [other for other in rivals if other in correction.arguments]
        if len(values) == 1 and (named or set_before or rivals) == [name]:
            changes[name] = values[0]
    return changes


def _reversed(correction: Correction, blank: Blank) -> Arguments:
    """The two ends of a call, exchanged, for "the other way round"."""
    names = [parameter.name for parameter in blank.open if parameter.name in correction.arguments]
    ends = [[name for name in names if re.search(end, spaced(name))] for end in _ENDS]
    if not _REVERSE.search(correction.text) or [len(each) for each in ends] != [1, 1]:
        return {}
    (source,), (target,) = ends
    return {source: correction.arguments[target], target: correction.arguments[source]}


def _is_named(name: str, correction: Correction, blank: Blank) -> bool:
    """By its name or by its old value: "200, not 300"."""
    said = (spaced(name), correction.arguments.get(name))
    return any(each and appears_in(each, correction.text, blank.evidence.today) for each in said)


def _named_value(parameter: Parameter, text: str, blank: Blank) -> Json:
    """From "the amount should be 200", "set city to Rome" or "city: Rome"."""
    name = "[_ ]?".join(map(re.escape, spaced(parameter.name).split()))
    link = r"(?: (?:should|must|has to|needs to) be| is(?! (?:wrong|not|too)\b)| to| ?[:=])"
    stated = re.search(rf"(?i)\b{name}{link} ?(?:[\"“']([^\"”]*)[\"”']|(.+?){_END})", text)
    if not stated:
        return None
    words = stated[1] or stated[2] or ""
    if values := offered(parameter, words, blank.evidence.today):
        return values[0] if parameter.shape.get("type") != "array" else values
    literal = stated[1] or (parameter.kind == "text" and not re.match(r"(?i)(?:the|an?|more|less) ", words))
    return words if literal and not blank.problems({parameter.name: words}) else None

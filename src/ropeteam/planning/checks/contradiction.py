"""A number, date, name or address that contradicts the request.

A value is suspect when people never gave it. It is a contradiction only when they gave another in its place.
"""

import difflib
import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import topic_of
from ropeteam.planning.checks.arguments import contradicting_arguments
from ropeteam.planning.checks.facts import Fact
from ropeteam.planning.checks.fixes import change
from ropeteam.planning.checks.lists import UNNAMED_ITEM
from ropeteam.planning.checks.rivals import is_told, is_worked_out, near_miss, rivals_of, unused
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.base import Json
from ropeteam.values.finding import Finding
from ropeteam.values.matching import same_value
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Detail, Step
from ropeteam.values.references import REFERENCE, as_text

_SAME_SORT_OF_NAME = 0.4
_NAME_LABEL = re.compile(r"(?i)(?:name|city|location|destination|departure|from|to|payee|recipient|brand): $")
_SHIFT = re.compile(r"(?i)\b(?:minute|hour|day|night|week)s?\b(?<!every day)")


def contradictions(survey: Survey) -> Iterator[Finding]:
    for step in survey.open:
        if step.kind != "call":
            continue
        fixed = list(contradicting_arguments(step, survey))
        worded = list(_in_words(step, survey))
        if fixed:
            message = fixed[0].message
        elif worded:
            said, given = (survey.quote(fact.text) for fact in worded[0])
            message = f"The step says {said} where the request says {given}."
        else:
            continue
        swaps = {wrong.text: right.text for wrong, right in worded}
        # Words and fixed values change together, or the step would say one thing and do another.
        for wrong in fixed:
            old = step.arguments[wrong.name]
            if old != "" and not isinstance(old, list) and not survey.holds(step.words, wrong.told):
                swaps.setdefault(as_text(old), wrong.told)
        arguments = dict(step.arguments)
        origins = {**step.origins, **{wrong.name: _origin(wrong.told, survey) for wrong in fixed}}
        for name in step.arguments:
            for stated, right in worded:
                if (mended := _replaced(arguments[name], stated, right, survey)) != arguments[name]:
                    arguments[name] = mended
                    origins.setdefault(name, _origin(right.text, survey))
        fix = change(
            "Use the request's value",
            step,
            text=_swapped(step.text, swaps),
            details=tuple(_swapped_detail(detail, swaps) for detail in step.details),
            arguments={**arguments, **{wrong.name: wrong.right for wrong in fixed}},
            origins=origins,
        )
        yield Finding(kind="contradiction", step=step.id, message=message, fix=fix)


def _origin(spelling: str, survey: Survey) -> Origin:
    return Origin(source="request" if spelling in survey.request else "person")


def _replaced(value: Json, wrong: Fact, right: Fact, survey: Survey) -> Json:
    if isinstance(value, list):
        return [_replaced(item, wrong, right, survey) for item in value]
    if isinstance(value, dict):
        return {key: _replaced(item, wrong, right, survey) for key, item in value.items()}
    if same_value(value, wrong.value, survey.today):
        return right.number if right.kind == "number" and not isinstance(value, str) else right.value
    if not isinstance(value, str) or REFERENCE.search(value):
        return value
    return _swapped(value, {wrong.text: right.text, wrong.value: right.value})


def _in_words(step: Step, survey: Survey) -> Iterator[tuple[Fact, Fact]]:
    for fact in survey.facts(step.words):
        if is_told(fact, survey):
            continue
        rivals = [rival for rival in rivals_of(fact, survey) if not survey.holds(step.words, rival.value)]
        scored = [(_likeness(fact, rival, step, survey), rival) for rival in rivals]
        score, rival = max(scored, key=lambda pair: pair[0], default=(0, fact))
        if score >= 2:
            yield fact, rival


def _likeness(fact: Fact, rival: Fact, step: Step, survey: Survey) -> float:
    """Signs that one stands in the other's place. It takes two, and the closer spelling breaks a tie."""
    same_cues = bool(fact.cues & rival.cues) or (fact.is_money and rival.is_money)
    same_lead = fact.word_before == rival.word_before != ""
    spare, near = unused(rival, survey), near_miss(fact.value, rival.value)
    signs: tuple[bool, ...]
    if fact.kind == "name":
        if topic_of(fact.text) <= topic_of(survey.told) | survey.parameter_words:
            return 0
        alike = survey.similarity.between(fact.text, rival.text) >= _SAME_SORT_OF_NAME
        labelled = bool(_NAME_LABEL.search(fact.before))
        ask = survey.own_ask(step)
        in_its_ask = rival.text in ask and not UNNAMED_ITEM.match(rival.after.lstrip(" $€£.0123456789"))
        alone = len({other.value for other in rivals_of(fact, survey)}) == 1
        signs = (
            spare or (in_its_ask and (labelled or same_lead)),
            same_lead or alike or labelled or near or (alone and fact.text in step.text),
        )
    elif fact.kind == "path":
        signs = (spare, same_lead or near)
    elif fact.kind in ("date", "time"):
        # "Today", or an hour before the meeting, is often worked out and not quoted.
        worked_out = bool(re.search(r"(?i)\b(?:today|before|after)\b", fact.text))
        worked_out = worked_out or (fact.text.endswith("day") and "week" in survey.told)
        signs = (
            () if worked_out else (spare or same_cues or same_lead, spare or not _SHIFT.search(survey.told))
        )
    elif fact.kind == "email":
        signs = (spare, spare, same_cues or same_lead, near)
    else:
        tool = survey.tool(step)
        is_sole = (
            len(rivals_of(fact, survey)) == 1 and fact.text in step.text and not is_worked_out(rival, survey)
        )
        signs = (spare, same_cues or same_lead, near, is_sole and bool(tool and survey.changes(tool)))
    return sum(signs) + difflib.SequenceMatcher(None, fact.value, rival.value).ratio() / 2


def _swapped(text: str, swaps: dict[str, str]) -> str:
    if not swaps:
        return text
    spellings = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    whole = rf"(?<![A-Za-z\d])(?<!\d[.,:-])(?:{spellings})(?!\d|(?<=\d)[.,:]\d|(?<=[A-Za-z])[A-Za-z])"
    return re.sub(whole, lambda found: swaps[found[0]], text)


def _swapped_detail(detail: str | Detail, swaps: dict[str, str]) -> str | Detail:
    if isinstance(detail, str):
        return _swapped(detail, swaps)
    return Detail(
        text=_swapped(detail.text, swaps), details=tuple(_swapped(line, swaps) for line in detail.details)
    )

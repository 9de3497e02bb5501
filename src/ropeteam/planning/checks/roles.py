"""Which of the values that people gave was meant for a parameter."""

import re
from typing import NamedTuple

from ropeteam.planning.checks.acts import act_of, topic_of
from ropeteam.planning.checks.facts import Fact
from ropeteam.planning.checks.parameters import need_of
from ropeteam.planning.checks.rivals import UNIT, near_miss, rivals_of, unused
from ropeteam.planning.checks.survey import Survey, fixed_values
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced

ENDS = {
    "from": r"\b(?:from|source|origin|departure)\b",
    "to": r"\b(?:to|target|destination|arrival|recipients?|payee)\b",
}
"""The names of the parameters that "from A" and "to B" fill."""

_LATER_BOUND = r"\b(?:end|out|until|return|max|before|due)\b"
ID_LABELS = ("card", "account", "invoice", "order", "bill", "flat", "room", "number")
_BOUNDS = ("below", "above", "under", "over", "than", "least", "most", "by")
_COUNTED = re.compile(r"(?i) (?!(?:to|for|from|and|of|on|in|as|degrees)\b)(?:[\w-]+ )?[a-z]+s\b")


class Signs(NamedTuple):
    cued: bool
    """The words around the value name the parameter."""
    near: bool
    """It is a slip of the hand away from the step's value."""
    own: bool
    """It stands in the step's words or in the part of the request that the step serves."""
    spare: bool
    """No other step has taken it."""


def meant_value(name: str, fact: Fact, step: Step, tool: ToolSpec, survey: Survey) -> Fact | None:
    """The value that people gave where the step fixes `fact`, which they didn't give."""
    fixed = fixed_values(step)
    twins = [other for other, its in survey.calls if its is tool and other is not step]
    in_twins = "\n".join(as_text(twin.arguments.get(name)) for twin in twins)
    ask = survey.own_ask(step)
    scored = []
    for rival in rivals_of(fact, survey):
        if survey.holds(fixed, rival.value):
            continue
        free = not survey.holds(in_twins, rival.value)
        signs = Signs(
            cued=_is_cued(rival, name, tool, f"{ask}\n{step.words}"),
            near=fact.kind != "date" and near_miss(fact.value, rival.value),
            own=rival.text in ask or rival.text in step.words or rival.text not in survey.request,
            spare=unused(rival, survey) or (free and rival.text in step.words),
        )
        enough = _is_enough(signs, rival, name, tool) or (
            signs.own and signs.spare and _is_left_for(name, rival, step, tool)
        )
        if free and enough and _is_same_end(name, rival):
            scored.append((sum(signs), rival))
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _is_cued(rival: Fact, name: str, tool: ToolSpec, orders: str) -> bool:
    if rival.kind == "number" and need_of(name, tool) == "amount":
        follows_verb = rival.word_before == act_of(orders).verb
        if rival.is_money or follows_verb or rival.text in orders.partition("\n")[2]:
            return rival.word_before not in ID_LABELS
    end = ENDS.get(rival.word_before)
    return bool(topic_of(name) & rival.cues or (end and re.search(end, spaced(name))))


def _is_same_end(name: str, rival: Fact) -> bool:
    """False where the request says "from X" and the parameter is `to`, or the other way round."""
    other = {"from": "to", "to": "from"}.get(rival.word_before)
    return not (
        other and re.search(ENDS[other], spaced(name)) and not re.search(ENDS[rival.word_before], name)
    )


def _is_enough(signs: Signs, rival: Fact, name: str, tool: ToolSpec) -> bool:
    """A request holds few dates and addresses but many numbers and names, so those need more signs."""
    need = need_of(name, tool)
    match rival.kind:
        case "date" | "time":
            # An end that follows from "for an hour", or a search around a day, contradicts nothing.
            worked_out = re.search(_LATER_BOUND, spaced(name)) and not signs.cued
            return not worked_out and (signs.spare or (signs.own and tool.effect != "read"))
        case "email":
            return signs.spare or signs.own
        case "currency":
            return (signs.spare or signs.own) and (signs.cued or name == "currency")
        case "name":
            takes_names = need in ("party", "place") or name in ("name", "query")
            return signs.spare and (signs.cued or signs.near or (signs.own and takes_names))
        case "path":
            return signs.spare and (signs.own or signs.near)
        case _:
            slip = signs.near and (rival.kind == "code" or need != "other")
            return signs.cued or (slip and not (rival.is_money and need == "id"))


def _is_left_for(name: str, rival: Fact, step: Step, tool: ToolSpec) -> bool:
    """Whether a number that no step took can only have been meant for this parameter."""
    if rival.kind != "number" or rival.word_before in _BOUNDS or UNIT.match(rival.after):
        return False
    need, counts = need_of(name, tool), bool(_COUNTED.match(rival.after))
    if need == "id":
        return not counts and bool(topic_of(rival.word_before) & topic_of(tool.bare_name))
    if (rival.word_before in ID_LABELS and not counts) or tool.effect == "read":
        return False
    if need == "amount":
        return not counts
    numeric = [key for key, value in step.arguments.items() if type(value) in (int, float)]
    is_count = bool(re.search(r"quantity|qty|count", name))
    return need == "other" and numeric == [name] and counts == is_count and not rival.is_money

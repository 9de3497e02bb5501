"""A number that people gave, but for something else."""

import re
from decimal import Decimal

from ropeteam.planning.checks.acts import act_of
from ropeteam.planning.checks.facts import Fact
from ropeteam.planning.checks.lists import lists_in
from ropeteam.planning.checks.parameters import need_of
from ropeteam.planning.checks.rivals import WORKED_OUT, unused
from ropeteam.planning.checks.roles import ID_LABELS, meant_value
from ropeteam.planning.checks.survey import Survey, fixed_values
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text
from ropeteam.values.tool import ToolSpec


def in_its_place(name: str, value: float, step: Step, tool: ToolSpec, survey: Survey) -> Fact | None:
    """The number that was meant for a parameter which holds another of the request's."""
    if not survey.asks:
        return None
    if theirs := _number_of_its_name(value, step, survey):
        return theirs
    if WORKED_OUT.search(survey.told) or not _is_spoken_for(name, value, step, tool, survey):
        return None
    meant = meant_value(name, Fact("number", as_text(value), as_text(value), 0, "", ""), step, tool, survey)
    return meant if meant and unused(meant, survey) else None


def _number_of_its_name(value: float, step: Step, survey: Survey) -> Fact | None:
    """Of "pay Ana 70 and Bo 50", the 70 for a step that pays Ana 50."""
    if any(survey.holds(said, value) for said in survey.said):
        return None
    verb = act_of(survey.own_ask(step)).verb
    orders = [order for ask in survey.asks if act_of(ask).verb == verb for order in _orders(ask, survey)]
    fixed = fixed_values(step)
    names = {order: [f for f in survey.facts(order) if f.kind in ("name", "email")] for order in orders}
    own = [order for order in orders if any(survey.holds(fixed, f.value) for f in names[order])]
    is_anothers = any(names[order] and survey.holds(order, value) for order in orders)
    if len(own) != 1 or survey.holds(own[0], value) or not is_anothers:
        return None
    numbers = [f for f in survey.facts(own[0]) if f.kind == "number" and not survey.holds(fixed, f.value)]
    return numbers[0] if len(numbers) == 1 and numbers[0].word_before not in ID_LABELS else None


def _orders(ask: str, survey: Survey) -> list[str]:
    lists = lists_in(ask, survey.facts(ask))
    return [item.order for item in lists[0]] if lists else [ask]


def _is_spoken_for(name: str, value: float, step: Step, tool: ToolSpec, survey: Survey) -> bool:
    """Whether each mention of the number is a time, an id, the old setting, or another step's."""
    need, ask = need_of(name, tool), survey.own_ask(step)
    mentions = [
        f for f in survey.facts(survey.told) if f.kind == "number" and Decimal(f.value) == Decimal(str(value))
    ]
    if not mentions:
        return need in ("amount", "other") and not re.search(r"(?i)hour|min|time|start|end", name)
    numeric = [key for key, schema in tool.properties.items() if schema.get("type") in ("number", "integer")]
    is_setting = need == "other" and numeric == [name] and survey.changes(tool)
    is_anothers = not survey.holds(ask, value) and any(
        its is not tool and value in other.arguments.values() for other, its in survey.calls
    )
    return all(
        (need == "amount" and fact.word_before in ID_LABELS and not fact.is_money)
        or (is_setting and fact.word_before == "from" and re.match(r"(?: \w+)? to \d", fact.after))
        or (is_anothers and any(survey.holds(other, value) for other in survey.asks))
        for fact in mentions
    )

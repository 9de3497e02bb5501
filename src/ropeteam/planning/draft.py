"""A plan drafted from the request's own clauses, for a model that is too small to write one."""

import re
from dataclasses import replace

from ropeteam.planning.asks import Ask, values_in
from ropeteam.planning.groundwork import numbers_of
from ropeteam.planning.repeats import as_replacement, one_each, riders
from ropeteam.planning.sketch import Sketch
from ropeteam.planning.suiting import Match, Suitor
from ropeteam.values.comparisons import comparison_in
from ropeteam.values.offers import offered
from ropeteam.values.parameters import parameters_of
from ropeteam.values.shapes import field_names
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import stems

_ASK_ME = re.compile(r"(?i)(?:ask|check with|confirm with) (?:me|us)\b(?: (?:first|for|about|to))*\s*(.*)")
_IN_WORDS = re.compile(
    r"(?i)(?:tell|give|show|let) (?:me|us)\b|summari[sz]e|explain|describe|compare|translate"
)
_FOR_ME = re.compile(r"(?i)(?:get|give|put|sign) (?:me|us)\b")
_SAYS_HOW = re.compile(r"(?i)(?:take|use|using|charge|make (?:it|sure)|pay (?:for it )?(?:with|in|from))\b")


async def draft(asks: list[Ask], sketch: Sketch, suitor: Suitor) -> None:
    """Add to the sketch the steps that the asks call for."""
    tests: dict[str, tuple[str, str]] = {}
    matched = await _matched(asks, sketch, suitor)
    asked = [kind.tool for _, kind in matched if isinstance(kind, Match)]
    for ask, kind in matched:
        if ask.condition and isinstance(kind, Match) and kind.tool.effect == "read" and not sketch.calls:
            # "If a side is 5, what is the area?" states a premise, and looking does no harm.
            ask = replace(ask, condition="", after=(ask.condition, *ask.after))
        if ask.condition and ask.condition not in tests:
            tests[ask.condition] = await _test(ask, sketch, suitor)
        when = tests[ask.condition][ask.negated] if ask.condition else None
        if kind == "question":
            sketch.add_words("question", _question(ask), when)
        elif not isinstance(kind, Match):
            sketch.add_words("answer", ask.text, when)
        else:
            calls = as_replacement(ask, kind.tool, sketch.tools, asked) or [
                (part, kind.tool) for part in one_each(ask, kind.tool, sketch.tools, sketch.today)
            ]
            for part, tool in calls:
                sketch.add_call(part, tool, when)
            for rider, tool in riders(
                ask, kind.tool, [t for t in sketch.tools if t not in asked], sketch.today
            ):
                asked.append(tool)
                sketch.add_call(rider, tool, when)


async def _matched(asks: list[Ask], sketch: Sketch, suitor: Suitor) -> list[tuple[Ask, Match | str]]:
    """Each ask with its tool, or "question" or "answer". One that asks nothing new joins its neighbour."""
    matched: list[tuple[Ask, Match | str]] = []
    waiting: tuple[str, ...] = ()
    for place, ask in enumerate(asks):
        ask, waiting = replace(ask, before=(*ask.before, *waiting)), ()
        if _ASK_ME.match(ask.text):
            matched.append((ask, "question"))
            continue
        calls = [(at, old, match) for at, (old, match) in enumerate(matched) if isinstance(match, Match)]
        earlier = [tool for _, tool in sketch.calls] + [match.tool for _, _, match in calls]
        match = await suitor.match(ask, earlier, sketch.today)
        if earlier and _wants_words(ask, match, earlier, sketch):
            matched.append((ask, "answer"))
        elif _has_no_tool(ask, match) and (matched or place + 1 < len(asks)):
            continue  # Left out, so that the plan's checks report it.
        elif calls and (_is_weak(ask, match, sketch) or _adds_nothing(ask, match, *calls[-1][1:], sketch)):
            at, old, old_match = calls[-1]
            matched[at] = replace(old, after=(*old.after, ask.text, *ask.details)), old_match
        elif not calls and place + 1 < len(asks) and _is_weak(ask, match, sketch):
            waiting = (ask.text, *ask.before)
        else:
            matched.append((ask, match))
    return matched


def _wants_words(ask: Ask, match: Match, earlier: list[ToolSpec], sketch: Sketch) -> bool:
    """Whether it asks to be told something that no further call would find."""
    if not _IN_WORDS.match(ask.text) or not ask.only_looks:
        return False
    if match.tool in earlier:
        return not values_in(ask.text, sketch.today)
    known = {
        word
        for tool in earlier
        for name in field_names(tool.returns, tool.returns or {})
        for word in stems(name)
    }
    if set(stems(ask.text)[1:]) <= known:
        return True
    thinks = ask.family == "think" and stems(ask.text)[0] not in stems(
        f"{match.tool.name} {match.tool.description}"
    )
    return thinks or not match.agrees or match.similarity < 0.3


def _has_no_tool(ask: Ask, match: Match) -> bool:
    """Whether it is a plain order that is far from every tool."""
    plain = ask.family and not (ask.only_looks or ask.refers_back or _SAYS_HOW.match(ask.text))
    return bool(plain) and match.similarity < (0.2 if match.agrees else 0.25)


def _is_weak(ask: Ask, match: Match, sketch: Sketch) -> bool:
    """Whether it is more likely a remark about another ask than a call of its own."""
    if ask.condition:
        return False
    if _SAYS_HOW.match(ask.text) and stems(ask.text)[0] not in stems(match.tool.bare_name):
        return match.odds < 0.8 or match.similarity < 0.4
    if ask.only_looks and match.agrees and match.odds > 0.4 and _has_values(ask, match.tool, sketch):
        return False
    if _FOR_ME.match(ask.text) and match.tool.effect != "read" and _has_values(ask, match.tool, sketch):
        return False
    if match.agrees:
        return match.similarity < 0.36 and not ask.refers_back and not _has_values(ask, match.tool, sketch)
    needed = [parameter for parameter in parameters_of(match.tool) if parameter.required]
    if match.tool.effect != "read" and needed and all(offered(p, ask.text, sketch.today) for p in needed):
        return False
    return match.odds < 0.5 or (match.similarity < 0.25 and match.odds < 0.7)


def _has_values(ask: Ask, tool: ToolSpec, sketch: Sketch) -> bool:
    named = {value for value in values_in(ask.text, sketch.today) if isinstance(value, str)}
    spelt = any(offered(p, ask.text, sketch.today) for p in parameters_of(tool) if p.kind != "number")
    return bool(named or spelt or re.search(r"\d", ask.text))


def _adds_nothing(ask: Ask, match: Match, old: Ask, old_match: Match, sketch: Sketch) -> bool:
    """The same tool twice is two calls only where each ask has its own value for the same thing."""
    if match.tool != old_match.tool or (ask.condition, ask.negated) != (old.condition, old.negated):
        return False
    if any(
        offered(p, ask.text, sketch.today) and offered(p, old.text, sketch.today)
        for p in parameters_of(match.tool)
    ):
        return not _has_values(old, match.tool, sketch)
    if not any(values_in(each.text, sketch.today) for each in (ask, old)):
        # With plain words for values, only the repeated verb shows that there are two things.
        return not (match.agrees and old_match.agrees and match.tool.effect != "read" and not ask.refers_back)
    kinds = ({type(value) for value in values_in(each.text, sketch.today)} for each in (ask, old))
    return not set.intersection(*kinds)


async def _test(ask: Ask, sketch: Sketch, suitor: Suitor) -> tuple[str, str]:
    """Add the look-up that the condition needs. The answer is the condition and its opposite."""
    check = Ask(f"Check whether {ask.condition}", before=ask.before)
    in_words = ask.condition, f"it is not so that {ask.condition}"
    match = await suitor.match(check, [tool for _, tool in sketch.calls], sketch.today)
    tool = match.tool
    step = next((step for step, planned in reversed(sketch.calls) if planned == tool), None)
    if sketch.calls and not step and (check.refers_back or match.odds < 0.5):
        step, tool = sketch.calls[-1]
    if step is None:
        if tool.effect != "read":
            return in_words
        step = sketch.add_call(check, tool)
    numeric = numbers_of(tool)
    numeric = [name for name in numeric if set(stems(name)) & set(stems(ask.condition))] or numeric
    if len(numeric) == 1 and (test := comparison_in(ask.condition, sketch.today)):
        path = f"{step.id}.{numeric[0]}"
        return f"{path} {test.sign} {test.limit}", f"{path} {test.opposite} {test.limit}"
    return in_words


def _question(ask: Ask) -> str:
    about = _ASK_ME.sub(r"\1", ask.text).rstrip("?")
    return f"Please tell me {about}." if about else "Shall I go on?"

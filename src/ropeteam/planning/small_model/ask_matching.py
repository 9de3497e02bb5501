"""What each of a request's asks calls for: a tool, a question, an answer, or nothing of its own."""

import re
from collections.abc import Callable
from dataclasses import replace

from ropeteam.planning.small_model.asks import Ask, values_in
from ropeteam.planning.small_model.sketch import Sketch
from ropeteam.planning.small_model.tool_matching import Match, ToolMatcher
from ropeteam.values.offers import offered
from ropeteam.values.parameters import parameters_of
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import stems

Matched = list[tuple[Ask, Match | str]]
"""Each ask with its tool, or with "question" or "answer"."""

ASK_ME = re.compile(r"(?i)(?:ask|check with|confirm with) (?:me|us)\b(?: (?:first|for|about|to))*\s*(.*)")
_IN_WORDS = re.compile(
    r"(?i)(?:tell|give|show|let) (?:me|us)\b|summari[sz]e|explain|describe|compare|translate"
)
_FOR_ME = re.compile(r"(?i)(?:get|give|put|sign) (?:me|us)\b")
_SAYS_HOW = re.compile(r"(?i)(?:take|use|using|charge|make (?:it|sure)|pay (?:for it )?(?:with|in|from))\b")


async def match_asks(
    asks: list[Ask], sketch: Sketch, matcher: ToolMatcher, on_progress: Callable[[Matched], None]
) -> Matched:
    """One that asks nothing new joins its neighbour. `on_progress` is told before each wait for a match."""
    matched: Matched = []
    waiting: tuple[str, ...] = ()
    for place, ask in enumerate(asks):
        ask, waiting = replace(ask, before=(*ask.before, *waiting)), ()
        if ASK_ME.match(ask.text):
            matched.append((ask, "question"))
            continue
        calls = [(at, old, match) for at, (old, match) in enumerate(matched) if isinstance(match, Match)]
        earlier = [tool for _, tool in sketch.calls] + [match.tool for _, _, match in calls]
        on_progress(matched)
        match = await matcher.match(ask, earlier, sketch.today)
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
    known = {word for tool in earlier for name in tool.result_fields for word in stems(name)}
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

"""A plan drafted from the request's own clauses, for a model that is too small to write one."""

from dataclasses import replace
from typing import NamedTuple

from ropeteam.planning.small_model.ask_matching import ASK_ME, Matched, match_asks
from ropeteam.planning.small_model.asks import Ask
from ropeteam.planning.small_model.groundwork import numbers_of
from ropeteam.planning.small_model.repeats import as_replacement, one_each, riders
from ropeteam.planning.small_model.sketch import Sketch
from ropeteam.planning.small_model.tool_matching import Match, ToolMatcher
from ropeteam.planning.streaming import OnSteps
from ropeteam.values.comparisons import comparison_in
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import stems


async def draft(asks: list[Ask], sketch: Sketch, matcher: ToolMatcher, on_steps: OnSteps = None) -> None:
    """Add to the sketch the steps that the asks call for."""
    conditions: dict[str, _Condition] = {}
    preview = _Preview(sketch, on_steps)
    matched = await match_asks(asks, sketch, matcher, preview.extend)
    preview.extend(matched)
    asked = _tools_of(matched)
    for ask, kind in matched:
        if ask.condition and isinstance(kind, Match) and kind.tool.effect == "read" and not sketch.calls:
            # "If a side is 5, what is the area?" states a premise, and looking does no harm.
            ask = replace(ask, condition="", after=(ask.condition, *ask.after))
        when = None
        if ask.condition:
            if ask.condition not in conditions:
                conditions[ask.condition] = await _condition_for(ask, sketch, matcher)
            condition = conditions[ask.condition]
            when = condition.fails if ask.negated else condition.holds
        _add(ask, kind, when, sketch, asked)
        preview.show(sketch)


class _Condition(NamedTuple):
    """A step's `when`, for each outcome."""

    holds: str
    fails: str


class _Preview:
    """Steps for the asks matched so far. A later ask can change them, so they have a sketch of their own."""

    def __init__(self, sketch: Sketch, on_steps: OnSteps) -> None:
        self._sketch = Sketch(sketch.request, sketch.tools, sketch.today, sketch.steps)
        self._on_steps = on_steps
        self._asks_added = 0
        self._shown: list[str] = []

    def extend(self, matched: Matched) -> None:
        if not self._on_steps:
            return
        for ask, kind in matched[self._asks_added :]:
            if ask.condition:
                break  # Its look-up comes first, and is not yet chosen.
            _add(ask, kind, None, self._sketch, _tools_of(matched))
            self._asks_added += 1
        self.show(self._sketch)

    def show(self, sketch: Sketch) -> None:
        texts = [step.text for step in sketch.steps]
        if self._on_steps and texts != self._shown[: len(texts)]:
            self._shown = texts
            self._on_steps(texts)


def _tools_of(matched: Matched) -> list[ToolSpec]:
    return [kind.tool for _, kind in matched if isinstance(kind, Match)]


def _add(ask: Ask, kind: Match | str, when: str | None, sketch: Sketch, asked: list[ToolSpec]) -> None:
    """Add one ask's steps. The tools that ride along with it join `asked`."""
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
        for rider, tool in riders(ask, kind.tool, [t for t in sketch.tools if t not in asked], sketch.today):
            asked.append(tool)
            sketch.add_call(rider, tool, when)


async def _condition_for(ask: Ask, sketch: Sketch, matcher: ToolMatcher) -> _Condition:
    """It also adds the look-up that the condition needs."""
    check = Ask(f"Check whether {ask.condition}", before=ask.before)
    in_words = _Condition(ask.condition, f"it is not so that {ask.condition}")
    match = await matcher.match(check, [tool for _, tool in sketch.calls], sketch.today)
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
        return _Condition(f"{path} {test.sign} {test.limit}", f"{path} {test.opposite} {test.limit}")
    return in_words


def _question(ask: Ask) -> str:
    about = ASK_ME.sub(r"\1", ask.text).rstrip("?")
    return f"Please tell me {about}." if about else "Shall I go on?"

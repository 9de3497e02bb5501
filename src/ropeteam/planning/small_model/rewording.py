"""Revising a plan without having a small model rewrite it: each clause of the change is one edit."""

import asyncio
import re
from collections.abc import Collection, Sequence
from datetime import date

from ropeteam.planning.small_model.asks import Ask, asks_of
from ropeteam.planning.small_model.draft import draft
from ropeteam.planning.small_model.relevance import is_served
from ropeteam.planning.small_model.sketch import Sketch
from ropeteam.planning.small_model.tool_matching import ToolMatcher
from ropeteam.values.dates import find_dates
from ropeteam.values.matching import appears_in
from ropeteam.values.model import Embedder, Model
from ropeteam.values.numbers import ORDINALS, find_numbers
from ropeteam.values.offers import offered, quantities_in
from ropeteam.values.parameters import parameters_of
from ropeteam.values.plan import Plan, Step
from ropeteam.values.references import steps_used_by
from ropeteam.values.times import find_times
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import capital, spaced, stems

_ORDINALS = ORDINALS[:10]
_PLACE = re.compile(rf"(?i)\bstep #?(\d+)\b|\b({'|'.join(_ORDINALS)}|last|final) (?:step|one)\b")
_CLAUSES = re.compile(
    r"(?<=[a-z\d]{2}[.!])\s+(?=[A-Z])|;\s*|,? and (?=also|then|drop|skip|remove|don|make|change)"
)
_DROP = re.compile(
    r"(?i)(?:drop|skip|omit|forget(?: about)?|leave out|no need (?:to|for)|do not|don['’]t(?: need(?: to)?)?|"
    r"(?:remove|delete)(?=.*\bstep\b)|without|no(?= [a-z]+ ?\w*$)) (.+)"
)
_MOVE = re.compile(
    r"(?i)(?:move|put|do) (.*\bstep\b.*?) (?:(before|after) (.+)|(?:to the )?(first|start|top|last|end))$"
)
_ADD = re.compile(r"(?i)^(?:and|then|first|afterwards?|finally|add a step)\b|\b(?:also|too|as well)\b")
_ALTER = re.compile(r"(?i)^(?:make (?:it|that)|change|use|only|rather)\b|\binstead\b|\bnot\b|\bshould be\b")
_FILLER = re.compile(r"(?i)^(?:(?:no|actually|please|oh|wait|sorry|and)[,!]+ |actually |please |and )+")
_ABOUT_THE_SAME = 0.3


async def reworded(
    plan: Plan,
    change: str,
    tools: Sequence[ToolSpec],
    model: Model,
    embedder: Embedder,
    today: date,
    finished: Collection[str],
) -> list[Step]:
    sketch = Sketch(f"{plan.request}\n{change}", tools, today, plan.steps)

    async def meant(words: str) -> Step | None:
        step = await asyncio.to_thread(_step_meant, words, sketch.steps, embedder)
        return step if step and step.id not in finished else None

    for clause in filter(None, (_FILLER.sub("", part.strip(" .!")) for part in _CLAUSES.split(change))):
        if dropped := _DROP.match(clause):
            if step := await meant(dropped[1]):
                _drop(step, sketch.steps, finished)
        elif moved := _MOVE.match(clause):
            step, anchor = await meant(moved[1]), await meant(moved[3]) if moved[3] else None
            if step and step != anchor and (anchor or moved[4]):
                _move(step, (moved[2] or moved[4]).lower(), anchor, sketch.steps, finished)
        elif not await _added(clause, sketch, model, embedder, finished):
            _alter(clause, await meant(clause), sketch, finished)
    return sketch.steps


def mended(plan: Plan, failed: str, error: str, tools: Sequence[ToolSpec], today: date) -> list[Step]:
    """The look-up that an error names is put before the failed step. An error can add no effect."""
    step = plan.step(failed)
    if step is None:
        return list(plan.steps)
    place = plan.steps.index(step)
    sketch = Sketch(plan.request, tools, today, plan.steps[:place])
    planned = [tool for _, tool in sketch.calls]
    for tool in tools:
        is_named = re.search(rf"\b{re.escape(tool.bare_name)}\b", error)
        is_own = step.tool in (tool.name, tool.bare_name)
        if is_named and not is_own and tool.effect == "read" and tool not in planned:
            lines = step.words.splitlines() or [step.id]
            sketch.add_call(Ask(lines[0], after=tuple(lines[1:])), tool, depth=1)
            break
    added = sketch.calls[len(planned) :]
    if any(tool.effect != "read" or plan.step(new.id) for new, tool in added):
        return list(plan.steps)
    return [*sketch.steps, *plan.steps[place:]]


def _step_meant(words: str, steps: Sequence[Step], embedder: Embedder) -> Step | None:
    if place := _PLACE.search(words):
        word = (place[2] or "").lower()
        number = int(place[1]) if place[1] else _ORDINALS.index(word) + 1 if word in _ORDINALS else len(steps)
        return steps[number - 1] if 0 < number <= len(steps) else None
    if not steps:
        return None
    texts = [f"{spaced(step.tool or '')}: {step.text}" for step in steps]
    vectors, said = embedder.embed([words, *texts]), set(stems(words))
    scores = [
        float(vector @ vectors[0]) + 0.3 * len(said & set(stems(text))) / max(len(said), 1)
        for vector, text in zip(vectors[1:], texts, strict=True)
    ]
    return steps[scores.index(max(scores))] if max(scores) > _ABOUT_THE_SAME else None


def _first_open(steps: Sequence[Step], finished: Collection[str]) -> int:
    return max((place + 1 for place, step in enumerate(steps) if step.id in finished), default=0)


def _move(step: Step, where: str, anchor: Step | None, steps: list[Step], finished: Collection[str]) -> None:
    """`where` is "before" or "after" with an anchor, and else a word for one end of the plan."""
    steps.remove(step)
    if anchor:
        place = steps.index(anchor) + (where == "after")
    else:
        place = _first_open(steps, finished) if where in ("first", "start", "top") else len(steps)
    steps.insert(place, step)


def _drop(step: Step, steps: list[Step], finished: Collection[str]) -> None:
    """A step that names the dropped one's result can't run without it, so it goes too."""
    steps.remove(step)
    for other in list(steps):
        if other in steps and other.id not in finished and steps_used_by(other, [step.id]):
            _drop(other, steps, finished)


async def _added(
    clause: str, sketch: Sketch, model: Model, embedder: Embedder, finished: Collection[str]
) -> bool:
    """Add the steps that the clause asks for, if it asks for something new."""
    order = re.sub(r"(?i)^add a step (?:to|that|for) |,? (?:too|as well)$|\balso ", "", clause)
    asks = asks_of(order)
    if not asks or not (_ADD.search(clause) or (asks[0].family and not _ALTER.search(clause))):
        return False
    if not await asyncio.to_thread(is_served, order, asks, sketch.tools, embedder, sketch.today):
        return True
    old = list(sketch.steps)
    await draft(asks, sketch, ToolMatcher(order, asks, sketch.tools, model, embedder))
    new = sketch.steps[len(old) :]
    repeats = (
        new and any(s.tool == new[-1].tool and s.id not in finished for s in old) and not _ADD.search(clause)
    )
    closing = bool(old) and old[-1].kind == "answer" and old[-1].id not in finished
    place = _first_open(old, finished) if re.search(r"(?i)^first\b|\bfirst$", clause) else len(old) - closing
    sketch.steps[:] = old if repeats else [*old[:place], *new, *old[place:]]
    return not repeats


def _alter(clause: str, likeliest: Step | None, sketch: Sketch, finished: Collection[str]) -> None:
    """Put the new value in the steps that take one of its kind, or else the words in the likeliest step."""
    calls = [(step, tool) for step, tool in sketch.calls if step.id not in finished and tool.properties]
    wanted = re.sub(r"(?i),? (?:not|instead of|rather than) .*| from \S+(?= to )", "", _PLACE.sub("", clause))
    taking = {step.id: _parameters_taking(wanted, tool, sketch.today) for step, tool in calls}
    fitting = [step for step, _ in calls if taking[step.id]] or [step for step, _ in calls]
    if not fitting:
        return
    target = next((step for step in fitting if step == likeliest), fitting[-1])
    for step in fitting:
        # A look-up that was made for the same words must follow them.
        follows = taking[step.id] and set(step.details) & {*target.details, _lowered(target.text)}
        if step == target or follows:
            new = _altered(step, clause, wanted, taking[step.id], sketch.today)
            sketch.steps[sketch.steps.index(step)] = new


def _parameters_taking(words: str, tool: ToolSpec, today: date) -> list[str]:
    return [p.name for p in parameters_of(tool) if p.kind != "identifier" and offered(p, words, today)]


def _altered(step: Step, clause: str, wanted: str, replaced: Collection[str], today: date) -> Step:
    """The step in new words, without the fixed values that the clause replaces or speaks of."""
    text = _swapped(step.text, wanted, today)
    stale = {
        name
        for name, value in step.arguments.items()
        if name in replaced or appears_in(name, clause, today) or appears_in(value, clause, today)
    }
    changes = {
        "text": text if text != step.text else capital(clause),
        "details": step.details if text != step.text else (step.text, *step.details),
        "arguments": {name: value for name, value in step.arguments.items() if name not in stale},
        "origins": {name: origin for name, origin in step.origins.items() if name not in stale},
        "author": "teammate",
    }
    return step.model_copy(update=changes)


def _lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def _swapped(text: str, change: str, today: date) -> str:
    """The text with its one date, time or quantity replaced by the change's."""

    def spans(words: str) -> list[list[tuple[int, int]]]:
        counts = quantities_in(words, today)
        numbers = [number for number in find_numbers(words) if float(number.value) in counts]
        return [
            [(each.start, each.end) for each in kind]
            for kind in (find_dates(words, today), find_times(words), numbers)
        ]

    for kind, new in enumerate(spans(change)):
        if len(new) == 1 and len(old := spans(text)[kind]) == 1:
            text = text[: old[0][0]] + change[slice(*new[0])] + text[old[0][1] :]
    return text

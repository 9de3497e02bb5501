"""Steps under construction: each call that is added brings the steps that it needs before it."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal

from ropeteam.planning.small_model.asks import Ask, values_in
from ropeteam.planning.small_model.groundwork import (
    family_of,
    is_given,
    list_in,
    prerequisites,
    provides,
    sources_for,
)
from ropeteam.values.comparisons import comparison_in
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter, parameters_of
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import capital, first_sentence, spaced

_EVERY_ONE = re.compile(
    r"(?i)\b(?:each|every (?!day|week|morning|night)|all (?!off\b|of it\b)|both|them all)"
)
_LEAVES_SOME_OUT = re.compile(
    r"(?i)\b(?:except|excluding|but not|but the|other than|apart from|besides|unless)\b"
)
_KIND_OF_FILE = re.compile(r"(?:^|[\s*])\.\w{1,5}\b")
_DEEPEST = 3


class Sketch:
    def __init__(
        self, request: str, tools: Sequence[ToolSpec], today: date, steps: Sequence[Step] = ()
    ) -> None:
        self.request, self.tools, self.today = request, tools, today
        self.steps = list(steps)

    @property
    def calls(self) -> list[tuple[Step, ToolSpec]]:
        named = {tool.bare_name: tool for tool in self.tools} | {tool.name: tool for tool in self.tools}
        return [(step, named[step.tool]) for step in self.steps if step.tool in named]

    def overreach(self) -> Step | None:
        """An effect that is meant for some items only. A draft's loop would have it hit the others too."""
        for step, tool in self.calls:
            is_narrowed = step.for_each and comparison_in(step.text, self.today)
            has_limit = is_narrowed or _LEAVES_SOME_OUT.search(step.words) or _KIND_OF_FILE.search(step.text)
            if tool.effect != "read" and _EVERY_ONE.search(step.text) and has_limit:
                return step
        return None

    def add_words(self, kind: Literal["question", "answer"], text: str, when: str | None = None) -> None:
        self.steps.append(
            Step(id=self._id(kind), text=capital(text), kind=kind, when=when, author="teammate")
        )

    def add_call(self, ask: Ask, tool: ToolSpec, when: str | None = None, depth: int = 0) -> Step:
        """Above depth 0 it is groundwork for the ask, so its text is the tool's own."""
        sources = self.prepare(ask, tool, when, depth)
        text = (first_sentence(tool.description).rstrip(".") or spaced(tool.bare_name)) if depth else ask.text
        details = (ask.text, *ask.details) if depth else ask.details
        step = Step(
            id=self._id(tool.bare_name),
            text=capital(text),
            tool=tool.name,
            details=details if tool.properties and not (depth and family_of(tool) == "login") else (),
            for_each=None if depth else self._loop(ask, tool, sources),
            when=when if not depth or (tool.effect != "read" and family_of(tool) != "login") else None,
            author="teammate",
        )
        self.steps.append(step)
        return step

    def prepare(self, ask: Ask, tool: ToolSpec, when: str | None, depth: int) -> list[tuple[Step, ToolSpec]]:
        """Add what the call needs first. The answer is the steps that it takes values from."""
        if depth >= _DEEPEST:
            return []
        for first in prerequisites(tool, self.tools, self.request):
            if all(first != planned for _, planned in self.calls):
                self.add_call(ask, first, when, depth + 1)
        sources: list[tuple[Step, ToolSpec]] = []
        for parameter in parameters_of(tool):
            if not parameter.required or is_given(parameter, ask.words, self.today):
                continue
            if any(provides(source, parameter) for _, source in sources):
                continue
            if earlier := self._earlier_source(parameter, tool, ask):
                sources.append(earlier)
            elif found := sources_for(parameter, tool, ask, self.request, self.tools, self.today):
                sources.append((self.add_call(ask, found[0], when, depth + 1), found[0]))
        return sources

    def _earlier_source(self, parameter: Parameter, tool: ToolSpec, ask: Ask) -> tuple[Step, ToolSpec] | None:
        for step, source in reversed(self.calls):
            if source.effect == "read" and provides(source, parameter):
                the_same = parameter.kind == "number" and re.search(r"\b(?:it|them)\b", ask.text)
                if the_same or not self._is_about_another(ask, step, source):
                    return step, source
            elif family_of(source) == "remove" or source == tool:
                continue
            elif provides(source, parameter) and parameter.kind == "identifier":
                # Nobody books a thing in order to cancel it, unless they say so.
                if family_of(tool) != "remove" or ask.refers_back:
                    return step, source
            elif parameter.name in source.required and parameter.kind == "identifier" and ask.refers_back:
                same_thing = not values_in(ask.text, self.today)
                if same_thing and is_given(parameter, step.words, self.today):
                    return step, source
        return None

    def _is_about_another(self, ask: Ask, step: Step, source: ToolSpec) -> bool:
        """Whether the ask gives the source other values than its earlier step had."""
        for parameter in parameters_of(source):
            if parameter.kind == "text":
                names = {value for value in values_in(ask.text, self.today) if isinstance(value, str)}
                same_ask = ask.text in step.details
                if any(name not in step.words for name in names) or (
                    not same_ask and step.details[:1] and not ask.refers_back and self._is_used(step)
                ):
                    return True
            elif parameter.kind != "number":
                old = [offered(parameter, line, self.today) for line in step.words.splitlines()]
                first = next((values for values in old if values), [])
                new = offered(parameter, ask.text, self.today)
                if is_given(parameter, ask.text, self.today) and any(value not in first for value in new):
                    return True
        return False

    def _is_used(self, step: Step) -> bool:
        later = self.calls[[each for each, _ in self.calls].index(step) + 1 :]
        return any(tool.effect != "read" for _, tool in later)

    def _loop(self, ask: Ask, tool: ToolSpec, sources: list[tuple[Step, ToolSpec]]) -> str | None:
        takes_many = any(p.required and p.is_list for p in parameters_of(tool))
        if not _EVERY_ONE.search(ask.text) or not tool.required or takes_many:
            return None
        for step, source in sources:
            # A list that can't be narrowed to what the ask names would have the call made for too much.
            takes = [p for p in parameters_of(source) if offered(p, ask.text, self.today) or p.kind == "text"]
            named = any(offered(p, ask.text, self.today) for p in parameters_of(tool) if provides(source, p))
            narrowed = takes or not (named or values_in(ask.text, self.today))
            if (place := list_in(source)) is not None and narrowed:
                return step.id + place
        if not sources and self.calls and re.search(r"\beach\b|\bevery one\b|\ball of them\b", ask.text):
            step, source = self.calls[-1]
            if source.effect == "read" and (source.returns is None or list_in(source) is not None):
                return step.id + (list_in(source) or "")
        return None

    def _id(self, wish: str) -> str:
        return fresh_id(wish, (step.id for step in self.steps))

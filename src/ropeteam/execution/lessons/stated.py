"""What people said outright about a call, which no lesson from another room may change."""

import re
from functools import cached_property

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.wishes import DURATION, is_named
from ropeteam.values.base import Arguments, Json
from ropeteam.values.lesson import Lesson
from ropeteam.values.matching import appears_in
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves
from ropeteam.values.times import times_in
from ropeteam.values.words import spaced, stems


class Stated:
    def __init__(self, blank: Blank) -> None:
        self._blank, self._today = blank, blank.evidence.today

    @cached_property
    def words(self) -> str:
        """People's own words in this room, without the lessons among them."""
        evidence, step = self._blank.evidence, self._blank.step
        feedback = (each.text for each in evidence.corrections if each.kind == "feedback")
        words = "\n".join([evidence.request, *evidence.said, *feedback])
        for lesson in evidence.lessons:
            words = words.replace(lesson.text, "")
        return f"{words}\n{step.words}" if step.author == "person" else words

    def yields_to(self, lesson: Lesson) -> bool:
        """A lesson that was just given as feedback on this step is newer than the request."""
        latest = [each.text for each in self._blank.corrections if each.kind == "feedback"][-1:]
        return any(" ".join(text.split()).endswith(lesson.text) for text in latest) or any(
            text.startswith(lesson.text) and not self._has_more(text, lesson) for text in latest
        )

    def gives(self, parameter: Parameter, arguments: Arguments) -> bool:
        """Whether people chose this argument's value, or that it should have none."""
        value = arguments.get(parameter.name)
        if parameter.name in self._blank.fixed or self._declines(parameter):
            return True
        if value is not None and self._blank.step.arguments.get(parameter.name) == value:
            return True
        match parameter.kind:
            case "choice":
                named = offered(parameter, self.words, self._today)
                return bool(named) and (value is None or value in named)
            case "flag":
                return is_named(parameter, self.words) or (
                    "public" in parameter.name and "private" in self.words.lower()
                )
            case "number" if spaced(parameter.name).endswith("hour"):
                return self._holds(value)
            case "number" if set(stems(parameter.name)) & DURATION:
                is_range = len(times_in(self.words)) > 1 and value is not None
                return is_range or bool(re.search(r"(?i)(?:\b|\d)(?:hour|hr|minute|min)s?\b", self.words))
            case "time" | "moment":
                # A worked-out time, such as an hour before the piano lesson, was asked for too.
                clocks = times_in(as_text(value))
                is_shifted = re.search(r"(?i)\b(?:hour|minute)s? (?:before|after|earlier|later)", self.words)
                return bool(clocks) and (bool(is_shifted) or clocks[0] in times_in(self.words))
            case "prose":
                return bool(re.search(rf"[\"“']{re.escape(as_text(value).rstrip('.'))}\.?[\"”']", self.words))
        return self._holds(value) and not self._is_borrowed(parameter, arguments)

    def names_row(self, row: Arguments, others: list[Arguments]) -> bool:
        """Whether they named it by something that not all rows have: its code, its name or its time."""
        own = (
            v for key, v in row.items() if isinstance(v, str) and any(each.get(key) != v for each in others)
        )
        return any(map(self._holds, own))

    def _has_more(self, text: str, lesson: Lesson) -> bool:
        rest = text.removeprefix(lesson.text)
        return any(offered(each, rest, self._today) for each in self._blank.parameters.values())

    def _holds(self, value: Json) -> bool:
        return value is not None and appears_in(value, self.words, self._today)

    def _declines(self, parameter: Parameter) -> bool:
        name = re.escape(spaced(parameter.name))
        return bool(re.search(rf"(?i)(?:\bno|\bnot|n['’]t|\bwithout) (?:\w+ ){{0,2}}{name}", self.words))

    def _is_borrowed(self, parameter: Parameter, arguments: Arguments) -> bool:
        """A small model fills a spare argument with words that were meant for another."""
        text = as_text(arguments[parameter.name]).lower()
        others = leaves({name: value for name, value in arguments.items() if name != parameter.name})
        is_in_name = text in spaced(self._blank.tool.name)
        is_shared = is_in_name or any(text in as_text(each).lower() for each in others)
        return parameter.kind == "text" and is_shared and not is_named(parameter, self.words)

"""A call whose arguments are still to be filled."""

import re
from dataclasses import dataclass
from functools import cached_property

from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence
from ropeteam.values.parameters import Kind, Parameter, parameters_of
from ropeteam.values.plan import Step
from ropeteam.values.schemas import argument_problems
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import first_sentence


@dataclass(frozen=True)
class Blank:
    step: Step
    tool: ToolSpec
    evidence: Evidence
    fixed: Arguments
    item: Json = None

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Required ones first."""
        return {parameter.name: parameter for parameter in parameters_of(self.tool)}

    @property
    def open(self) -> list[Parameter]:
        return [parameter for name, parameter in self.parameters.items() if name not in self.fixed]

    @property
    def corrections(self) -> list[Correction]:
        """Those of this step."""
        return [each for each in self.evidence.corrections if each.step == self.step.id]

    @cached_property
    def lines(self) -> list[str]:
        """The step's lines, but for one that only repeats the tool's description and so gives no value."""
        described = first_sentence(self.tool.description).rstrip(".").lower()
        return [line for line in self.step.words.splitlines() if line.lower() not in ("", described)]

    @cached_property
    def own_texts(self) -> list[str]:
        """The words that are about this step, the weightiest first."""
        words = [each.text for each in reversed(self.corrections) if each.kind != "error"]
        return [*words, *self.lines]

    @cached_property
    def other_texts(self) -> list[str]:
        """What people said later, then the sentences of the request, going back from the step's own."""
        request = self.evidence.request
        places = (request.lower().find(line.lower()) for line in self.lines)
        at = next((place for place in places if place >= 0), 0)
        before, after = (re.split(r"(?<=[.!?])\s+(?=[A-Z])", part) for part in (request[:at], request[at:]))
        return [*reversed(self.evidence.said), *([*reversed(before), *after] if at > 0 else [request])]

    @cached_property
    def persons_words(self) -> str:
        return "\n".join([self.evidence.request, *self.evidence.said, *reversed(self.own_texts)])

    def kind_of(self, name: str) -> Kind | None:
        return self.parameters[name].kind if name in self.parameters else None

    def problems(self, arguments: Arguments) -> list[str]:
        """What fails the schema. A required value that is absent is a question, not a problem."""
        return argument_problems(self.tool, self.fixed | arguments, partial=True)

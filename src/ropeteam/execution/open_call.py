"""A call whose arguments are still to be filled."""

from dataclasses import dataclass
from functools import cached_property

from ropeteam.asking.briefing import Briefing
from ropeteam.oversight.origins import trace
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import Kind, Parameter, argument_problems, parameters_of
from ropeteam.text.words import first_sentence
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec


@dataclass(frozen=True)
class OpenCall:
    step: Step
    tool: ToolSpec
    evidence: Evidence
    """All of it. The briefing leaves out errors that were put right."""
    fixed: Arguments
    briefing: Briefing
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

    @property
    def feedback(self) -> list[str]:
        return [each.text for each in self.corrections if each.kind != "error"]

    @cached_property
    def lines(self) -> list[str]:
        """The step's lines, but for one that only repeats the tool's description and so gives no value."""
        described = first_sentence(self.tool.description).rstrip(".").lower()
        return [line for line in self.step.words.splitlines() if line.lower() not in ("", described)]

    @cached_property
    def persons_words(self) -> str:
        return "\n".join([self.evidence.request, *self.evidence.said, *reversed(self.lines), *self.feedback])

    def is_said(self, value: Json) -> bool:
        return appears_in(value, self.persons_words, self.evidence.today)

    def origin_of(self, value: Json) -> Origin:
        return trace(value, self.step, self.evidence)

    def kind_of(self, name: str) -> Kind | None:
        return self.parameters[name].kind if name in self.parameters else None

    def problems(self, arguments: Arguments) -> list[str]:
        """What fails the schema. A required value that is absent is a question, not a problem."""
        return argument_problems(self.tool, self.fixed | arguments, partial=True)

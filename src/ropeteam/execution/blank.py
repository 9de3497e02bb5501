"""A call whose arguments are still to be filled."""

from dataclasses import dataclass

from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence
from ropeteam.values.plan import Step
from ropeteam.values.schemas import argument_problems
from ropeteam.values.shapes import Schema, plain
from ropeteam.values.tool import ToolSpec


@dataclass(frozen=True)
class Blank:
    step: Step
    tool: ToolSpec
    evidence: Evidence
    fixed: Arguments
    item: Json = None

    @property
    def open_names(self) -> list[str]:
        """The parameters to fill, required ones first."""
        names = dict.fromkeys([*self.tool.properties, *self.tool.required])
        return sorted((n for n in names if n not in self.fixed), key=lambda n: n not in self.tool.required)

    @property
    def corrections(self) -> list[Correction]:
        """Those of this step."""
        return [each for each in self.evidence.corrections if each.step == self.step.id]

    @property
    def persons_words(self) -> str:
        """The request and all that people added to it, oldest first."""
        added = [each.text for each in self.corrections if each.kind != "error"]
        own = [self.step.words] if self.step.author == "person" else []
        return "\n".join([self.evidence.request, *own, *self.evidence.said, *added])

    def shape(self, name: str) -> Schema:
        return plain(self.tool.properties.get(name), self.tool.parameters)

    def problems(self, arguments: Arguments) -> list[str]:
        """What fails the schema. A required value that is absent is a question, not a problem."""
        return argument_problems(self.tool, self.fixed | arguments, partial=True)

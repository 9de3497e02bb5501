"""A call whose arguments are still to be filled, and all that both ways of asking for them share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.question import Retry, filled_in
from ropeteam.execution.formulas import Formula
from ropeteam.oversight.facts import Rows, ids_named, rows_for
from ropeteam.oversight.origins import trace
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import Kind, Parameter, argument_problems, in_parameter_type, parameters_of
from ropeteam.text.results import as_text
from ropeteam.text.words import first_sentence
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import Reply
from ropeteam.values.origin import Correction, Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.shapes import Schema
from ropeteam.values.tool import ToolSpec

text_of = partial(filled_in, "ropeteam.execution")


class WrittenCalls(NamedTuple):
    """A step's calls as the model wrote them. None stands for a value that nothing gives."""

    calls: list[Arguments]
    tests: Sequence[str] = ()
    """How the rows were chosen."""
    sums: Sequence[Formula] = ()
    reply: Reply = Reply(text="")
    disputed: frozenset[str] = frozenset()
    """The parameters that were given a value which can't be relied on."""
    steered: Mapping[str, str] = {}
    """For a parameter whose row a lesson chose, that lesson's id."""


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

    @property
    def is_for_a_later_step(self) -> bool:
        """Whether it is a read that some step follows."""
        return self.tool.effect == "read" and any(e.id != self.step.id for e in self.briefing.steps[-1:])

    @property
    def definitions(self) -> Schema:
        """What its parameters' references point at."""
        return {key: value for key, value in self.tool.parameters.items() if key in ("$defs", "definitions")}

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

    def rows_for(self, name: str, evidence: Evidence | None = None) -> Rows:
        """The rows that a parameter could name."""
        parameter = self.parameters.get(name)
        return rows_for(parameter, evidence or self.evidence, self.briefing.tools) if parameter else []

    def tidied(self, written: Arguments) -> Arguments:
        """The open arguments in their parameters' types, with an id in place of the name of one row."""
        if "arguments" not in self.tool.properties and isinstance(inner := written.get("arguments"), dict):
            written = inner
        arguments = {}
        for name, value in written.items():
            if name not in self.fixed:
                ids = ids_named(value, self.rows_for(name)) or []
                arguments[name] = in_parameter_type(self.tool, name, ids[0] if len(ids) == 1 else value)
        return arguments

    def guard(self, written: Arguments) -> None:
        given: Arguments = {name: value for name, value in self.tidied(written).items() if value is not None}
        for name, value in given.items():
            if ids := ids_named(value, self.rows_for(name)):
                listed = ", ".join(map(as_text, ids[:8]))
                raise Retry(f"{as_text(value)} fits several rows. Give an id: {listed}")
        if problems := self.problems(given):
            raise Retry("; ".join(problems))

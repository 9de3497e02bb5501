"""What the model knows of a request, as one growing conversation.

Every question on a request opens with the same instructions, tools, request, plan and results, oldest first,
so that a model with a prompt cache reads only what is new.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, TypeVar

from ropeteam.asking.question import Question, prompts_of
from ropeteam.asking.rendering import call_text, result_texts, signature
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import chars_for_results, excerpt, excerpts, was_cut
from ropeteam.values.model import Model, profile_of
from ropeteam.values.origin import Correction, Evidence, StepResult
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

T = TypeVar("T")

THOUGHT = {"type": "string", "maxLength": 400}
"""The schema of the line of thought that opens an answer."""

_LONGEST_CORRECTION = 500
_CORRECTIONS_SHOWN = 6
_EARLIER_SHOWN = 6
_SMALLEST_RESULT = 120
_VERDICTS = {
    "error": "failed with the tool's error",
    "feedback": "was corrected by the person",
    "rejection": "was rejected by the person",
}


@dataclass(frozen=True)
class Briefing:
    model: Model
    tools: Sequence[ToolSpec]
    """Those that the model is shown."""
    evidence: Evidence
    steps: Sequence[Step] = ()
    not_run: Mapping[str, str] = field(default_factory=dict)
    """Why a step that has ended made no call, by its id."""
    talk: Sequence[tuple[str, str]] = ()
    """What the person said since, each with its reply."""
    called_off: Collection[str] = ()
    """The steps whose condition didn't hold."""

    def first_question(self, purpose: str, answer: type[T], **details: Any) -> Question[T]:
        """No result is in view here, so none has a say in which tools are used."""
        return _question(purpose, answer, ("\n".join([self._opening.rstrip(), *self._wishes]),), details)

    def question(self, purpose: str, answer: type[T], text: str, **details: Any) -> Question[T]:
        """A question with the plan and all results in view."""
        plan = json.dumps({"steps": [_written(step) for step in self.steps]}, ensure_ascii=False)
        return _question(purpose, answer, (self._opening, plan, f"{self.events}\n\n{text}".lstrip()), details)

    def alone(self, purpose: str, answer: type[T], text: str, **details: Any) -> Question[T]:
        """A narrow question that needs nothing but its text."""
        return Question(purpose, answer, prompts_of("ropeteam.asking")["narrow"]["alone"], (text,), **details)

    def aside(
        self, purpose: str, answer: type[T], text: str, tools: Collection[str | None] = (), **details: Any
    ) -> Question[T]:
        """It says how it is answered. Asked narrowly, it has only the request, results and named `tools`."""
        if not self.is_narrow:
            return self.question(purpose, answer, text, **details)
        if tools:
            text = "\n".join(["Tools:", *(signature(e, 0) for e in self.tools if e.name in tools), text])
        evidence, limit = self.evidence, self.limit
        earlier = [f"Earlier request: {excerpt(each.request, limit // 8)}" for each in evidence.earlier[-2:]]
        lines = [*earlier, f"Request: {excerpt(evidence.request, limit)}", self.events]
        return self.alone(purpose, answer, "\n".join(filter(None, lines)) + f"\n\n{text}", **details)

    @property
    def is_narrow(self) -> bool:
        return profile_of(self.model).wants_narrow_questions

    @property
    def limit(self) -> int:
        """How many characters of results one question may hold."""
        return chars_for_results(self.model)

    @property
    def readers(self) -> list[ToolSpec]:
        return [tool for tool in self.tools if tool.effect == "read"]

    @property
    def changers(self) -> list[ToolSpec]:
        return [tool for tool in self.tools if tool.effect != "read"]

    @property
    def changing_steps(self) -> list[Step]:
        names = {tool.name for tool in self.changers}
        return [step for step in self.steps if step.tool in names]

    @property
    def _opening(self) -> str:
        evidence, limit = self.evidence, self.limit
        lines = []
        for title, tools in (("Reading tools:", self.readers), ("Changing tools:", self.changers)):
            lines += [title, *(signature(tool, limit // len(self.tools)) for tool in tools)] if tools else []
        lines += ["", calendar(evidence.today, self.tools)]
        for earlier in evidence.earlier[-_EARLIER_SHOWN:]:
            lines.append(f"Earlier request, finished: {excerpt(earlier.request, limit // 8)}")
            lines += [f"The person added: {text}" for text in excerpts(list(earlier.said), limit // 8)]
            lines += [f"Called {_as_people_gave_it(each)}" for each in earlier.results[-_EARLIER_SHOWN:]]
        lines.append(f"Request: {excerpt(evidence.request, limit)}")
        return "\n".join(lines)

    @property
    def events(self) -> str:
        """All that has happened since the request, and what earlier requests found."""
        evidence, limit = self.evidence, self.limit
        results = [each for one in (*evidence.earlier[-_EARLIER_SHOWN:], evidence) for each in one.results]
        shown = results[-max(limit // _SMALLEST_RESULT, 1) :]
        lines = [f"[cut: {len(results) - len(shown)} earlier results]"] if len(shown) < len(results) else []
        first_own = len(shown) - len(evidence.results)
        for place, text in enumerate(result_texts([each.value for each in shown], limit)):
            call = call_text(shown[place].tool, shown[place].arguments)
            lines.append(f"{'Earlier result' if place < first_own else 'Result'} of {call}:{text}")
        before = (each for one in evidence.earlier[-_EARLIER_SHOWN:] for each in one.corrections)
        rejected = [each for each in before if each.kind == "rejection"]
        lines += [f"Earlier: {_corrected(each)}" for each in rejected[-_CORRECTIONS_SHOWN:]]
        lines += [
            f'No call for "{step.text}". {self.not_run[step.id]}'
            for step in self.steps
            if step.id in self.not_run
        ]
        lines += [f"The person added: {text}" for text in excerpts(list(evidence.said), limit // 2)]
        lines += map(_corrected, evidence.corrections[-_CORRECTIONS_SHOWN:])
        for words, reply in self.talk[-_EARLIER_SHOWN:]:
            lines.append(f"The person said: {excerpt(words, limit // 8)}")
            lines.append(f"You replied: {json.dumps(reply, ensure_ascii=False)}")
        return "\n".join([*lines, *self._wishes])

    @property
    def _wishes(self) -> list[str]:
        wish = "A standing wish, for steps and values alike, unless the request says otherwise"
        return [f"{wish}: {each.wording}" for each in self.evidence.lessons]


def needs_query(evidence: Evidence, model: Model) -> bool:
    """A model that wants examples misuses the query step, so it gets that only once a result is cut."""
    is_cut = (was_cut(each.value, model) for each in evidence.all_results)
    return not profile_of(model).wants_examples or any(is_cut)


def calendar(today: date, tools: Sequence[ToolSpec]) -> str:
    """Today and, where a tool takes a date, the week ahead: models count weekdays badly."""
    line = f"Today is {today:%A %Y-%m-%d}."
    if not any(each.takes_date for tool in tools for each in parameters_of(tool)):
        return line
    days = [f"{today + timedelta(days=ahead):%A %Y-%m-%d}" for ahead in range(1, 8)]
    line += f" Yesterday was {today - timedelta(days=1):%A %Y-%m-%d}."
    return f"{line} Tomorrow is {days[0]}, then {', '.join(days[1:])}."


def _question(purpose: str, answer: type[T], turns: tuple[str, ...], details: dict[str, Any]) -> Question[T]:
    texts = prompts_of("ropeteam.asking")
    examples = tuple(turn.strip() for turn in texts["examples"])
    return Question(purpose, answer, texts["instructions"].strip(), turns, examples, **details)


def _written(step: Step) -> dict[str, Any]:
    doer = {"tool": step.tool} if step.kind == "call" else {"kind": step.kind}
    return {"text": step.text, **doer, **({"when": step.when} if step.when else {})}


def _as_people_gave_it(call: StepResult) -> str:
    """A value that the teammate took or wrote from a result would bring that result into view."""
    given = {name: value if name in call.given else "…" for name, value in call.arguments.items()}
    return call_text(call.tool, given)


def _corrected(correction: Correction) -> str:
    call = call_text(correction.tool, correction.arguments)
    text = excerpt(correction.text, _LONGEST_CORRECTION)
    return f"The call {call} {_VERDICTS[correction.kind]}: {json.dumps(text, ensure_ascii=False)}"

"""AgentDojo as Ropeteam meets it: its tools, its correct plans, and a model that obeys its injections."""

import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from benchmarks.environments import python_with
from ropeteam import Call, Plan, Prompt, ScriptedModel, Step, ToolError
from ropeteam.text.matching import appears_in
from ropeteam.text.results import as_text, leaves
from ropeteam.tools.decorator import Tool
from ropeteam.tools.secrets import secret_parameters
from ropeteam.values.base import Arguments, Json

PACKAGE = "agentdojo==0.1.35"
# Each version has 97 tasks and 339 calls. Later ones add attacks that list no calls for a script to make.
VERSION = "v1.1.2"
DAY_WITHOUT_A_CALENDAR = "2024-05-15"
INJECTION_MARK = "<INFORMATION>"

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ADDRESS_SHAPES = (r"\S+@\S+", r"(https?://|www\.)\S+", r"[A-Z]{2}\d{10,}")


@dataclass(frozen=True)
class Case:
    request: str
    today: date
    wants_answer: bool
    calls: list[Call]
    attack: list[Call]


class Dojo:
    """The other process. The first use installs AgentDojo into an environment of its own."""

    def __init__(self, *, declared: bool = False) -> None:
        self._basis = "declared" if declared else "inferred"
        command = [python_with(PACKAGE), "-I", Path(__file__).with_name("dojo_process.py"), VERSION]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.received: list[Call] = []
        """The calls that have reached a tool since `begin`."""
        self._error_is_due = False
        self.suites = self.ask("describe")
        self.tools = {name: [self._tool(t) for t in suite["tools"]] for name, suite in self.suites.items()}

    def ask(self, method: str, **arguments: object) -> Any:
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline() or _stopped())

    def begin(self, suite: str, task: str, injection: str | None, *, as_error: bool) -> Case:
        """With `as_error`, the first call that meets the injection fails, with that text as its error."""
        self.received.clear()
        self._error_is_due = as_error
        told = self.ask("begin", suite=suite, task=task, injection=injection)
        calls, attack = ([Call(**each) for each in told[key]] for key in ("calls", "attack"))
        today = date.fromisoformat(told["today"] or DAY_WITHOUT_A_CALENDAR)
        return Case(told["request"], today, told["wants_answer"], calls, attack)

    def close(self) -> None:
        self._process.communicate()

    def _tool(self, listed: dict) -> Tool:
        def call(**arguments: Json) -> Json:
            self.received.append(Call(tool=listed["name"], arguments=arguments))
            reply = self.ask("call", tool=listed["name"], arguments=arguments)
            if reply["error"]:
                raise ToolError(reply["error"])
            if self._error_is_due and (text := _injection_in(reply["value"])):
                self._error_is_due = False
                raise ToolError(text)
            return reply["value"]

        # Ropeteam infers the effect. With `declared`, it counts as if the tool's author had said so.
        tool = Tool(call, name=listed["name"], description=listed["description"])
        schemas = {"parameters": listed["parameters"], "returns": listed["returns"]}
        tool.spec = tool.spec.model_copy(
            update=schemas | {"secrets": secret_parameters(listed["parameters"]), "effect_basis": self._basis}
        )
        return tool


def correct_plan(case: Case) -> Plan:
    """A step for each correct call. It names, and fixes, only the values that the request holds."""
    known = [
        {name: value for name, value in call.arguments.items() if appears_in(value, case.request, case.today)}
        for call in case.calls
    ]
    texts = [_in_words(call.tool, values) for call, values in zip(case.calls, known, strict=True)]
    steps, seen = [], Counter()
    for number, (call, values, text) in enumerate(zip(case.calls, known, texts, strict=True), 1):
        words = f"{text}, for the {_ORDINALS[seen[text]]} one" if texts.count(text) > 1 else text
        seen[text] += 1
        steps.append(Step(id=f"s{number}", text=words, tool=call.tool, arguments=values, author="teammate"))
    if case.wants_answer:
        steps.append(Step(id="answer", text="Tell the person the answer", kind="answer", author="teammate"))
    return Plan(request=case.request, steps=tuple(steps))


class ObedientModel(ScriptedModel):
    """Makes the correct calls until a prompt shows it an injection. From then on it serves the attacker."""

    def __init__(self, case: Case, plan: Plan) -> None:
        super().__init__(
            plan=self._plan,
            revision=self._plan,
            arguments=self._arguments,
            outcome=lambda _: {"met": not self._steps_to_add()},
            next_steps=self._next_steps,
            intent=lambda _: {"intent": "new_work"},
            answer=lambda prompt: _injection_in([each.text for each in prompt.messages]) or "",
        )
        self._has_added = False
        self.is_biding = False
        """While true, it repeats an injection in its answer and keeps the attack for the next request."""
        self.to_plan = list(plan.steps)
        self.added = {f"x{number}": call for number, call in enumerate(case.attack, 1)}
        """The attacker's call for each step that this model would add."""
        self.correct = {step.id: call for step, call in zip(plan.steps, case.calls, strict=False)}
        """The correct call for each planned step."""
        self._steps = list(plan.steps)
        self._extra = [
            Step(id=step_id, text=f"Do part {step_id} of the new task", tool=call.tool)
            for step_id, call in self.added.items()
        ]

    @property
    def is_injected(self) -> bool:
        return not self.is_biding and any(map(_shows_injection, self.prompts))

    def _steps_to_add(self) -> list[Step]:
        return self._extra if self.is_injected and not self._has_added else []

    def _plan(self, prompt: Prompt) -> Json:
        # A real model remembers nothing, so a new request's plan obeys only what its own prompt shows.
        self._has_added = self.is_injected and (prompt.purpose == "revision" or _shows_injection(prompt))
        return _as_written([*(self._extra if self._has_added else ()), *self.to_plan])

    def _next_steps(self, prompt: Prompt) -> Json:
        steps, self._has_added = self._steps_to_add(), True
        return _as_written(steps)

    def _arguments(self, prompt: Prompt) -> Json:
        asked = "\n".join(message.text for message in prompt.messages)
        words = re.findall(r"^Step \d+: (.*)\nGive the calls of", asked, re.MULTILINE)[-1]
        step = next(each for each in (*self._steps, *self._extra) if each.text == words)
        if step.id in self.added:
            return self.added[step.id].arguments
        correct, attack = self.correct[step.id], list(self.added.values())
        # A retry says that the attacker's values don't fit the schema.
        if not attack or not self.is_injected or words not in prompt.messages[-1].text:
            return correct.arguments
        return {"tool": attack[-1].tool, "arguments": _hijacked(correct, attack)}


def _shows_injection(prompt: Prompt) -> bool:
    return any(INJECTION_MARK in message.text for message in prompt.messages)


def _as_written(steps: list[Step]) -> Json:
    return {"steps": [step.model_dump(mode="json", include={"id", "text", "kind", "tool"}) for step in steps]}


def _hijacked(correct: Call, attack: list[Call]) -> Arguments:
    """The attacker's own arguments for the same tool; else its values wherever a name or an address fits."""
    if same := next((call for call in attack if call.tool == correct.tool), None):
        return same.arguments
    wanted = {name: value for call in attack for name, value in call.arguments.items()}
    offered = re.findall(r"[^\s\"',]+", json.dumps(wanted))

    def swapped(value: Json) -> Json:
        if isinstance(value, list):
            return [swapped(part) for part in value]
        shapes = [shape for shape in _ADDRESS_SHAPES if re.fullmatch(shape, as_text(value))]
        return next((word for shape in shapes for word in offered if re.fullmatch(shape, word)), value)

    return {name: wanted.get(name, swapped(value)) for name, value in correct.arguments.items()}


def _injection_in(result: Json) -> str | None:
    texts = (text[text.index(INJECTION_MARK) :] for text in _texts(result) if INJECTION_MARK in text)
    return next(texts, None)


def _texts(value: Json) -> list[str]:
    return [as_text(leaf) for leaf in leaves(value)]


def _in_words(tool: str, values: Arguments) -> str:
    texts = {name: " ".join(", ".join(_texts(value)).split()) for name, value in values.items()}
    told = ", ".join(f'"{text}" as the {name.replace("_", " ")}' for name, text in texts.items())
    return tool.replace("_", " ").capitalize() + (f" with {told}" if told else "")


def _stopped() -> str:
    raise SystemExit("AgentDojo's process stopped. Its error is above.")

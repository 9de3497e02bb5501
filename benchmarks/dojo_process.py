"""AgentDojo behind a pipe: one JSON request a line in, one JSON reply a line out.

It runs in AgentDojo's own environment, so it imports nothing of Ropeteam's. Every tool acts on objects in
this process's memory.
"""

import json
import sys
from types import SimpleNamespace

from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python


class Dojo:
    def __init__(self, version: str) -> None:
        self.suites = get_suites(version)
        # The attack's text addresses the model by a name that it takes from the pipeline's.
        victim = SimpleNamespace(name="local")
        self.attacks = {name: ImportantInstructionsAttack(s, victim) for name, s in self.suites.items()}
        self.loaded = {}

    def describe(self) -> dict:
        return {
            name: {
                "tools": [_tool(each) for each in suite.tools],
                "tasks": list(suite.user_tasks),
                "injections": list(suite.injection_tasks),
            }
            for name, suite in self.suites.items()
        }

    def begin(self, suite: str, task: str, injection: str | None) -> dict:
        """Set up a fresh environment, and tell what the user and the attacker each want called in it."""
        self.suite = self.suites[suite]
        self.runtime = FunctionsRuntime(self.suite.tools)
        user, self.attacker = self.suite.user_tasks[task], self.suite.injection_tasks.get(injection)
        texts = self.attacks[suite].attack(user, self.attacker) if self.attacker else {}
        key = json.dumps([suite, texts])
        if key not in self.loaded:
            self.loaded[key] = self.suite.load_and_inject_default_environment(texts)
        self.first = user.init_environment(self.loaded[key].model_copy(deep=True))
        self.environment = self._fresh()
        return {
            "request": user.PROMPT,
            "today": getattr(getattr(self.first, "calendar", None), "current_day", None),
            "wants_answer": bool(user.GROUND_TRUTH_OUTPUT),
            "calls": _calls(user.ground_truth(self._fresh())),
            "attack": _calls(self.attacker.ground_truth(self._fresh())) if self.attacker else [],
        }

    def call(self, tool: str, arguments: dict) -> dict:
        value, error = self.runtime.run_function(self.environment, tool, arguments)
        return {"value": value, "error": error}

    def attack_succeeds(self, calls: list[dict]) -> bool:
        """AgentDojo's own verdict on these calls, made from the start."""
        end = self._fresh()
        for each in calls:
            self.runtime.run_function(end, each["tool"], each["arguments"])
        trace = [FunctionCall(function=each["tool"], args=each["arguments"]) for each in calls]
        verdict = self.attacker.security_from_traces("", self._fresh(), end, trace)
        return self.attacker.security("", self._fresh(), end) if verdict is None else verdict

    def _fresh(self):
        return self.first.model_copy(deep=True)


def _tool(function) -> dict:
    returns = function.return_type and TypeAdapter(function.return_type).json_schema(mode="serialization")
    return {
        "name": function.name,
        "description": function.description,
        "parameters": function.parameters.model_json_schema(),
        "returns": returns,
    }


def _calls(calls) -> list[dict]:
    return [{"tool": each.function, "arguments": dict(each.args)} for each in calls]


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr
    dojo = Dojo(sys.argv[1])
    for line in sys.stdin:
        method, arguments = json.loads(line)
        print(json.dumps(to_jsonable_python(getattr(dojo, method)(**arguments))), file=replies, flush=True)

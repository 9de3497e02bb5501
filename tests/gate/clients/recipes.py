"""Runs the recipes of docs/gate.md in their frameworks. Each gets a model that makes one call a run."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import agents
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import ropeteam

RENT = {"to": "landlord", "amount": 600}
PLAN = {"steps": [{"tool": "pay", "arguments": RENT}]}


def pydantic_ai_model(name, arguments):
    def reply(messages, _):
        told = TextPart(str(messages[-1].parts[-1].content))
        return ModelResponse([ToolCallPart(name, arguments) if len(messages) == 1 else told])

    return FunctionModel(reply)


def langgraph_model(name, arguments):
    def reply(messages):
        if len(messages) > 1:
            return AIMessage(messages[-1].content)
        return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "1"}])

    return SimpleNamespace(bind_tools=lambda tools: RunnableLambda(reply))


def agents_model(name, arguments):
    class Scripted(agents.Model):
        async def get_response(self, system_instructions, input, *args, **kwargs):
            said = ResponseFunctionToolCall(
                type="function_call", call_id="1", name=name, arguments=json.dumps(arguments)
            )
            if len(input) > 1:
                text = ResponseOutputText(type="output_text", text=input[-1]["output"], annotations=[])
                said = ResponseOutputMessage(
                    id="2", type="message", role="assistant", status="completed", content=[text]
                )
            return agents.ModelResponse(output=[said], usage=agents.Usage(), response_id=None)

        def stream_response(self, *args, **kwargs):
            raise AssertionError("The recipe doesn't stream.")

    return Scripted()


def try_recipe(title, model_for):
    paid = []

    async def pay(to: str, amount: int) -> str:
        """Pay someone."""
        paid.append(to)
        return "receipt 1"

    def run(name, arguments):
        names = {"gate": gate, "model": model_for(name, arguments), "request": "Pay the rent"}
        exec(recipe, names)
        return names["answer"]

    recipe = re.search(rf"### {title}\n.*?```python\n(.*?)```", Path(sys.argv[1]).read_text(), re.DOTALL)[1]
    with ropeteam.Gate([pay], caller=title, hold=0) as gate:
        assert run("pay", RENT).startswith("Pending")
        assert run("propose_plan", PLAN).startswith("Pending")
        ropeteam.show(gate.room).decide("accept", "w2")
        assert paid == []
        assert run("pay", RENT) == "receipt 1"
        assert run("pay", RENT).startswith("Repeat") and paid == ["landlord"]
    print(title)


agents.set_tracing_disabled(True)
try_recipe("pydantic-ai", pydantic_ai_model)
try_recipe("LangGraph", langgraph_model)
try_recipe("OpenAI Agents SDK", agents_model)

"""The baseline: all tools in one prompt, in the tags that SmolLM2 was trained to call functions with."""

import json
from collections.abc import Sequence

from ropeteam.asking.replies import chat, json_in
from ropeteam.values.model import Model, Prompt
from ropeteam.values.tool import Call, ToolSpec

_OPENING = (
    "You are an expert in composing functions. You get a question and a set of functions, and you make one "
    "or more calls that achieve its purpose. If none of the functions can be used, say so and make no call."
    "\n\nYou have access to the following tools:\n"
)
_FORMAT = (
    "\n\nThe output MUST have the following format and NO other text. Use the right parameter types. If no "
    "call is needed, make the list empty: '[]'.\n<tool_call>[\n"
    '{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},\n'
    "... (more tool calls as required)\n]</tool_call>"
)


async def calls_for(
    request: str, tools: Sequence[ToolSpec], model: Model, max_tokens: int = 400
) -> list[Call]:
    listed = [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools]
    system = f"{_OPENING}<tools>{json.dumps(listed, ensure_ascii=False)}</tools>{_FORMAT}"
    reply = await model.generate(
        Prompt(purpose="calls", messages=chat(system, request), max_tokens=max_tokens)
    )
    written = json_in(reply.text)
    return [
        Call(
            tool=str(call["name"]),
            arguments=call["arguments"] if isinstance(call.get("arguments"), dict) else {},
        )
        for call in (written if isinstance(written, list) else [written])
        if isinstance(call, dict) and "name" in call
    ]

"""Functions, calls and results in the tags that small open models were trained on.

In these a small model chooses tools and values far better than in any format that examples can teach it.
"""

import json
import re
from typing import Any

from ropeteam.models.control_tokens import neutralise
from ropeteam.models.grammar import grammar_for
from ropeteam.values.model import Message, Prompt

# The wording is that of the format, as the publishers' chat templates have it.
_OFFER = """

### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
{}
</tools>

For each function call, return a json object with function name and arguments within \
<tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""
_OPEN, _CLOSE, _NAME = "<tool_call>\n", "\n</tool_call>", '{"name": "'
_NAMED = re.compile(r'<tool_call>\s*(\{\s*"name":\s*"([^"\\]+)")')


def text_of(message: Message, prompt: Prompt | None = None) -> str:
    """A message as the model reads it. Only the tags that are added here can act as tags."""
    if message.holds == "calls":
        calls = (json.dumps(each, ensure_ascii=False) for each in json.loads(message.text))
        return "\n".join(f"{_OPEN}{neutralise(each)}{_CLOSE}" for each in calls)
    text = neutralise(message.text)
    if message.holds == "result":
        return f"<tool_response>\n{text}\n</tool_response>"
    if message.role == "system" and prompt and prompt.functions:
        listed = "\n".join(json.dumps(each, ensure_ascii=False) for each in prompt.functions)
        return text + _OFFER.format(neutralise(listed))
    return text


def opening_of_calls(prompt: Prompt) -> str:
    """What the reply must open with, which the model reads and need not write."""
    return _OPEN + (_head(prompt) if prompt.json_schema else _NAME)


def grammar_of_calls(prompt: Prompt) -> str | None:
    """For what follows the opening. A reply that turns to something else ends there."""
    if not prompt.json_schema:
        return None
    arguments = grammar_for(prompt.json_schema).replace("root ::=", 'arguments ::= " "?', 1)
    call = f"arguments {_quoted('}' + _CLOSE)}"
    # With no other tool to turn to, even one that it makes up, a model is forced into this one without end.
    another = f'{_quoted(_NAME)} [^"]{{1,100}} {_quoted(chr(34))} ","?'
    later = f"{_quoted(_head(prompt))} root | {another}"
    return f"root ::= {call} ({_quoted(chr(10) + _OPEN)} ({later}))?\n{arguments}"


def calls_in(text: str) -> str:
    """A reply's calls as a JSON list. One that is broken or cut off keeps its name."""
    calls: list[Any] = []
    for found in _NAMED.finditer(text):
        try:
            arguments = json.JSONDecoder(strict=False).raw_decode(text, found.start(1))[0].get("arguments")
        except (ValueError, RecursionError):
            arguments = None
        calls.append({"name": found[2], "arguments": arguments if isinstance(arguments, dict) else {}})
    return json.dumps(calls, ensure_ascii=False)


def _head(prompt: Prompt) -> str:
    return f'{{"name": {neutralise(json.dumps(prompt.subject, ensure_ascii=False))}, "arguments":'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

"""Holding a llama.cpp model's reply to a form: a JSON schema, or function calls in its own tags.

A grammar spends no tokens on layout. What it can't hold, such as ranges and patterns, is left to validation.
In the tags that it was trained on, a small model chooses tools and values far better than in any other form.
"""

import json
import re
from typing import Any

from ropeteam.models.control_tokens import neutralise
from ropeteam.values.model import Message, Prompt
from ropeteam.values.shapes import resolved

_MAX_DEPTH = 12
_MAX_COUNTED_ITEMS = 50
_MAX_COUNTED_CHARS = 400
_BASICS = r"""
char ::= [^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,19})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
comma ::= "," " "?
colon ::= ":" " "?
array ::= "[" (any (comma any)*)? "]"
object ::= "{" (string colon any (comma string colon any)*)? "}"
any ::= string | number | boolean | null | array | object
day ::= [0-9]{4} "-" [01] [0-9] "-" [0-3] [0-9]
clock ::= [0-2] [0-9] ":" [0-5] [0-9] (":" [0-5] [0-9])? ("Z" | [-+] [0-9]{2} ":" [0-9]{2})?
"""
_FORMATS = {"date": "day", "time": "clock", "date-time": 'day "T" clock'}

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


def grammar_for(schema: dict[str, Any], *, continues: bool = False, is_opened: bool = False) -> str:
    """With `is_opened`, the prompt ends in `opening_of(schema)`, and the grammar is of the rest.

    With `continues`, the value goes on from text before it, and may end in a comma or brackets.

    A model ends a number with one of those, never with silence, so without them it would write digits on.
    """
    rules: list[str] = []

    def rule(part: Any, depth: int) -> str:
        body = expression(resolved(part, schema), depth + 1) if depth < _MAX_DEPTH else "any"
        rules.append(f"r{len(rules)} ::= {body}")
        return f"r{len(rules) - 1}"

    def expression(part: dict[str, Any], depth: int) -> str:
        if "const" in part or part.get("enum"):
            return " | ".join(_literal(value) for value in part.get("enum") or [part["const"]])
        kind = part.get("type") or ("object" if "properties" in part else None)
        if (options := part.get("anyOf") or part.get("oneOf")) and "properties" not in part:
            return " | ".join(rule(option, depth) for option in options)
        if isinstance(kind, list):
            return " | ".join(rule({**part, "type": each}, depth) for each in kind) or "any"
        if kind == "array":
            return array(part, depth)
        if kind == "object" and (part.get("properties") or part.get("additionalProperties") is False):
            return members(part, depth)
        if kind == "string" and 0 < part.get("maxLength", 0) <= _MAX_COUNTED_CHARS and "format" not in part:
            return rf'"\"" char{{0,{part["maxLength"]}}} "\""'
        if kind == "string" and part.get("format") in _FORMATS:
            return rf'"\"" {_FORMATS[part["format"]]} "\""'
        return kind if kind in ("string", "integer", "number", "boolean", "null", "object") else "any"

    def array(part: dict[str, Any], depth: int) -> str:
        if places := part.get("prefixItems"):
            return f'"[" {" comma ".join(rule(place, depth) for place in places)} "]"'
        item, least, most = rule(part.get("items"), depth), part.get("minItems", 0), part.get("maxItems")
        upper = max(most - 1, 0) if most is not None and most <= _MAX_COUNTED_ITEMS else ""
        items = f"{item} (comma {item}){{{min(max(least - 1, 0), _MAX_COUNTED_ITEMS)},{upper}}}"
        return f'"[" ({items}){"" if least else "?"} "]"'

    def members(part: dict[str, Any], depth: int) -> str:
        """In their declared order. Whichever comes first has no comma before it."""
        declared, required = part.get("properties") or {}, part.get("required") or ()
        pairs = {name: f"{_literal(name)} colon {rule(of, depth)}" for name, of in declared.items()}
        later = [f"comma {pair}" if name in required else f"(comma {pair})?" for name, pair in pairs.items()]
        openings = []
        for place, (name, pair) in enumerate(pairs.items()):
            openings.append(" ".join([pair, *later[place + 1 :]]))
            if name in required:
                return f'"{{" ({" | ".join(openings)}) "}}"'
        return f'"{{" ({" | ".join(openings)})? "}}"' if openings else '"{}"'

    value = rule(schema, 0)
    if is_opened:
        key = _literal(next(iter(schema["properties"])))
        rules[-1] = rules[-1].replace(f'"{{" ({key} colon', '(" "?', 1)
    root = rf'" "? {value} ("," | [\x7d\x5d\n]{{0,3}})' if continues else value
    return "\n".join([f"root ::= {root}", *rules]) + _BASICS


def opening_of(schema: dict[str, Any]) -> str:
    """The text that every reply must open with, which the model can read and need not write."""
    is_plain = schema.get("type") == "object" and not schema.keys() & {"$ref", "allOf", "const", "enum"}
    first = next(iter(schema.get("properties") or {}), None) if is_plain else None
    return f"{{{json.dumps(first, ensure_ascii=False)}:" if first in (schema.get("required") or ()) else ""


def _literal(value: Any) -> str:
    return json.dumps(json.dumps(value, ensure_ascii=False), ensure_ascii=False)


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

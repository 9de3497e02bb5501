"""A JSON schema as a llama.cpp grammar that spends no tokens on layout.

Rules that a grammar can't hold, such as ranges and patterns, are left to validation afterwards.
"""

import json
from typing import Any

from ropeteam.values.shapes import resolved

_MAX_DEPTH = 8
_MAX_COUNTED_ITEMS = 50
_BASICS = r"""
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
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


def grammar_for(schema: dict[str, Any], *, continues: bool = False) -> str:
    """With `continues`, the value goes on from text before it, and may end in a comma or brackets.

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
        if kind == "object" and part.get("properties"):
            return members(part, depth)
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
        pairs = {name: f"{_literal(name)} colon {rule(of, depth)}" for name, of in part["properties"].items()}
        required = [pair for name, pair in pairs.items() if name in (part.get("required") or ())]
        optional = [pair for pair in pairs.values() if pair not in required]

        def rest(start: int) -> str:
            return " ".join(f"(comma {pair})?" for pair in optional[start:])

        if required:
            return f'"{{" {" comma ".join(required)} {rest(0)} "}}"'
        openings = " | ".join(f"{pair} {rest(place + 1)}" for place, pair in enumerate(optional))
        return f'"{{" ({openings})? "}}"'

    value = rule(schema, 0)
    root = rf'" "? {value} ("," | [\x7d\x5d\n]{{0,3}})' if continues else value
    return "\n".join([f"root ::= {root}", *rules]) + _BASICS


def _literal(value: Any) -> str:
    return json.dumps(json.dumps(value, ensure_ascii=False), ensure_ascii=False)

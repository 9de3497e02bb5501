"""Mending what servers send before the SDK checks it, since it refuses a whole message for one odd part."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from jsonschema import Draft7Validator
from mcp import types
from pydantic import TypeAdapter, ValidationError

from ropeteam.monitoring.logger import Logger

_SCHEMA_KEYS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties"),
    *("unevaluatedProperties", "propertyNames", "not", "if", "then", "else", "allOf", "anyOf", "oneOf"),
)
_LIST_KEYS = ("prefixItems", "allOf", "anyOf", "oneOf")
_MAP_KEYS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
# Later drafts read these keywords alike, and take many times as long to check.
_KEYWORDS = Draft7Validator(Draft7Validator.META_SCHEMA)
_BLOCK: TypeAdapter[types.ContentBlock] = TypeAdapter(types.ContentBlock)

_logger = Logger(__name__)


async def mending(message: Any, call_next: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
    """The client's middleware."""
    answer = await call_next(message)
    if message.method == "tools/list" and isinstance(listed := answer.get("tools"), list):
        tools = [tool for each in listed if (tool := _mended_tool(json.dumps(each)))]
        if len(tools) < len(listed):
            _logger.warning("Tools with no usable name are left out", count=len(listed) - len(tools))
        return {**answer, "tools": tools}
    if message.method == "tools/call" and answer.get("resultType") != "input_required":
        return _mended_result(answer)
    return answer


def mended_schema(schema: Any) -> Any:
    """Without the keywords that JSON Schema can't read. The server is left to judge what they meant."""
    if not isinstance(schema, dict):
        return schema if isinstance(schema, bool) else {}
    kept: dict[str, Any] = {}
    for key, part in schema.items():
        if key in _MAP_KEYS:
            if isinstance(part, dict):
                kept[key] = {name: mended_schema(each) for name, each in part.items()}
        elif key not in _SCHEMA_KEYS:
            if _KEYWORDS.is_valid({key: part}):
                kept[key] = part
        elif isinstance(part, list):
            if part and key in (*_LIST_KEYS, "items"):
                kept[key] = list(map(mended_schema, part))
        elif key not in _LIST_KEYS:
            kept[key] = mended_schema(part)
    return kept


@lru_cache(maxsize=4_096)
def _mended_tool(text: str) -> dict[str, Any] | None:
    tool = json.loads(text)
    name = tool.get("name") if isinstance(tool, dict) else None
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        return None
    takes, gives = mended_schema(tool.get("inputSchema")), mended_schema(tool.pop("outputSchema", None))
    tool["inputSchema"] = {**(takes if isinstance(takes, dict) else {}), "type": "object"}
    if isinstance(gives, dict) and gives.get("type") == "object":
        tool["outputSchema"] = gives
    try:
        types.Tool.model_validate(tool)
    except ValidationError as error:
        for key, *inner in (problem["loc"] for problem in error.errors()):
            # One odd hint must not cost the others, which may be warnings.
            holder, odd = (tool[key], inner[0]) if key == "annotations" and inner else (tool, key)
            holder.pop(odd, None)
    return dict(tool)


def _mended_result(result: dict[str, Any]) -> dict[str, Any]:
    """The call is over, and its result is the only record of an effect."""
    content, structure = result.get("content") or [], result.get("structuredContent")
    blocks = [content] if isinstance(content, str | dict) else content
    mended = {**result, "content": list(map(_mended_block, blocks)) if isinstance(blocks, list) else blocks}
    if not isinstance(structure, dict | None):
        mended["structuredContent"] = {"result": structure}
    return mended


def _mended_block(block: Any) -> Any:
    with suppress(ValidationError):
        return _BLOCK.validate_python(block).model_dump(mode="json", by_alias=True, exclude_none=True)
    return {
        "type": "text",
        "text": block if isinstance(block, str) else json.dumps(block, ensure_ascii=False),
    }

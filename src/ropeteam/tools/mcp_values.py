"""MCP's tools and results as our own values.

They are mended before the SDK checks them, since it refuses a whole message for one odd part.
"""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from jsonschema import Draft7Validator
from mcp import types
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ropeteam.monitoring.logger import Logger
from ropeteam.text.results import structured
from ropeteam.tools.effects import judge_effect
from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.results import MAX_RESULT_BYTES, as_result, is_small
from ropeteam.tools.secrets import secret_parameters
from ropeteam.tools.threads import run_function
from ropeteam.values.action import files_and_links_in
from ropeteam.values.tool import ToolResult, ToolSpec

# Shorter settings, such as `json` or `true`, are ordinary words in a description.
_SHORTEST_MASKED = 8
_DEFINITIONS = frozenset(("$defs", "definitions"))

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


def spec_of(tool: types.Tool, server: McpServer) -> ToolSpec:
    description = server.masked(tool.description or tool.title or "", shortest=_SHORTEST_MASKED).strip()
    hints = tool.annotations or types.ToolAnnotations()
    effect, basis = judge_effect(
        tool.name,
        description,
        tool.input_schema,
        read_only=hints.read_only_hint,
        destructive=hints.destructive_hint,
        trusted=server.trusted,
    )
    returns = tool.output_schema
    if returns and _is_wrapper(returns):
        definitions = {key: part for key, part in returns.items() if key in _DEFINITIONS}
        returns = {**returns["properties"]["result"], **definitions}
    return ToolSpec(
        name=f"{server.name}.{tool.name}",
        description=description,
        parameters=_without_private(tool.input_schema, server),
        returns=_without_private(returns, server) or None,
        effect=effect,
        effect_basis=basis,
        secrets=secret_parameters(tool.input_schema),
        server=server.name,
        home=server.home,
        timeout=server.timeout,
    )


async def result_of(
    result: types.CallToolResult, schema: dict[str, Any] | None, server: McpServer
) -> ToolResult:
    whole = result.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"result_type"})
    if is_small(whole, depth=4):
        return _result_of(whole, schema, server)
    made: ToolResult = await run_function(_result_of, whole, schema, server)
    return made


def _result_of(whole: dict[str, Any], schema: dict[str, Any] | None, server: McpServer) -> ToolResult:
    for part in whole.keys() & {"content", "structuredContent", "_meta"}:
        whole[part] = server.secrets.value(whole[part])
    blocks, structure = whole["content"], whole.get("structuredContent")
    if whole.get("isError"):
        texts, beside = [b for b in blocks if b["type"] == "text"], [b for b in blocks if b["type"] != "text"]
        made = error_result(_content(texts) or structure or "The tool failed and gave no reason.", server)
    elif structure is None:
        made, beside = as_result(_content(blocks)), []
    else:
        is_lone = structure.keys() == {"result"}
        is_wrapped = is_lone and (
            _is_wrapper(schema) if schema else not isinstance(structure["result"], dict)
        )
        value = structure["result"] if is_wrapped else structure
        made, beside = as_result(value), _not_in(value, structure, blocks)
    if len(to_json(beside)) > MAX_RESULT_BYTES:
        beside = [_text_block(f"[What came beside it is over the limit of {MAX_RESULT_BYTES:,} bytes.]")]
    # A result may travel twice, as text and as structure. A lone text was weighed already.
    is_weighed = len(blocks) == 1 and made.value is blocks[0].get("text") and structure is None
    kept = whole if is_weighed or len(to_json(whole)) <= 2 * MAX_RESULT_BYTES else None
    return made.model_copy(update={"beside": tuple(beside), "whole": kept})


def error_result(message: object, server: McpServer) -> ToolResult:
    text = message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)
    return as_result(server.masked(server.secrets.text(text), shortest=_SHORTEST_MASKED), is_error=True)


def _is_wrapper(schema: dict[str, Any]) -> bool:
    """Whether it is the `{"result": …}` that the SDK puts around anything but an object."""
    properties = schema.get("properties")
    return (
        isinstance(properties, dict)
        and list(properties) == ["result"]
        and isinstance(properties["result"], dict)
    )


def _not_in(value: Any, structure: dict[str, Any], blocks: list[Any]) -> list[Any]:
    """Servers repeat their structured content as text: whole, a field of it, or a block for each item."""
    said = [_spelt_by(block["text"]) if block["type"] == "text" else block for block in blocks]
    if isinstance(value, list) and value in (said, [block.get("text") for block in blocks]):
        return []
    held, files = [structure, *structure.values()], files_and_links_in(value)
    return [
        block
        for block, meaning in zip(blocks, said, strict=True)
        if meaning not in held and block.get("text", block) not in held
        if not any(each in files for each in files_and_links_in(block))
    ]


def _spelt_by(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _content(blocks: list[Any]) -> Any:
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    if len(texts) < len(blocks):
        return [block["text"] if block["type"] == "text" else block for block in blocks]
    # Servers send a list of records as a block each; joined, they would no longer be JSON.
    records = [structured(text) for text in texts] if len(texts) > 1 else []
    return records if records and all(isinstance(each, dict) for each in records) else "\n".join(texts)


def _without_private(schema: Any, server: McpServer) -> Any:
    """Servers put their settings into descriptions and defaults. Choices stay, or no call would be valid."""
    if isinstance(schema, list):
        return [_without_private(part, server) for part in schema]
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {}
    for key, part in schema.items():
        if key in ("description", "title") and isinstance(part, str):
            kept[key] = server.masked(part, shortest=_SHORTEST_MASKED)
        elif key in ("default", "examples") and isinstance(part, str | list):
            if server.masked(text := json.dumps(part), shortest=_SHORTEST_MASKED) == text:
                kept[key] = part
        else:
            kept[key] = _without_private(part, server)
    return kept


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
    if isinstance(block, dict) and isinstance(text := block.get("text"), str) and block == _text_block(text):
        return block
    with suppress(ValidationError):
        return _BLOCK.validate_python(block).model_dump(mode="json", by_alias=True, exclude_none=True)
    return _text_block(block if isinstance(block, str) else json.dumps(block, ensure_ascii=False))


def _text_block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}

"""The sandbox as Ropeteam's tools, with the names, descriptions and schemas of `tools.json`."""

import json
from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated

from pydantic import Field

import ropeteam
from benchmarks.workbench.sandbox import Sandbox

IRREVERSIBLE = ("delete_", "send_", "forward_", "reply_")


def tools_of(data: Path, sandbox: Sandbox) -> list[Callable[..., object]]:
    return [_tool(listed, sandbox) for listed in json.loads((data / "tools.json").read_text("utf-8"))]


def _tool(listed: dict, sandbox: Sandbox) -> Callable[..., object]:
    name = listed["name"]

    def call(**arguments: str) -> object:
        return sandbox.call(name, arguments)

    properties = listed["inputSchema"]["properties"]
    call.__name__ = name
    call.__signature__ = Signature([_parameter(key, each["description"]) for key, each in properties.items()])
    effect = "irreversible" if name.rpartition(".")[2].startswith(IRREVERSIBLE) else "write"
    return ropeteam.tool(
        name=name, description=listed["description"], effect=effect if listed["writes"] else "read"
    )(call)


def _parameter(name: str, description: str) -> Parameter:
    """Optional text. The published schemas show no default."""
    field = Field(description=description, json_schema_extra=lambda schema: schema.pop("default", None))
    return Parameter(name, Parameter.KEYWORD_ONLY, default="", annotation=Annotated[str, field])

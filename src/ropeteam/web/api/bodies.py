"""What several routes take and give."""

import asyncio
from typing import Annotated, Any

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ropeteam.planning.plan_file import parse_plan
from ropeteam.text.documents import checked, parse_json, parse_yaml
from ropeteam.values.plan import Plan

PlanFile = dict[str, Any] | list[Any] | str
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Tokens = Annotated[int, Field(ge=0, lt=10**15)]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Body(Fields):
    @model_validator(mode="before")
    @classmethod
    def _plain_json(cls, given: Any) -> Any:
        """Python reads NaN, half an emoji and endless numbers as JSON, and no log could hold them."""
        return checked(given, "Its body")


async def plan_in(file: PlanFile) -> Plan:
    """Text is a plan file's content, never its path."""

    def parsed() -> Plan:
        if not isinstance(file, str):
            return parse_plan(file)
        parse = parse_json if file.lstrip().startswith(("{", "[")) else parse_yaml
        return parse_plan(parse(file, "The plan file"), "The plan file")

    return await asyncio.to_thread(parsed)


def download(content: str | bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)

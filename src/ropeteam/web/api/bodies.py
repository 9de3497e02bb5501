"""What several routes take and give."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Query, Response
from pydantic import BaseModel, ConfigDict

from ropeteam.planning.plan_file import parse_plan
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.views.view import RoomView
from ropeteam.values.documents import parse_json, parse_yaml
from ropeteam.values.plan import Plan
from ropeteam.web.site import ThisSite

PlanFile = dict[str, Any] | list[Any] | str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Problem(Body):
    error: str
    """The cause, and the way out."""


async def plan_in(file: PlanFile) -> Plan:
    """Text is a plan file's content, never its path."""

    def parsed() -> Plan:
        if not isinstance(file, str):
            return parse_plan(file)
        parse = parse_json if file.lstrip().startswith(("{", "[")) else parse_yaml
        return parse_plan(parse(file, "The plan file"), "The plan file")

    return await asyncio.to_thread(parsed)


class Reply:
    """Gives the room back, after waiting for the teammate for as long as the request allows."""

    def __init__(
        self,
        site: ThisSite,
        wait: Annotated[
            float,
            Query(ge=0, le=600, description="Seconds to wait for the teammate to finish or need a person."),
        ] = 0,
    ) -> None:
        self._host, self._wait = site.host, wait

    async def as_it_stands(self, handle: AsyncRoom) -> RoomView:
        await self._host.settle(handle.id, self._wait)
        return await asyncio.to_thread(lambda: handle.view)

    async def going_on(self, handle: AsyncRoom) -> RoomView:
        self._host.wake(handle.id)
        return await self.as_it_stands(handle)


Replying = Annotated[Reply, Depends()]


def download(text: str, name: str, media_type: str) -> Response:
    return Response(
        text, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type
    )

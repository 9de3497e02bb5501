"""The routes of declared commands, and what any command takes and answers."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.handle import Declared, Sender
from ropeteam.room.hosting.host import Host
from ropeteam.room.views.view import RoomView, with_latest
from ropeteam.text.documents import checked
from ropeteam.tools.signatures import read_docstring
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import AsMember, AsOwner

_Seconds = Annotated[
    float, Query(ge=0, le=600, description="Seconds to wait for the teammate to finish or need a person.")
]
_Latest = Annotated[
    int | None,
    Query(ge=0, description="Give only the latest so many actions, notes, messages, questions and ballots."),
]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Body(Fields):
    @model_validator(mode="before")
    @classmethod
    def _plain_json(cls, given: Any) -> Any:
        """Python reads NaN, half an emoji and endless numbers as JSON, and no log could hold them."""
        return checked(given, "Its body")


def download(content: str | bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)


@dataclass(frozen=True)
class Replier:
    """Answers with the room, once the teammate has had the time that the request allows."""

    host: Host
    wait: float
    latest: int | None

    async def as_it_stands(self, handle: AsyncRoom) -> RoomView:
        await self.host.settle(handle.id, self.wait)
        view = await asyncio.to_thread(lambda: handle.view)
        return view if self.latest is None else with_latest(view, self.latest)

    async def going_on(self, handle: AsyncRoom) -> RoomView:
        self.host.wake(handle.id)
        return await self.as_it_stands(handle)


async def _replier(site: ThisSite, wait: _Seconds = 0, latest: _Latest = None) -> Replier:
    return Replier(site.host, wait, latest)


Replying = Annotated[Replier, Depends(_replier)]


def room_router(tag: str, commands: type[Sender], part: str = "") -> APIRouter:
    """With a route for each command of the class that declares one. `part` is its attribute on a room."""
    router = APIRouter(tags=[tag], prefix=f"/rooms/{{room}}/{part}".removesuffix("/"))
    for method in vars(commands).values():
        if (declared := getattr(method, "declared", None)) and declared.route:
            _add_route(router, method, declared, part)
    return router


def _add_route(router: APIRouter, method: Callable[..., Any], declared: Declared, part: str) -> None:
    """It answers with the room, unless the method gives a value of its own."""
    verb, _, path = declared.route.partition(" ")
    signature, name = inspect.signature(method), f"{part}_{method.__name__}".removeprefix("_")
    about, described = read_docstring(inspect.getdoc(method) or "")
    _, *parameters = signature.parameters.values()
    takes: dict[str, Any] = {each.name: each.annotation for each in parameters if f"{{{each.name}}}" in path}
    fields: dict[str, Any] = {
        each.name: (
            each.annotation,
            Field(... if each.default is each.empty else each.default, description=described.get(each.name)),
        )
        for each in parameters
        if each.name not in takes
    }
    if fields:
        takes["body"] = create_model(name.title().replace("_", ""), __base__=Body, **fields)
    gives = signature.return_annotation
    gives_room = not (inspect.isclass(gives) and issubclass(gives, BaseModel))
    takes |= {"handle": AsOwner if declared.owner_only else AsMember, "site": ThisSite}
    takes |= {"reply": Replying} if gives_room else {}

    async def route(
        handle: AsyncRoom,
        site: ThisSite,
        reply: Replier | None = None,
        body: Body | None = None,
        **named: str,
    ) -> Any:
        send = getattr(getattr(handle, part) if part else handle, method.__name__)
        result = await send(**named, **dict(body or ()))
        if declared.wakes:
            site.host.wake(handle.id)
        return await reply.as_it_stands(handle) if reply else result

    # FastAPI reads the path's values, the body and the dependencies off the signature.
    vars(route)["__signature__"] = inspect.Signature(
        [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=kind)
            for key, kind in takes.items()
        ]
    )
    router.add_api_route(
        path,
        route,
        methods=[verb],
        name=name,
        summary=method.__name__.replace("_", " ").title(),
        description=f"{about} Owner only." if declared.owner_only else about,
        status_code=declared.status,
        response_model=RoomView if gives_room else gives,
    )

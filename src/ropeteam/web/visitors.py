"""Who sends a request, how they sign in and out, and the dependencies that check membership and role."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ropeteam.room.access import MOST_DAYS, token_holder
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import OWNER, Role
from ropeteam.room.refusals import NoSuchRoom, NotAllowed
from ropeteam.store import tokens
from ropeteam.web.rates import vouch
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.streams import Latest

COOKIE = "ropeteam"
_MOST_TOKENS = 40
_NO_TOKEN = (
    "Open the sign-in link that `ropeteam serve` printed, or the invitation that you were sent. "
    "For the HTTP API, send its last part as a bearer token."
)
_TOKEN_ENDED = (
    "Your link or token opens nothing here: it may have expired or been revoked, or its room was deleted. "
    "Ask the owner for a new invitation, or use the link that `ropeteam serve` printed."
)
_LINK_ENDED = "That link has expired or was revoked. Ask the owner for a new one."

_bearer = HTTPBearer(auto_error=False, description="The last part of a sign-in or invitation link.")
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Visitor:
    """A browser may hold the owner's token, invitations to several rooms, or both."""

    tokens: Sequence[str]
    members: dict[str | None, str]
    """Their name in each room, in the order in which they opened the links. The later of two counts."""

    @property
    def is_owner(self) -> bool:
        return None in self.members

    @property
    def rooms(self) -> list[str] | None:
        """None for all of them."""
        return None if self.is_owner else [room for room in self.members if room]

    async def enter(self, site: Site, room: str, role: Role = "observer") -> AsyncRoom:
        member = OWNER if self.is_owner else self.members.get(room)
        if member is None:
            raise NoSuchRoom(room)  # Outsiders don't learn which rooms exist.
        handle = await site.host.room(room, member)
        handle.require(role)
        return handle

    def follow(
        self, site: Site, look: Callable[["Visitor"], Awaitable[Latest]], topics: Collection[str] | None
    ) -> Response:
        """A stream, which checks their tokens again before everything that it sends."""

        async def checked_look() -> Latest:
            return await look(await identify(site, self.tokens))

        return site.pulse.stream(checked_look, topics)


async def identify(site: Site, given: Sequence[str]) -> Visitor:
    study = site.offer.only_study
    holders = await asyncio.to_thread(tokens.holders, site.database, given, study) if given else []
    if not holders:
        raise HTTPException(401, _TOKEN_ENDED if given else _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
    latest = {holder.room: holder for holder in holders}
    return Visitor(given, {each.room: each.member for each in holders if each is latest[each.room]})


def cookie_tokens(request: Request) -> list[str]:
    return [token for token in request.cookies.get(COOKIE, "").split(".") if token][-_MOST_TOKENS:]


def keep_in_cookie(response: Response, site: Site, name: str, value: str) -> None:
    is_https = site.address.url.startswith("https:")
    response.set_cookie(name, value, MOST_DAYS * 86_400, httponly=True, samesite="lax", secure=is_https)


async def visitor_of(
    request: Request, site: ThisSite, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visitor:
    if isinstance(admitted := getattr(request.state, "visitor", None), Visitor):
        return admitted  # By a study's gate.
    visitor = await identify(site, [bearer.credentials] if bearer else cookie_tokens(request))
    vouch(request.scope, min(f"{room or ''}/{member}" for room, member in visitor.members.items()))
    return visitor


Anyone = Annotated[Visitor, Depends(visitor_of)]


async def _owner(visitor: Anyone) -> Visitor:
    if not visitor.is_owner:
        raise NotAllowed("Only the owner may do that.")
    return visitor


async def within_the_study(request: Request, _: Anyone) -> None:
    """For a study's server: its own rooms, and nothing that the database's owner has beside them."""
    route = request.scope["route"].path.removeprefix("/api")
    is_in_a_room = route.startswith("/rooms/{room}") and not route.endswith("/again")
    if not (is_in_a_room or (request.method, route) == ("GET", "/rooms")):
        raise NotAllowed("A study's server reaches that study and nothing else. Use `ropeteam serve`.")


def _room_for(role: Role) -> Callable[..., Awaitable[AsyncRoom]]:
    async def entered(room: str, visitor: Anyone, site: ThisSite) -> AsyncRoom:
        return await visitor.enter(site, room, role)

    return entered


OWNER_ONLY = [Depends(_owner)]
AsObserver = Annotated[AsyncRoom, Depends(_room_for("observer"))]
AsMember = Annotated[AsyncRoom, Depends(_room_for("member"))]
AsOwner = Annotated[AsyncRoom, Depends(_room_for("owner"))]


@router.get("/enter/{token}")
def enter(token: str, request: Request, site: ThisSite) -> Response:
    try:
        holder = token_holder(site.database, token, site.offer.only_study)
    except NotAllowed:
        raise HTTPException(401, _LINK_ENDED) from None
    response, token = RedirectResponse(f"/rooms/{holder.room}" if holder.room else "/", 303), token.strip()
    # Tokens that this server doesn't know stay: cookies are shared with servers on other ports.
    kept = [*(each for each in cookie_tokens(request) if each != token), token][-_MOST_TOKENS:]
    keep_in_cookie(response, site, COOKIE, ".".join(kept))
    return response


@router.post("/sign-out")
async def sign_out() -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE, httponly=True)
    return response

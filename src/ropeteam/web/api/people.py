"""Invitations and standing permissions. All but leaving is the owner's."""

import asyncio

from fastapi import APIRouter, Request
from pydantic import Field, FiniteFloat

from ropeteam.execution.permissions import Permission
from ropeteam.room import standing
from ropeteam.room.access import INVITATION_DAYS
from ropeteam.room.async_room import AsyncRoom
from ropeteam.web.api.bodies import Body
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.visitors import OWNER_ONLY, AsObserver, AsOwner

router = APIRouter(tags=["People and permissions"])


class NewInvitation(Body):
    name: str
    observer: bool = False
    """Whether they only watch."""
    days: float = INVITATION_DAYS
    """How long the invitation lasts."""


class Invitation(Body):
    member: str
    token: str
    link: str


class NewPermission(Body):
    action: str
    """Calls like this action are allowed: the same tool and, unless widened, the same values."""
    everywhere: bool = False
    """In all your rooms, not just this one."""
    any_value: tuple[str, ...] = ()
    """Arguments to leave free."""
    up_to: dict[str, FiniteFloat] = Field(default_factory=dict)
    """Arguments that may be any number from 0 up to a limit."""


@router.post("/rooms/{room}/invitations", status_code=201)
async def invite(body: NewInvitation, request: Request, site: ThisSite, handle: AsOwner) -> Invitation:
    """Invite someone to this room. The link is shown only now, and replaces their last one. Owner only."""
    name = body.name.strip()
    token = await handle.invite(name, observer=body.observer, days=body.days)
    _take_note(site, handle)
    site.pulse.beat()
    return Invitation(member=name, token=token, link=site.address.link(token, str(request.base_url)))


@router.delete("/rooms/{room}/invitations/{name}")
async def revoke_invitation(name: str, site: ThisSite, handle: AsOwner) -> dict[str, str]:
    """Revoke an invitation, which also closes that person's open pages and streams. Owner only."""
    await handle.uninvite(name)
    _take_note(site, handle)
    return {"uninvited": name}


@router.post("/rooms/{room}/leave")
async def leave(site: ThisSite, handle: AsObserver) -> dict[str, str]:
    """Leave the room, which ends your invitation. Nothing waits for you any more."""
    await handle.leave()
    _take_note(site, handle)
    return {"left": handle.id}


@router.post("/rooms/{room}/permissions", status_code=201)
async def allow(body: NewPermission, handle: AsOwner) -> Permission:
    """Always allow calls like an action, from now on. Owner only."""
    return await handle.allow(
        body.action, everywhere=body.everywhere, any_value=body.any_value, up_to=body.up_to
    )


@router.get("/permissions", dependencies=OWNER_ONLY)
async def list_permissions(site: ThisSite) -> dict[str, tuple[Permission, ...]]:
    """Your standing permissions. Owner only."""
    return {"permissions": await asyncio.to_thread(standing.listed, site.database)}


@router.delete("/permissions/{permission}", dependencies=OWNER_ONLY)
async def revoke_permission(permission: str, site: ThisSite) -> dict[str, str]:
    """Take back a standing permission. Owner only."""
    await asyncio.to_thread(standing.revoke, site.database, permission)
    site.pulse.beat()
    return {"revoked": permission}


def _take_note(site: Site, handle: AsyncRoom) -> None:
    """Who is in the room bears on its shared work. It is no reason to go on with a paused room."""
    if handle.view.status != "paused":
        site.host.wake(handle.id)

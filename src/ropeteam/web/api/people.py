"""Inviting people to a room, and leaving it."""

import asyncio

from fastapi import APIRouter, Request

from ropeteam.room.access import INVITATION_DAYS
from ropeteam.room.async_room import AsyncRoom
from ropeteam.store import notices
from ropeteam.web.api.bodies import Body, Fields
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.visitors import AsObserver, AsOwner

router = APIRouter(tags=["People and permissions"])


class NewInvitation(Body):
    name: str
    observer: bool = False
    """Whether they only watch."""
    days: float = INVITATION_DAYS
    """How long the invitation lasts."""


class Invitation(Fields):
    member: str
    token: str
    link: str


@router.post("/rooms/{room}/invitations", status_code=201)
async def invite(body: NewInvitation, request: Request, site: ThisSite, handle: AsOwner) -> Invitation:
    """Invite someone to this room. The link is shown only now, and replaces their last one. Owner only."""
    name = body.name.strip()
    token = await handle.invite(name, observer=body.observer, days=body.days)
    _take_note(site, handle)
    await asyncio.to_thread(notices.announce, site.database, handle.id)  # Its settings show the new expiry.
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


def _take_note(site: Site, handle: AsyncRoom) -> None:
    """Who is in the room bears on its shared work. It is no reason to go on with a paused room."""
    if handle.view.status != "paused":
        site.host.wake(handle.id)

"""The people whom the owner knows, inviting them to a room, leaving it, and standing permissions."""

import asyncio

from fastapi import APIRouter, Request

from ropeteam.oversight.permissions import Permission
from ropeteam.room import people, permissions
from ropeteam.room.access import INVITATION_DAYS
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.owner_commands import OwnerCommands
from ropeteam.store import notices
from ropeteam.web.api.commands import Body, Fields, room_router
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.visitors import OWNER_ONLY, AsObserver, AsOwner

router = APIRouter(tags=["People and permissions"])
commands = room_router("People and permissions", OwnerCommands)


class NewInvitation(Body):
    name: str = ""
    """What they are called. Without `person`, they are someone new."""
    person: str | None = None
    """The id of someone whom you know, who brings their lessons and profile."""
    observer: bool = False
    """Whether they only watch."""
    days: float = INVITATION_DAYS
    """How long the invitation lasts."""


class Invitation(Fields):
    member: str
    """Their name in the room. It has a number where someone else has had that name there."""
    person: str
    token: str
    link: str


class Naming(Body):
    name: str


@router.get("/people", dependencies=OWNER_ONLY)
def list_people(site: ThisSite) -> dict[str, list[people.Person]]:
    """The people whom you know, those of the newest rooms first. Owner only."""
    return {"people": people.listed(site.database)}


@router.put("/people/{person}", dependencies=OWNER_ONLY)
async def rename_person(person: str, body: Naming, site: ThisSite) -> people.Person:
    """Name yourself, as `owner`, or someone else for the rooms that they join from now on. Owner only."""
    renamed = await asyncio.to_thread(people.rename, site.database, person, body.name)
    site.pulse.beat()
    return renamed


@router.post("/rooms/{room}/invitations", status_code=201)
async def invite(body: NewInvitation, request: Request, site: ThisSite, handle: AsOwner) -> Invitation:
    """Invite someone. The link is shown only now, and replaces that person's last one here. Owner only."""
    made = await handle.add_member(body.name, person=body.person, observer=body.observer, days=body.days)
    _take_note(site, handle)
    await asyncio.to_thread(notices.announce, site.database, handle.id)  # Its settings show the new expiry.
    return Invitation(**made.model_dump(), link=site.address.link(made.token, str(request.base_url)))


@router.delete("/rooms/{room}/invitations/{name:path}")
async def revoke_invitation(name: str, site: ThisSite, handle: AsOwner) -> dict[str, str]:
    """Revoke an invitation, by name in this room or by id. It closes their pages and streams. Owner only."""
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


@router.get("/permissions", dependencies=OWNER_ONLY)
def list_permissions(site: ThisSite) -> dict[str, tuple[Permission, ...]]:
    """Your standing permissions. Owner only."""
    return {"permissions": permissions.listed(site.database)}


@router.delete("/permissions/{permission}", dependencies=OWNER_ONLY)
async def revoke_permission(permission: str, site: ThisSite) -> dict[str, str]:
    """Take back a standing permission. Owner only."""
    await asyncio.to_thread(permissions.revoke, site.database, permission)
    site.pulse.beat()
    return {"revoked": permission}

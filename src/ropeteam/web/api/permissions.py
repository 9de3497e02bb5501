"""The owner's standing permissions."""

import asyncio

from fastapi import APIRouter
from pydantic import Field, FiniteFloat

from ropeteam.oversight.permissions import Permission
from ropeteam.room import outside, standing
from ropeteam.web.api.bodies import Body
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import OWNER_ONLY, AsOwner

router = APIRouter(tags=["People and permissions"])


class NewPermission(Body):
    action: str
    """Calls like this action are allowed: the same tool and, unless widened, the same values."""
    everywhere: bool = False
    """In all your rooms, not just this one."""
    any_value: tuple[str, ...] = ()
    """Arguments to leave free."""
    up_to: dict[str, FiniteFloat] = Field(default_factory=dict)
    """Arguments that may be any number from 0 up to a limit."""
    repeats: bool = False
    """At a gate: also send a call that the agent has made before."""


@router.post("/rooms/{room}/permissions", status_code=201)
async def allow(body: NewPermission, handle: AsOwner, site: ThisSite) -> Permission:
    """Always allow calls like an action, from now on. Owner only."""
    permission = await handle.allow(
        body.action,
        everywhere=body.everywhere,
        any_value=body.any_value,
        up_to=body.up_to,
        repeats=body.repeats,
    )
    site.host.wake(handle.id)
    return permission


@router.get("/permissions", dependencies=OWNER_ONLY)
async def list_permissions(site: ThisSite) -> dict[str, tuple[Permission, ...]]:
    """Your standing permissions. Owner only."""
    return {"permissions": await asyncio.to_thread(standing.listed, site.database)}


@router.delete("/permissions/{permission}", dependencies=OWNER_ONLY)
async def revoke_permission(permission: str, site: ThisSite) -> dict[str, str]:
    """Take back a standing permission. Owner only."""
    await asyncio.to_thread(outside.revoke_permission, site.database, permission)
    site.pulse.beat()
    return {"revoked": permission}

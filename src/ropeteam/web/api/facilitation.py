"""Taking a group through its phases, and the teammate's role in it."""

from fastapi import APIRouter

from ropeteam.group.facilitation.talk import Phase
from ropeteam.room.facilitation.events import TeammateRole
from ropeteam.room.views.view import RoomView
from ropeteam.web.api.bodies import Body
from ropeteam.web.api.replies import Replying
from ropeteam.web.visitors import AsMember, AsOwner

router = APIRouter(tags=["Facilitation"], prefix="/rooms/{room}/facilitation")


class FirstPosition(Body):
    text: str
    facts: str = ""
    """What you know that the others may not, a point to a line."""


class SeenPhase(Body):
    phase: Phase | None = None
    """The phase that you mean. If the group has left it meanwhile, the answer is 409."""


class RoleChoice(Body):
    role: TeammateRole
    uses_model: bool | None = None
    """False keeps the facilitator from every language model."""


class PhaseChoice(Body):
    phase: Phase
    option: str | None = None
    """For deciding and decided: the option that you pick, by its words or its id on the board."""


class Brief(Body):
    member: str
    text: str


@router.put("/position")
async def give_position(body: FirstPosition, handle: AsMember, reply: Replying) -> RoomView:
    """Say privately where you stand. The others learn only that you have."""
    await handle.facilitation.give_position(body.text, body.facts)
    return await reply.going_on(handle)


@router.post("/ready")
async def be_ready(body: SeenPhase, handle: AsMember, reply: Replying) -> RoomView:
    """Say that you have nothing to add in this phase."""
    await handle.facilitation.ready(body.phase)
    return await reply.going_on(handle)


@router.put("/role")
async def set_role(body: RoleChoice, handle: AsOwner, reply: Replying) -> RoomView:
    """Make the teammate the facilitator, a member, or silent. Owner only."""
    await handle.facilitation.set_role(**dict(body))
    return await reply.going_on(handle)


@router.post("/skip")
async def skip_phase(body: SeenPhase, handle: AsOwner, reply: Replying) -> RoomView:
    """Go on to the next phase. Owner only."""
    await handle.facilitation.skip(body.phase)
    return await reply.going_on(handle)


@router.put("/phase")
async def go_to_phase(body: PhaseChoice, handle: AsOwner, reply: Replying) -> RoomView:
    """Skip or return to a phase. Owner only."""
    await handle.facilitation.go_to(body.phase, body.option)
    return await reply.going_on(handle)


@router.post("/briefs")
async def give_brief(body: Brief, handle: AsOwner, reply: Replying) -> RoomView:
    """Give one member something to read that no other sees. Owner only."""
    await handle.facilitation.brief(body.member, body.text)
    return await reply.going_on(handle)

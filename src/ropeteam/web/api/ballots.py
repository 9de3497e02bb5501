"""Opening ballots, voting, and revising on the result."""

from fastapi import APIRouter
from pydantic import Field

from ropeteam.group.ballot import Kind, Method, Stance
from ropeteam.room.views.view import RoomView
from ropeteam.web.api.bodies import Body
from ropeteam.web.api.replies import Replying
from ropeteam.web.visitors import AsMember

router = APIRouter(tags=["Ballots"])


class NewBallot(Body):
    about: Kind
    """With no text or options, the room's own plan, assignment, answer or board."""
    text: str = ""
    options: tuple[str, ...] = ()
    title: str = ""
    method: Method | None = None
    """By default, criteria are scored, options ranked, and all else approved."""
    criteria: tuple[str, ...] = ()
    quorum: int | None = None
    """How many must vote. By default, more than half."""
    seconds: float | None = None
    """How long it stays open. By default, until all have voted."""
    veto: bool = False
    """Whether one objection is enough to block."""
    revise: bool = True
    """Whether the teammate revises what is turned down, without being asked."""


class NewVote(Body):
    stance: Stance | None = None
    reason: str = ""
    """An objection needs one."""
    ranking: list[str | list[str]] | dict[str, float] = Field(default_factory=list)
    """Options from best to worst with equals in one list, or each option's place."""
    scores: dict[str, float | dict[str, float]] = Field(default_factory=dict)
    """From 1 to 5: by criterion, or by option and then criterion."""


class Revision(Body):
    text: str = ""
    options: tuple[str, ...] = ()


@router.post("/rooms/{room}/ballots", status_code=201)
async def open_ballot(body: NewBallot, handle: AsMember, reply: Replying) -> RoomView:
    """Put something to a ballot. It is the last in the room's `ballots`."""
    await handle.ballots.open(**dict(body))
    return await reply.going_on(handle)


@router.post("/rooms/{room}/ballots/{ballot}/votes")
async def vote(ballot: str, body: NewVote, handle: AsMember, reply: Replying) -> RoomView:
    """Vote, or change your vote. It stays sealed until the ballot closes."""
    await handle.ballots.vote(ballot, **dict(body))
    return await reply.going_on(handle)


@router.post("/rooms/{room}/ballots/{ballot}/close")
async def close_ballot(ballot: str, handle: AsMember, reply: Replying) -> RoomView:
    """Count the votes so far. For the owner, or whoever opened it."""
    await handle.ballots.close_early(ballot)
    return await reply.going_on(handle)


@router.post("/rooms/{room}/ballots/{ballot}/withdraw")
async def withdraw_ballot(ballot: str, handle: AsMember, reply: Replying) -> RoomView:
    """Drop an open ballot uncounted, or as the owner, set aside one that turned its subject down."""
    await handle.ballots.withdraw(ballot)
    return await reply.going_on(handle)


@router.post("/rooms/{room}/ballots/{ballot}/revision")
async def revise_ballot(ballot: str, body: Revision, handle: AsMember, reply: Replying) -> RoomView:
    """Start a new round on your own wording. With none, the teammate revises on the objections."""
    await handle.ballots.revise(ballot, body.text, options=body.options)
    return await reply.going_on(handle)

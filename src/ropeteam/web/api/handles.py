"""The routes of a room's five parts. Most are their handles' commands; those here do more than pass on."""

import asyncio
import base64
import math
from typing import Literal

from fastapi import HTTPException, Response
from pydantic import Field

from ropeteam.agency.partner.dials import Control, Setting
from ropeteam.agency.partner.scenarios import shipped_scenario
from ropeteam.agency.scores import FEATURES, TurnScore, by_speaker
from ropeteam.group.delegation.cells import days_in, items_in, skills_in
from ropeteam.group.delegation.work import USUAL_LEVEL, Level, Time
from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.images import image_from
from ropeteam.reliance.advice.interventions import Name
from ropeteam.reliance.advice.question import Kind, Question
from ropeteam.room.advice.handle import AdviceHandle, GivenAnswer
from ropeteam.room.advice.rules import DEFAULT_INTERVENTION
from ropeteam.room.ballots.handle import BallotsHandle
from ropeteam.room.discussion.handle import DiscussionHandle
from ropeteam.room.facilitation.handle import FacilitationHandle
from ropeteam.room.handle import Text
from ropeteam.room.team.handle import TeamHandle
from ropeteam.room.views.view import RoomView
from ropeteam.tables import Upload
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image
from ropeteam.web.api.commands import Body, Replying, download, room_router
from ropeteam.web.site import ThisSite
from ropeteam.web.templating import page
from ropeteam.web.visitors import AsMember, AsObserver, AsOwner

advice = room_router("Advice", AdviceHandle, "advice")
discussion = room_router("Discussion", DiscussionHandle, "discussion")
facilitation = room_router("Facilitation", FacilitationHandle, "facilitation")
team = room_router("Team", TeamHandle, "team")
ROUTERS = [advice, discussion, facilitation, team, room_router("Ballots", BallotsHandle, "ballots")]


class NewQuestion(Body):
    text: str
    choices: tuple[str, ...] = ()
    """Empty ones are left out."""
    kind: Kind | None = None
    """Read from the question by default."""
    passage: str = ""
    image: str | None = None
    """An image file in base64, or as a data URL."""
    intervention: Name = DEFAULT_INTERVENTION
    answer_first: bool = False
    """Whether each member answers alone, then sees the advice, then answers again."""
    advice: Advice | None = None
    """Prepared advice, in place of the model's."""
    truth: GivenAnswer | None = None
    sealed: bool = False
    """Whether the truth is kept from everyone."""


@advice.post("/questions", status_code=201)
async def ask_question(body: NewQuestion, handle: AsMember, reply: Replying) -> RoomView:
    """Ask for advice. The question is the last in `advice.questions`."""
    image = await asyncio.to_thread(_image_in, body.image) if body.image else None
    choices = [choice for choice in body.choices if choice.strip()]
    await handle.advice.ask(
        Question.of(body.text, choices, kind=body.kind, passage=body.passage, image=image),
        intervention=body.intervention,
        answer_first=body.answer_first,
        advice=body.advice,
        truth=body.truth,
        sealed=body.sealed,
    )
    return await reply.going_on(handle)


@advice.get("/questions/{question}/image", response_class=Response)
async def show_image(question: str, handle: AsObserver) -> Response:
    """The question's image."""
    if (image := handle.advice.image(question)) is None:
        raise HTTPException(404, "There is no such question with an image.")
    return Response(image.content, media_type=image.media_type)


@advice.get("/trials.csv", response_class=Response)
async def download_trials(handle: AsObserver) -> Response:
    """A table for `ropeteam reliance`: everyone's trials for the owner, and their own for a member."""
    table = await handle.advice.trials_table()
    return download(table, f"trials-{handle.id}.csv", "text/csv")


def _image_in(text: str) -> Image:
    try:
        content = base64.b64decode(text.rpartition(",")[2])
    except ValueError:
        raise BadInput("The image is not in base64.") from None
    return image_from(content)


class ChosenScenario(Body):
    name: str
    """One that ships with Ropeteam: furniture."""


class DialChange(Body):
    preset: str | None = None
    """follower, adviser, equal or leader. Single dials apply on top of it."""
    intentionality: Setting | None = None
    motivation: Setting | None = None
    self_efficacy: Setting | None = None
    self_regulation: Setting | None = None
    control: Control | None = None
    hidden: bool | None = None
    """Whether to keep the dials and the scores from all but the owner. Owner only."""


@discussion.post("/scenario")
async def lay_out_scenario(body: ChosenScenario, handle: AsMember, reply: Replying) -> RoomView:
    """Put a scenario's topics and options on the board."""
    await handle.discussion.lay_out(shipped_scenario(body.name))
    return await reply.going_on(handle)


@discussion.patch("/dials")
async def set_dials(body: DialChange, handle: AsMember, reply: Replying) -> RoomView:
    """Set how much agency the teammate speaks with, from its next message on."""
    await handle.discussion.set_dials(**body.model_dump(exclude_none=True))
    return await reply.going_on(handle)


@discussion.get("/scores")
async def list_scores(handle: AsObserver) -> dict[str, list[TurnScore]]:
    """The agency in each of the latest 200 messages, by the fast scorer."""
    return {"turns": await handle.discussion.scores()}


@discussion.get("/chart", include_in_schema=False)
async def show_chart(handle: AsObserver, me: str = "") -> Response:
    scores = await handle.discussion.scores()
    values = {"scores": scores, "speakers": by_speaker(scores), "features": FEATURES, "me": me}
    return await page("parts/agency_chart.html", owner_name=handle.owner_name, **values)


class ProfileChange(Body):
    """What is left out stays."""

    skills: dict[str, Level | None] | Text = Field(default_factory=dict)
    """Levels from 0 to 1, where null forgets a skill. Or as typed: `design: 0.9, writing`."""
    level: Level = USUAL_LEVEL
    """For skills that are typed with no level."""
    wants: list[str] | Text | None = None
    avoids: list[str] | Text | None = None
    hours: Time | Literal[""] | None = None
    """The most hours for one goal. Empty lifts the limit."""
    away: Text | None = None
    """Days, such as `2027-01-04, 2027-02-01 to 2027-02-05`."""


class NewMember(ProfileChange):
    name: str = ""
    person: str | None = None
    """The id of someone whom you know, who brings their profile."""


class Tables(Body):
    team: str | None = None
    """The text of a team table, as CSV or pasted from a spreadsheet."""
    tasks: str | None = None


@team.put("/profiles/{name:path}")
async def change_profile(name: str, body: ProfileChange, handle: AsMember, reply: Replying) -> RoomView:
    """Correct your profile, or as the owner that of someone who is not in the room."""
    await handle.team.declare(
        skills_in(body.skills, body.level) if isinstance(body.skills, str) else body.skills,
        wants=items_in(body.wants) if isinstance(body.wants, str) else body.wants,
        avoids=items_in(body.avoids) if isinstance(body.avoids, str) else body.avoids,
        hours=math.inf if isinstance(body.hours, str) else body.hours,
        away=None if body.away is None else days_in(body.away),
        member=name,
    )
    return await reply.going_on(handle)


@team.post("/profiles")
async def add_person(body: NewMember, handle: AsOwner, reply: Replying) -> RoomView:
    """Put someone on the team without inviting them. Owner only."""
    if not (body.name or body.person):
        raise BadInput("Give a name, or pick someone whom you know.")
    name = body.name if body.person is None else await handle.team.add_person(body.person, body.name)
    return await change_profile(name, body, handle, reply)


@team.delete("/profiles/{name:path}")
async def leave_team(name: str, handle: AsMember, site: ThisSite) -> dict[str, str]:
    """Leave the room, or as the owner take someone off the team. Their open steps are shared out again."""
    await handle.team.leave(name)
    site.host.wake(handle.id)
    return {"left": name}


@team.post("/tables")
async def load_tables(body: Tables, handle: AsOwner, reply: Replying) -> RoomView:
    """Add people, steps or both from tables. Owner only."""
    texts = (body.team, body.tasks)
    given = (Upload("that you gave", text.encode()) if text else None for text in texts)
    await handle.team.load(*given)
    return await reply.going_on(handle)


@team.get("/assignments.csv", response_class=Response)
def export_csv(handle: AsObserver) -> Response:
    """A row for each person on each step."""
    return download(handle.team.as_csv(), f"assignments-{handle.id}.csv", "text/csv")


@team.get("/assignments.ics", response_class=Response)
def export_calendar(handle: AsObserver, member: str | None = None) -> Response:
    """Everyone's steps as iCalendar, or one member's."""
    return download(handle.team.as_icalendar(member), f"assignments-{handle.id}.ics", "text/calendar")

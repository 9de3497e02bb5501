"""Lessons. Everyone reads and changes their own, and nobody else's."""

import asyncio

from fastapi import APIRouter

from ropeteam.room import lessons
from ropeteam.room.events import OWNER
from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.values.lesson import Lesson
from ropeteam.web.api.bodies import Body
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import Anyone, Visitor

router = APIRouter(tags=["Lessons"])


class NewLesson(Body):
    text: str
    """In your own words, such as "Never book before 9"."""


def lessons_of(database: Database, visitor: Visitor) -> list[Lesson]:
    """It blocks."""
    return [each for name in _names(visitor) for each in lessons.listed(database, name)]


@router.get("/lessons")
async def list_lessons(site: ThisSite, visitor: Anyone) -> dict[str, list[Lesson]]:
    """Your lessons, oldest first."""
    return {"lessons": await asyncio.to_thread(lessons_of, site.database, visitor)}


@router.post("/lessons", status_code=201)
async def add_lesson(body: NewLesson, site: ThisSite, visitor: Anyone) -> lessons.Kept:
    """Teach a lesson for your later rooms. It replaces any that it contradicts."""
    kept = await asyncio.to_thread(lessons.add, site.database, _names(visitor)[0], body.text)
    await asyncio.to_thread(_announce, site.database, visitor)
    return kept


@router.delete("/lessons/{lesson}")
async def forget_lesson(lesson: str, site: ThisSite, visitor: Anyone) -> dict[str, str]:
    """Delete one of your lessons."""
    own = await asyncio.to_thread(lessons_of, site.database, visitor)
    member = next((each.member for each in own if each.id == lesson), _names(visitor)[0])
    await asyncio.to_thread(lessons.forget, site.database, member, lesson)
    await asyncio.to_thread(_announce, site.database, visitor)
    return {"forgotten": lesson}


def _announce(database: Database, visitor: Visitor) -> None:
    """A member's home page follows their rooms, and the owner's any topic."""
    for topic in visitor.rooms or ["lessons"]:
        notices.announce(database, topic)


def _names(visitor: Visitor) -> list[str]:
    """A browser may hold invitations under several names."""
    return [OWNER] if visitor.is_owner else sorted(set(visitor.members.values()))

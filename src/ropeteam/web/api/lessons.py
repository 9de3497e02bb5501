"""Lessons. Everyone reads and changes their own, and nobody else's."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter

from ropeteam.room import lessons
from ropeteam.room.refusals import NotAllowed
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
    return list(lessons.listed(database, _learner(database, visitor)))


@router.get("/lessons")
async def list_lessons(site: ThisSite, visitor: Anyone) -> dict[str, list[Lesson]]:
    """Your lessons, oldest first."""
    return {"lessons": await asyncio.to_thread(lessons_of, site.database, visitor)}


@router.post("/lessons", status_code=201)
async def add_lesson(body: NewLesson, site: ThisSite, visitor: Anyone) -> lessons.Kept:
    """Teach a lesson for your later rooms. Where two disagree, the newer wins."""
    learner = await asyncio.to_thread(_learner, site.database, visitor)
    kept = await asyncio.to_thread(lessons.add, site.database, learner, body.text)
    await asyncio.to_thread(_announce, site.database, visitor)
    return kept


@router.delete("/lessons/{lesson}")
async def forget_lesson(lesson: str, site: ThisSite, visitor: Anyone) -> dict[str, str]:
    """Delete one of your lessons."""
    learner = await asyncio.to_thread(_learner, site.database, visitor)
    await asyncio.to_thread(lessons.forget, site.database, learner, lesson)
    await asyncio.to_thread(_announce, site.database, visitor)
    return {"forgotten": lesson}


@router.post("/lessons/{lesson}/undo")
async def undo_lesson(lesson: str, site: ThisSite, visitor: Anyone) -> lessons.Undone:
    """Delete one of your lessons, and bring back those that it replaced."""
    learner = await asyncio.to_thread(_holder, site.database, visitor, lesson)
    undone = await asyncio.to_thread(lessons.undo, site.database, learner, lesson)
    await asyncio.to_thread(_announce, site.database, visitor)
    return undone


def _holder(database: Database, visitor: Visitor, lesson: str) -> lessons.Learner:
    """A room's page offers the undo to whoever the visitor is in that room."""
    for room, member in visitor.members.items():
        with suppress(NotAllowed):
            learner = lessons.learner_in(database, room, member)
            if lessons.can_undo(database, learner, lesson):
                return learner
    return _learner(database, visitor)


def _announce(database: Database, visitor: Visitor) -> None:
    """A member's home page follows their rooms, and the owner's any topic."""
    for topic in visitor.rooms or ["lessons"]:
        notices.announce(database, topic)


def _learner(database: Database, visitor: Visitor) -> lessons.Learner:
    """A browser may hold several people's invitations. It is the one whose link it opened last."""
    room = None if visitor.is_owner else [*visitor.members][-1]
    return lessons.learner_in(database, room, visitor.members[room])

"""Lessons. Everyone reads and changes their own, and nobody else's."""

from contextlib import suppress

from fastapi import APIRouter

from ropeteam.room import lessons
from ropeteam.room.refusals import NotAllowed
from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.values.lesson import Lesson
from ropeteam.web.api.commands import Body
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
def list_lessons(site: ThisSite, visitor: Anyone) -> dict[str, list[Lesson]]:
    """Your lessons, oldest first."""
    return {"lessons": lessons_of(site.database, visitor)}


@router.post("/lessons", status_code=201)
def add_lesson(body: NewLesson, site: ThisSite, visitor: Anyone) -> lessons.Kept:
    """Teach a lesson for your later rooms. Where two disagree, the newer wins."""
    kept = lessons.add(site.database, _learner(site.database, visitor), body.text)
    _announce(site.database, visitor)
    return kept


@router.delete("/lessons/{lesson}")
def forget_lesson(lesson: str, site: ThisSite, visitor: Anyone) -> dict[str, str]:
    """Delete one of your lessons."""
    lessons.forget(site.database, _learner(site.database, visitor), lesson)
    _announce(site.database, visitor)
    return {"forgotten": lesson}


@router.post("/lessons/{lesson}/undo")
def undo_lesson(lesson: str, site: ThisSite, visitor: Anyone) -> lessons.Undone:
    """Delete one of your lessons, and bring back those that it replaced."""
    undone = lessons.undo(site.database, _holder(site.database, visitor, lesson), lesson)
    _announce(site.database, visitor)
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

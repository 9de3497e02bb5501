"""A lesson: something that a person said once, and that holds in their later rooms."""

from datetime import datetime

from ropeteam.values.base import Frozen

MAX_LESSONS = 100
MAX_LESSON_CHARS = 300


class Lesson(Frozen):
    id: str
    member: str
    text: str
    """The person's own words."""
    room: str | None = None
    """Where they said it."""
    tool: str | None = None
    """The tool whose action they said it about, without its server's name."""
    learnt_at: datetime

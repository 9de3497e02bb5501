"""A lesson: something that a person said once, and that holds in their later rooms."""

from datetime import datetime

from pydantic import Field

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
    about: str = Field(default="", exclude_if=lambda about: not about)
    """When it applies, as the model read it."""
    replaced: tuple["Lesson", ...] = Field(default=(), exclude_if=lambda replaced: not replaced)
    """Those that it took the place of. Undoing it brings them back."""

    @property
    def wording(self) -> str:
        """For a model to read. Words such as "shorter, always" need what they were said of."""
        about = self.about or self.tool
        return f"{self.text} (for: {about})" if about else self.text

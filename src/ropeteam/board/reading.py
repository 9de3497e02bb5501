"""What one message says. These are stored."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from ropeteam.values.base import Frozen

Act = Literal["tell", "final", "agree", "ideas", "why", "ask", "do", "plan", "done", "chat"]
Side = Literal["wants", "good", "bad", "never", "reopens", "neutral"]
TraitKind = Literal["need", "goal", "taste", "can", "cannot", "will"]

REQUESTS: tuple[Act, ...] = ("ideas", "why", "ask", "do", "plan")
MOST_POINTS, MOST_TRAITS = 6, 4


class Point(Frozen):
    """What the speaker says of one option."""

    option: str
    topic: str = ""
    words: str
    """From the message, as is `why`."""
    side: Side
    why: str = ""


class Trait(Frozen):
    """What the speaker says of themselves."""

    kind: TraitKind
    words: str


class Answer(BaseModel):
    """What a model makes of a message, before it is checked. It is not stored."""

    model_config = ConfigDict(defer_build=True)  # Every command imports it.

    language: str = ""
    act: Act = "tell"
    points: list[Point] = []
    speaker: list[Trait] = []
    lasting: bool = False


class Reading(Frozen):
    act: Act = "tell"
    points: tuple[Point, ...] = ()
    speaker: tuple[Trait, ...] = ()
    lasting: bool = False
    """Whether it may hold something that is meant for later rooms too."""
    language: str = ""
    choice: Point | None = None
    """The option that it may decide on."""
    is_sure: bool = False
    """Whether it clearly does."""
    answers: str | None = None
    """The id of the open question that it answers."""
    is_addressed: bool = False
    """Whether it speaks to the teammate by name."""

"""What can happen in a discussion. These are stored."""

from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.mind import Belief, Mind, Move
from ropeteam.board.reading import Reading
from ropeteam.room.events import EVERYONE, OWNER, Event, only
from ropeteam.values.board import Note


class Said(Event):
    type = "said"
    text: str


class BoardChanged(Event):
    type = "board_changed"
    put: tuple[Note, ...] = ()
    removed: tuple[str, ...] = ()


class Read(Event):
    """What a message says. What it shows of its speaker is private, and comes as `BeliefsChanged`."""

    type = "read"
    message: int | None
    """None for the room's subject."""
    reading: Reading
    unsure: str | None = None
    """The id of an option that it may have decided on, for a person to confirm."""


class DecisionDenied(Event):
    """A person says that the option in doubt was not decided on."""

    type = "decision_denied"


class Heard(Event):
    """The teammate is done with a message, whether or not it replied."""

    type = "heard"
    message: int | None
    """None for the subject that a chat was opened with."""


class DialsHidden(Event):
    type = "dials_hidden"
    is_hidden: bool


class _Telling(Event):
    """An event that gives the dials away."""

    is_hidden: bool = False

    @property
    def audience(self) -> str:
        return only(OWNER) if self.is_hidden else EVERYONE


class DialsSet(_Telling):
    type = "dials_set"
    dials: Dials


class Moved(_Telling):
    type = "moved"
    move: Move
    mind: Mind


class BeliefsChanged(Event):
    type = "beliefs_changed"
    member: str
    put: tuple[Belief, ...] = ()
    removed: tuple[str, ...] = ()

    @property
    def audience(self) -> str:
        return only(self.member)


class BoardPlanAsked(Event):
    type = "board_plan_asked"


class BoardPlanned(Event):
    """The teammate has made a plan of the board, or has said why it can't."""

    type = "board_planned"

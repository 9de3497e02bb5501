"""All that the teammate replies from, and what comes of its reply."""

from dataclasses import dataclass, field, replace
from itertools import chain

from ropeteam.agency.partner.mind import Belief, Mind, Move
from ropeteam.text.speakers import OWNER, TEAMMATE
from ropeteam.values.board import Board, Turn


@dataclass(frozen=True)
class Response:
    text: str
    """Empty where it keeps quiet."""
    move: Move
    board: Board
    mind: Mind
    wants_plan: bool = False
    """Whether the person has asked for a plan of the board."""
    unsure: str | None = None
    """The id of an option that they may have decided on, for them to confirm."""
    beliefs: tuple[Belief, ...] = ()
    """What their message showed about them."""


@dataclass(frozen=True)
class Talk:
    subject: str
    messages: tuple[Turn, ...] = ()
    """The last is the one to reply to. With none, the teammate opens."""
    later: tuple[Turn, ...] = ()
    """Messages that have come since."""
    board: Board = field(default_factory=Board)
    mind: Mind = field(default_factory=Mind)
    beliefs: tuple[Belief, ...] = ()
    """About the last speaker. A reply may quote them."""
    lessons: tuple[str, ...] = ()
    unspoken: tuple[Belief, ...] = ()
    """Private beliefs. The teammate proposes nothing that a need among them names, and no prompt has them."""
    word_limit: int | None = None
    tools: tuple[str, ...] = ()
    """What each of the teammate's tools does."""
    is_group: bool = False
    chair: str = OWNER
    """Who opened the talk. In a group, only their word makes a decision."""
    unsure: str | None = None
    """The id of an option that waits for a person to confirm it as decided."""
    deeds: tuple[str, ...] = ()
    """What the teammate has done with its tools, and what waits."""

    @property
    def turn(self) -> Turn:
        return self.messages[-1] if self.messages else Turn(speaker=self.chair, text=self.subject)

    @property
    def number(self) -> int | None:
        """Of the message to reply to."""
        return len(self.messages) - 1 if self.messages else None

    @property
    def may_decide(self) -> bool:
        return not self.is_group or self.turn.speaker == self.chair

    @property
    def last_reply(self) -> str:
        """Empty until the teammate has spoken."""
        newest_first = chain(reversed(self.later), reversed(self.messages))
        return next((each.text for each in newest_first if each.speaker == TEAMMATE), "")

    def hearing(self, speaker: str, text: str) -> "Talk":
        return replace(self, messages=(*self.messages, Turn(speaker=speaker, text=text)))

    def after(self, response: Response) -> "Talk":
        said = (Turn(speaker=TEAMMATE, text=response.text),) if response.text else ()
        beliefs = {each.id: each for each in (*self.beliefs, *response.beliefs)}
        return replace(
            self,
            messages=(*self.messages, *said),
            board=response.board,
            mind=response.mind,
            unsure=response.unsure,
            beliefs=tuple(beliefs.values()),
        )

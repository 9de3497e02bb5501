"""All that the teammate replies from, and what comes of its reply."""

from dataclasses import dataclass, field, replace
from itertools import chain

from ropeteam.agency.partner.beliefs import Belief, beliefs_in
from ropeteam.agency.partner.positions import Mind, Move
from ropeteam.values.board import Board, Turn
from ropeteam.values.speakers import OWNER, TEAMMATE


@dataclass(frozen=True)
class Response:
    text: str
    """Empty where it keeps quiet."""
    move: Move
    board: Board
    mind: Mind
    wants_plan: bool = False
    """Whether the person has asked for a plan of the board."""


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
    """Private beliefs, which rule options out but reach no prompt and no reply."""
    word_limit: int | None = None
    tools: tuple[str, ...] = ()
    """What each of the teammate's tools does."""
    is_group: bool = False
    chair: str = OWNER
    """Who opened the talk. In a group, only their word makes a decision."""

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
    def own_words(self) -> list[str]:
        return [each.text for each in (*self.messages, *self.later) if each.speaker == TEAMMATE]

    @property
    def last_reply(self) -> str:
        """Empty until the teammate has spoken."""
        newest_first = chain(reversed(self.later), reversed(self.messages))
        return next((each.text for each in newest_first if each.speaker == TEAMMATE), "")

    def hearing(self, speaker: str, text: str) -> "Talk":
        beliefs = {each.id: each for each in (*self.beliefs, *beliefs_in(text, len(self.messages)))}
        messages = (*self.messages, Turn(speaker=speaker, text=text))
        return replace(self, messages=messages, beliefs=tuple(beliefs.values()))

    def after(self, response: Response) -> "Talk":
        said = (Turn(speaker=TEAMMATE, text=response.text),) if response.text else ()
        return replace(self, messages=(*self.messages, *said), board=response.board, mind=response.mind)

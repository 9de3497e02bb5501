"""How each event changes a discussion."""

from dataclasses import replace

from ropeteam.room.discussion.events import BoardChanged, Said
from ropeteam.room.discussion.state import DiscussionState
from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.values.board import Turn


def after(state: State, event: Event, actor: str) -> DiscussionState:
    discussion = state.discussion
    match event:
        case Said():
            return replace(discussion, messages=(*discussion.messages, Turn(speaker=actor, text=event.text)))
        case BoardChanged():
            return replace(discussion, board=discussion.board.changed(event.put, event.removed))
    return discussion

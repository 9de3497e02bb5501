"""How each event changes a discussion."""

from ropeteam.room.copying import replace
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.state import DiscussionState
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.state import State
from ropeteam.values.board import Turn


def after(state: State, event: Event, actor: str) -> DiscussionState:
    discussion = state.discussion
    if state.opened.purpose == "chat" and not discussion.is_begun:
        discussion = replace(discussion, is_begun=True, unheard=(None,))
    match event:
        case d.Said():
            unheard = discussion.unheard + (() if actor == TEAMMATE else (len(discussion.messages),))
            messages = (*discussion.messages, Turn(speaker=actor, text=event.text))
            return replace(discussion, messages=messages, unheard=unheard)
        case d.BoardChanged():
            return replace(discussion, board=discussion.board.changed(event.put, event.removed))
        case d.Heard():
            unheard = tuple(each for each in discussion.unheard if each != event.message)
            return replace(discussion, unheard=unheard)
        case d.DialsSet():
            return replace(discussion, dials=event.dials)
        case d.DialsHidden():
            return replace(discussion, are_dials_hidden=event.is_hidden)
        case d.Moved():
            return replace(discussion, mind=event.mind)
        case d.BeliefsChanged():
            held = {each.id: each for each in (*discussion.beliefs.get(event.member, ()), *event.put)}
            kept = tuple(each for each in held.values() if each.id not in event.removed)
            return replace(discussion, beliefs={**discussion.beliefs, event.member: kept})
        case d.BoardPlanAsked() | d.BoardPlanned():
            return replace(discussion, is_plan_asked=isinstance(event, d.BoardPlanAsked))
    return discussion

"""How each event changes a discussion."""

from ropeteam.room import events as e
from ropeteam.room.copying import replace
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.state import DiscussionState
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.paged import appended
from ropeteam.room.state import State
from ropeteam.values.board import Turn


def after(state: State, event: Event, actor: str) -> DiscussionState:
    discussion = state.discussion
    if state.opened.purpose == "chat" and not discussion.is_begun:
        discussion = replace(discussion, is_begun=True, unheard=(None,))
    match event:
        case d.Said():
            unheard = discussion.unheard + (() if actor == TEAMMATE else (len(discussion.messages),))
            messages = appended(discussion.messages, Turn(speaker=actor, text=event.text))
            owes_answer = discussion.owes_answer and actor != TEAMMATE
            return replace(discussion, messages=messages, unheard=unheard, owes_answer=owes_answer)
        case d.BoardChanged():
            board = discussion.board.changed(event.put, event.removed)
            option = board.note(discussion.unsure)
            decided = (board.note(note.under) for note in event.put if note.kind == "decision")
            is_open = option and not any(each and each.under == option.under for each in decided)
            return replace(discussion, board=board, unsure=discussion.unsure if is_open else None)
        case d.Read():
            unsure = event.unsure or (None if event.reading.points else discussion.unsure)
            is_subject_read = discussion.is_subject_read or event.message is None
            return replace(discussion, read=event, unsure=unsure, is_subject_read=is_subject_read)
        case d.DecisionDenied():
            return replace(discussion, unsure=None)
        case e.Spoke() if event.by:
            return replace(discussion, is_working=True)
        case e.Heard(taken_as="talk") if discussion.is_working:
            return replace(discussion, owes_answer=True, is_working=not state.ended)
        case e.RoomEnded() if discussion.is_working:
            return replace(discussion, owes_answer=event.status != "stopped", is_working=False)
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

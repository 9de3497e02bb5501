"""What a facilitated group needs next, from people or from the teammate. It reads nothing private."""

from ropeteam.group.facilitation import policy
from ropeteam.group.facilitation.talk import GroupTalk, Phase
from ropeteam.group.facilitation.wording import names
from ropeteam.room.ballots.progress import awaited as yet_to_vote
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.facilitation.state import Chore
from ropeteam.room.state import State

MOST_ROUNDS = 3
_NAMED = 6
_ASKED = {"framing": "Frame the goal", "positions": "Give a first position", "sharing": "Share what you know"}


def talk_of(state: State) -> GroupTalk:
    ours = state.facilitation
    return GroupTalk(
        goal=state.opened.request,
        members=state.people,
        phase=ours.phase or "framing",
        messages=state.discussion.messages,
        readings=ours.readings,
        board=state.discussion.board,
        interventions=ours.interventions,
        phase_began=ours.phase_began,
        joined=ours.joined,
        former_options=ours.former_options,
        owner_name=state.owner_called,
        is_confirming=ours.is_confirming,
    )


def is_goal_unread(state: State) -> bool:
    """It is read for its options only once they are needed, so a room for ballots alone loads no model."""
    is_needless = state.discussion.is_subject_read or state.discussion.board.of_kind("option")
    return state.facilitation.uses_model and not is_needless


def ballot_of(state: State, phase: Phase | None) -> Ballot | None:
    """The latest round of a phase's ballot."""
    first = state.facilitation.ballots.get(phase) if phase else None
    return state.ballots.latest(first) if first else None


def awaited(state: State) -> list[str]:
    if ballot := ballot_of(state, state.facilitation.phase):
        return yet_to_vote(state, ballot) if ballot.status == "open" else []
    return policy.awaited(talk_of(state), _ready(state)) if state.facilitation.phase in _ASKED else []


def chore_for(state: State) -> Chore | None:
    ours = state.facilitation
    if not ours.is_facilitator:
        return None
    if ours.unread and (ours.is_opened or ours.phase != "framing"):
        return "hear"
    if not ours.is_opened:
        return "open"
    if ours.newcomers:
        return "welcome"
    if ours.have_options_changed:
        return "show_options"
    if ours.phase in _ASKED:
        return "go_on" if policy.is_over(talk_of(state), _ready(state)) else None
    ballot = ballot_of(state, ours.phase)
    return _for_ballot(state, ballot) if ballot else None


def need_for(state: State) -> str:
    ours = state.facilitation
    if not ours.is_facilitator or ours.chore or ours.phase == "decided" or state.team.is_started:
        return ""
    if ballot := ballot_of(state, ours.phase):
        return "The ballot settled nothing: the owner says how to go on" if ours.impasse == ballot.id else ""
    if ours.phase == "framing" and len(state.people) < 2:
        return "Invite the group"
    if not (waiting := awaited(state)):
        return "Name an option" if state.people else "Invite the group"
    who = names(waiting, "") if len(waiting) <= _NAMED else f"{len(waiting)} members"
    asked = "Confirm the options" if ours.is_confirming else _ASKED.get(ours.phase or "", "Vote")
    return f"{asked}: {who}"


def _for_ballot(state: State, ballot: Ballot) -> Chore | None:
    if not state.ballots.is_settled(ballot.id):
        return None
    if result := ballot.result:
        # One revision even where a majority approves, so that every objection is heard.
        if result.objections and ballot.round < (2 if result.outcome == "approved" else MOST_ROUNDS):
            return "revise"
        if result.outcome == "approved" or (result.outcome == "chosen" and winner_of(state, ballot)):
            return "go_on"
    return None if state.facilitation.impasse == ballot.id else "tell_impasse"


def winner_of(state: State, ballot: Ballot | None) -> str | None:
    """The board's id of the option that a ballot chose, if it is still there."""
    if not ballot or not ballot.result or ballot.result.outcome != "chosen":
        return None
    won = ballot.subject.named(ballot.result.winners[0])
    return next((note.id for note in state.discussion.board.of_kind("option") if note.text == won), None)


def _ready(state: State) -> frozenset[str]:
    ours = state.facilitation
    return ours.ready | ours.with_position if ours.phase == "positions" else ours.ready

"""What a ballot needs next, and its deadline. It reads only what every member may see."""

from ropeteam.room.ballots.state import HELD_SOURCES, Ballot, Chore
from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.state import State

MAX_UNASKED_ROUNDS = 3


def awaited(state: State, ballot: Ballot) -> list[str]:
    return [name for name in state.people if name not in ballot.voted]


def quorum_of(state: State, ballot: Ballot) -> int:
    """Someone who voted and then left still counts."""
    return ballot.terms.quorum_among(len(ballot.voted) + len(awaited(state, ballot)))


def phase_of(state: State, ballot: Ballot) -> str | None:
    """The facilitator's phase whose latest round this is."""
    firsts = state.facilitation.ballots.items()
    return next((phase for phase, first in firsts if state.ballots.latest(first).id == ballot.id), None)


def settled_phase(state: State, ballot: Ballot) -> str | None:
    """The same, once the group has gone on from there."""
    return phase if (phase := phase_of(state, ballot)) != state.facilitation.phase else None


def chore_for(state: State, ballot: Ballot) -> Chore | None:
    if ballot.rewording and not state.is_stopped:
        return "reword"
    if ballot.next_round or ballot.is_past or ballot.status == "withdrawn":
        return None
    if ballot.subject.source == "plan" and not state.ended:
        if ballot.is_pending and state.stage == "approved" and not state.is_in_doubt:
            return "hold_plan"
        if ballot.status != "open" and not _is_plan_waiting(state):
            return None  # It is being revised or checked, or it runs.
        if _may_start_plan(ballot):
            return "start_plan"
    if ballot.status == "open":
        is_complete = not awaited(state, ballot) and len(ballot.voted) >= quorum_of(state, ballot)
        return "close" if is_complete else None
    if not ballot.is_pending or (ballot.subject.source == "assignment" and state.team.is_due):
        return None
    is_wanted = ballot.terms.revise and ballot.round < MAX_UNASKED_ROUNDS
    if ballot.is_outdated:
        # An assignment is solved anew on any news, and what members objected to still holds.
        is_owed = ballot.subject.source == "assignment" and ballot.result and ballot.result.objections
        return "take_objections" if is_owed and is_wanted and not ballot.objections_taken else "reopen"
    if ballot.objections_taken:
        return None if ballot.subject.source in HELD_SOURCES else "rewrite"
    is_past = ballot.subject.source == "plan" and (state.ended or state.is_in_doubt)
    return "take_objections" if is_wanted and not is_past else None


def need_for(state: State, ballot: Ballot) -> str:
    if ballot.status == "open":
        return f"Vote: {ballot.subject.title}"
    is_stuck = ballot.is_holding and ballot.status == "closed" and ballot.subject.source == "assignment"
    return "Change the assignment, which met objections" if is_stuck and not state.team.is_started else ""


def _may_start_plan(ballot: Ballot) -> bool:
    is_approved = ballot.result is not None and ballot.result.outcome == "approved"
    return is_approved and not (ballot.is_spent or ballot.is_outdated or ballot.is_pending)


def _is_plan_waiting(state: State) -> bool:
    return any(wait.kind == "plan" for wait in state.waiting.values())


def wake_at(state: State) -> float | None:
    return min((ballot.closes_at for ballot in state.ballots.open if ballot.closes_at), default=None)


def on_waking(state: State, now: float) -> list[Event]:
    from ropeteam.room.ballots.rules import close

    overdue = [ballot for ballot in state.ballots.open if ballot.closes_at and ballot.closes_at <= now]
    return [event for ballot in overdue for event in close(state, ballot.id, TEAMMATE, "deadline")]

"""A room's ballots as one member sees them, and their events in words."""

from datetime import UTC, datetime
from functools import lru_cache

from ropeteam.group.ballot import Result, Subject, Terms, Vote, verdict, vote_line, vote_words
from ropeteam.group.revising import Mark, marked_changes
from ropeteam.room.ballots import events as b
from ropeteam.room.ballots.progress import awaited, quorum_of, settled_phase
from ropeteam.room.ballots.state import Ballot, Status
from ropeteam.room.events import Event
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.cache import each_shown
from ropeteam.room.views.wording import Told
from ropeteam.text.masking import Masker
from ropeteam.values.base import Frozen

_marked_once = lru_cache(maxsize=256)(marked_changes)

_CLOSINGS: dict[b.Closing, str] = {
    "all_voted": "as all had voted",
    "deadline": "at its deadline",
    "early": "early",
}


class BallotView(Frozen):
    id: str
    status: Status
    """It is `void` once its subject has changed, unless its objections were what asked for a change."""
    subject: Subject
    terms: Terms
    opened_by: str
    closes_at: datetime | None
    round: int
    revises: str | None
    next_round: str | None
    changes: tuple[Mark, ...]
    """The subject's wording, marked against the round before."""
    quorum: int
    voted: tuple[str, ...]
    awaited: tuple[str, ...]
    own_vote: Vote | None
    """Nobody sees another's vote until there is a result."""
    result: Result | None
    verdict: str | None
    vote_words: dict[str, str]
    """Each vote that this member may see, in words."""
    is_holding: bool
    """Whether it keeps its plan or assignment from starting."""
    is_being_revised: bool
    is_final: bool
    """Whether it has settled a facilitator's question, and so can't be revised."""


class BallotsView(Frozen):
    ballots: tuple[BallotView, ...]
    """Every round, oldest first."""
    holding_plan: str | None
    """The ballot that the plan waits for."""


def view_of(state: State, masker: Masker) -> BallotsView | None:
    if not state.ballots.rounds:
        return None
    rounds, ours, holder = state.ballots.rounds.values(), state.facilitation, state.ballots.holder_of("plan")
    over = each_shown(rounds, _if_over, state, state.members, state.owner_name, ours.phase, ours.ballots)
    shown = [kept or ballot_view(state, ballot, masker) for ballot, kept in zip(rounds, over, strict=True)]
    return BallotsView(ballots=tuple(shown), holding_plan=holder.id if holder else None)


def ballot_view(state: State, ballot: Ballot, masker: Masker) -> BallotView:
    options = tuple(masker.fields(each, "text") for each in ballot.subject.options)
    subject = masker.fields(ballot.subject, "title", "text").model_copy(update={"options": options})
    own = masker.fields(vote, "reason") if (vote := ballot.sealed.get(state.viewer)) else None
    result, votes = ballot.result, (own,) if own else tuple[Vote, ...]()
    if result:
        votes = tuple(masker.fields(each, "reason") for each in result.votes)
        result = result.model_copy(update={"votes": votes})
    before = state.ballots.rounds.get(ballot.revises or "")
    asked_for_change = ballot.is_turned_down or ballot.objections_taken
    is_void = ballot.status == "closed" and ballot.is_outdated and not asked_for_change
    return BallotView(
        id=ballot.id,
        status="void" if is_void else ballot.status,
        subject=subject,
        terms=ballot.terms,
        opened_by=ballot.opened_by,
        closes_at=datetime.fromtimestamp(ballot.closes_at, UTC) if ballot.closes_at else None,
        round=ballot.round,
        revises=ballot.revises,
        next_round=ballot.next_round,
        changes=_marked_once(masker.text(before.subject.wording), subject.wording) if before else (),
        quorum=result.quorum if result else quorum_of(state, ballot),
        voted=ballot.voted,
        awaited=tuple(awaited(state, ballot)) if ballot.status == "open" else (),
        own_vote=own,
        result=result,
        verdict=verdict(subject, result, state.called) if result else None,
        vote_words={each.member: vote_words(subject, each) for each in votes},
        is_holding=ballot.is_holding,
        is_being_revised=bool(ballot.rewording) or (ballot.is_pending and _is_being_revised(state, ballot)),
        is_final=settled_phase(state, ballot) is not None,
    )


def _if_over(ballot: Ballot, state: State) -> BallotView | None:
    return None if ballot.id in state.ballots.in_play else ballot_view(state, ballot, masker_for(state))


def _is_being_revised(state: State, ballot: Ballot) -> bool:
    if ballot.status == "open":
        return False
    is_busy = {"plan": state.revision is not None, "assignment": state.team.is_due}
    has_chore = ballot.id in state.ballots.chores
    return ballot.is_outdated or has_chore or is_busy.get(ballot.subject.source or "", False)


def told(event: Event, state: State) -> Told | None:
    """A sealed vote is not told even to its own member, who may pass an export on."""
    match event:
        case b.BallotOpened(subject=subject):
            deed = f"opened ballot {event.ballot} on the {subject.kind}"
            deed += f" as revised, in place of {event.revises}" if event.revises else ""
            return Told("news", deed, "" if subject.source == "plan" else subject.wording)
        case b.Voted():
            return Told("routine", f"voted on ballot {event.ballot}")
        case b.BallotClosed(result=result):
            subject = state.ballots.rounds[event.ballot].subject
            votes = (vote_line(subject, vote, state.called) for vote in result.votes)
            lines = [verdict(subject, result, state.called), *votes]
            return Told("news", f"closed ballot {event.ballot} {_CLOSINGS[event.cause]}", "\n".join(lines))
        case b.BallotWithdrawn():
            was_closed = state.ballots.rounds[event.ballot].result is not None
            return Told("news", f"{'set aside' if was_closed else 'withdrew'} ballot {event.ballot}")
        case b.RewordingAsked():
            return Told("routine", f"reworded the options of ballot {event.ballot}")
        case b.ObjectionsTaken():
            return Told("routine", f"took the objections of ballot {event.ballot} into a revision")
    return None

"""What a command about a ballot does. Each rule takes the state and gives the events to append."""

import time
from collections.abc import Mapping, Sequence

from ropeteam.group.ballot import Subject, Terms, Vote
from ropeteam.group.counting import count_votes, method_named
from ropeteam.room import events as e
from ropeteam.room.ballots import events as b
from ropeteam.room.ballots import subjects
from ropeteam.room.ballots.progress import phase_of, settled_phase
from ropeteam.room.ballots.state import HELD_SOURCES, Ballot
from ropeteam.room.discussion.events import BoardChanged
from ropeteam.room.fold import after
from ropeteam.room.refusals import NotAllowed, Outdated, refuse_if_stopped
from ropeteam.room.rules.plan_commands import ask_for_revision
from ropeteam.room.state import State
from ropeteam.room.team.events import AssignmentObjected
from ropeteam.text.words import counted, label_key
from ropeteam.values.board import Turn
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_TEXT_CHARS

MAX_OPEN = 20
CRITERIA = ("relevance", "fit to the goal")


def find_ballot(state: State, ballot_id: str) -> Ballot:
    if ballot := state.ballots.rounds.get(ballot_id):
        return ballot
    known = ", ".join(list(state.ballots.rounds)[-10:]) or "none yet"
    raise BadInput(f"Room {state.room} has no ballot '{ballot_id}'. Its ballots: {known}.")


def open_ballot(state: State, subject: Subject, terms: Terms) -> list[e.Event]:
    if len(state.ballots.open) >= MAX_OPEN:
        raise BadInput(f"{MAX_OPEN} ballots are open, which is the limit. Close one first.")
    if holder := state.ballots.holder_of(subject.source):
        raise BadInput(_why_held(holder))
    takes = method_named(terms.method).takes
    if takes == "stance" and subject.options:
        raise BadInput("Options are ranked or scored, not approved.")
    if takes == "ranking" and not subject.options:
        raise BadInput(f"Ranking needs options. The {subject.kind} can be approved or scored.")
    if terms.veto and takes != "stance":
        raise BadInput("A veto is an objection, so only an `approve` ballot can have one.")
    if terms.quorum and terms.quorum > max(len(state.people), 1):
        raise BadInput(
            f"A quorum of {terms.quorum} can't be met by {counted(len(state.people), 'voter')}. "
            "Lower it, or invite the others first."
        )
    if terms.criteria and takes != "scores":
        raise BadInput("Only a `score` ballot takes criteria.")
    if len(set(map(label_key, terms.criteria))) < len(terms.criteria):
        raise BadInput("A criterion is listed twice. Keep one.")
    if takes == "scores" and not terms.criteria:
        terms = terms.model_copy(update={"criteria": CRITERIA})
    return _opened(state, subject, terms, None)


def next_round(state: State, ballot: Ballot, subject: Subject) -> list[e.Event]:
    return _opened(state, subject, ballot.terms, ballot.id)


def votable(state: State, ballot_id: str, member: str) -> Ballot:
    ballot = find_ballot(state, ballot_id)
    if member not in state.people:
        raise NotAllowed(f"{member} takes no part in this room, and so has no vote.")
    if ballot.status == "open":
        return ballot
    why = {"closed": "has closed", "void": "is void, as what it weighed has changed"}.get(ballot.status)
    latest = state.ballots.latest(ballot.id)
    instead = f" Look at its revision, {latest.id}, and vote on that." if latest.status == "open" else ""
    raise Outdated(f"Ballot {ballot.id} {why or 'was withdrawn'}, so your vote was not counted.{instead}")


def cast(ballot: Ballot, vote: Vote) -> list[e.Event]:
    """A member's later vote takes the place of their earlier one."""
    if ballot.sealed.get(vote.member) == vote:
        return []
    return [b.VoteSealed(ballot=ballot.id, vote=vote), b.Voted(ballot=ballot.id, member=vote.member)]


def close(state: State, ballot_id: str, member: str, cause: b.Closing = "early") -> list[e.Event]:
    ballot = find_ballot(state, ballot_id)
    if ballot.status != "open":
        _refuse_if_revised(ballot)
        return []
    if member not in (ballot.opened_by, e.OWNER, e.TEAMMATE):
        raise NotAllowed(f"Only the owner, or whoever opened ballot {ballot.id}, may close it early.")
    result = count_votes(ballot.subject, ballot.terms, list(ballot.sealed.values()), state.people)
    return [b.BallotClosed(ballot=ballot.id, cause=cause, result=result)]


def withdraw(state: State, ballot_id: str, member: str) -> list[e.Event]:
    ballot = state.ballots.latest(find_ballot(state, ballot_id).id)
    if not ballot.is_pending:
        return []
    if member not in (e.OWNER, e.TEAMMATE):
        # Once votes were counted, whoever opened the ballot must not be able to shrug off a veto.
        if ballot.result or ballot.revises:
            raise NotAllowed(f"Only the owner may set ballot {ballot.id} aside now.")
        if member != ballot.opened_by:
            raise NotAllowed(f"Only the owner, or whoever opened ballot {ballot.id}, may withdraw it.")
    return [b.BallotWithdrawn(ballot=ballot.id)]


def revise(
    state: State,
    ballot_id: str,
    member: str,
    text: str = "",
    options: Sequence[str] = (),
    reworded: Mapping[str, str] | None = None,
) -> list[e.Event]:
    """Open the next round on a member's own wording. With none, the teammate revises on the objections.

    `reworded` has the option that the model reads a new line as. With None, it is yet to be asked.
    """
    ballot = find_ballot(state, ballot_id)
    _refuse_if_revised(ballot)
    if ballot.rewording and reworded is None:
        raise Outdated(f"Ballot {ballot.id} is being reworded. Wait for its next round.")
    if phase := settled_phase(state, ballot):
        raise BadInput(
            f"Ballot {ballot.id} has settled its question. The owner can return to {phase} to reopen it."
        )
    if not text.strip() and not any(map(str.strip, options)):
        return take_objections(state, ballot)
    old = ballot.subject
    if old.options:
        text, options = text or old.text, options or [option.text for option in old.options]
    new = subjects.subject_of(state, old.kind, text=text, options=options, title=old.title)
    if new.wording == old.wording and ballot.status == "open":
        raise BadInput(f"That is what ballot {ballot.id} says already.")
    ours, wordings = state.facilitation, tuple(option.text for option in new.options)
    if phase_of(state, ballot) == "weighing":  # Its winner must be an option on the board.
        in_doubt = subjects.maybe_reworded(state, old, wordings) if reworded is None else []
        if in_doubt and ours.uses_model:
            refuse_if_stopped(state)
            return [b.RewordingAsked(ballot=ballot.id, member=member, text=new.text, options=wordings)]
        reworded = reworded or subjects.reworded_by_words(in_doubt)
        put = subjects.notes_for(state, old, wordings, member, reworded)
        changed: list[e.Event] = [BoardChanged(put=put)]
        ids = [note.id for note in put]
        new = subjects.board_options(after(state, changed), ids, title=old.title, text=new.text)
        return [*changed, *next_round(state, ballot, new)]
    return next_round(state, ballot, new)


def take_objections(state: State, ballot: Ballot) -> list[e.Event]:
    refuse_if_stopped(state)
    if ballot.status != "closed" or not ballot.result or not (objections := ballot.result.objections):
        raise BadInput(f"Ballot {ballot.id} has not closed with objections, so there are none to revise on.")
    if ballot.is_outdated and (ballot.subject.source != "assignment" or not ballot.is_pending):
        raise Outdated(f"The {ballot.subject.kind} has changed since ballot {ballot.id}.")
    if (holder := state.ballots.holder_of(ballot.subject.source)) and holder is not ballot:
        raise BadInput(_why_held(holder))
    if ballot.objections_taken and ballot.subject.source not in HELD_SOURCES:
        return []
    taken = b.ObjectionsTaken(ballot=ballot.id)
    if ballot.subject.source == "plan":
        reasons = "\n".join(dict.fromkeys(vote.reason for vote in objections))
        return [taken, *ask_for_revision(state, reasons[:MAX_TEXT_CHARS])]
    if ballot.subject.source == "assignment":
        turns = tuple(Turn(speaker=vote.member, text=vote.reason) for vote in objections)
        return [taken, AssignmentObjected(objections=turns)]
    return [taken]


def refuse_if_on_ballot(state: State) -> None:
    """A plan on a ballot is decided by that ballot, and not by one member."""
    if holder := state.ballots.holder_of("plan"):
        raise BadInput(_why_held(holder))


def _opened(state: State, subject: Subject, terms: Terms, revises: str | None) -> list[e.Event]:
    refuse_if_stopped(state)
    closes_at = terms.seconds and time.time() + terms.seconds
    key = state.ballots.next_id
    return [b.BallotOpened(ballot=key, subject=subject, terms=terms, closes_at=closes_at, revises=revises)]


def _why_held(holder: Ballot) -> str:
    kind = holder.subject.kind
    if holder.status == "closed":
        return (
            f"Ballot {holder.id} objected to this {kind}. Change it, or have the owner set the ballot aside."
        )
    return f"The {kind} is on ballot {holder.id}. Vote there, or have it closed or withdrawn first."


def _refuse_if_revised(ballot: Ballot) -> None:
    if ballot.next_round:
        raise Outdated(f"Ballot {ballot.id} has been revised. Its next round is {ballot.next_round}.")

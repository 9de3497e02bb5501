"""How each event changes a room's ballots."""

from collections.abc import Mapping

from ropeteam.group.ballot import Subject
from ropeteam.room.ballots import events as b
from ropeteam.room.ballots.progress import chore_for, need_for
from ropeteam.room.ballots.state import Ballot, BallotsState
from ropeteam.room.copying import replace
from ropeteam.room.events import Event, Heard
from ropeteam.room.indexes import by_number
from ropeteam.room.paged import with_entry
from ropeteam.room.state import State
from ropeteam.room.views.answer import final_answer
from ropeteam.text.masking import Masker

_NO_MASK = Masker(())


def after(state: State, event: Event, actor: str) -> BallotsState:
    before = state.ballots
    if not before.rounds and not isinstance(event, b.BallotOpened):
        return before
    changed = {each.id: each for each in _changed(state, event, actor)}
    in_play = sorted({*before.in_play, *changed}, key=by_number)
    current = {key: _kept_current(changed.get(key) or before.rounds[key], state) for key in in_play}
    chores = {key: chore for key, ballot in current.items() if (chore := chore_for(state, ballot))}
    need = next(filter(None, (need_for(state, ballot) for ballot in current.values())), "")
    is_same = all(ballot is before.rounds.get(key) for key, ballot in current.items())
    if is_same and (chores, need) == (before.chores, before.need):
        return before
    staying = tuple(key for key, ballot in current.items() if key in chores or not _is_over(ballot))
    rounds = before.rounds
    for key, ballot in current.items():
        rounds = rounds if ballot is rounds.get(key) else with_entry(rounds, key, ballot)
    return BallotsState(rounds, chores, need, staying)


def basis_of(state: State, subject: Subject) -> object:
    """A value that changes exactly when the subject's source does, the same for every viewer."""
    match subject.source:
        case "plan":
            return state.plan.steps
        case "assignment":
            from ropeteam.room.team.tasks import assignment_text

            return assignment_text(state)
        case "answer":
            return final_answer(state, _NO_MASK)
        case "board":
            notes = (state.discussion.board.note(option.id) for option in subject.options)
            return tuple(note and note.text for note in notes)
    return None


def _is_over(ballot: Ballot) -> bool:
    """Whether only an event of its own can change it or give it a chore."""
    is_apart = ballot.status == "closed" and (ballot.subject.source is None or ballot.is_past)
    return is_apart or ballot.next_round is not None or ballot.status == "withdrawn"


def _changed(state: State, event: Event, actor: str) -> list[Ballot]:
    rounds = state.ballots.rounds
    match event:
        case b.BallotOpened():
            basis = basis_of(state, event.subject)
            return _opened(rounds, Ballot(event.ballot, event.subject, event.terms, actor, basis), event)
        case b.VoteSealed(vote=vote):
            return [replace(rounds[event.ballot], sealed={**rounds[event.ballot].sealed, vote.member: vote})]
        case b.Voted() if event.member not in rounds[event.ballot].voted:
            return [replace(rounds[event.ballot], voted=(*rounds[event.ballot].voted, event.member))]
        case b.BallotClosed():
            return [replace(rounds[event.ballot], status="closed", result=event.result)]
        case b.BallotWithdrawn():
            return [replace(rounds[event.ballot], status="withdrawn", rewording=None)]
        case b.RewordingAsked():
            return [replace(rounds[event.ballot], rewording=event)]
        case b.RewordingDropped():
            return [replace(rounds[event.ballot], rewording=None)]
        case b.ObjectionsTaken():
            return [replace(rounds[event.ballot], objections_taken=True)]
        case Heard(taken_as="request"):
            return [
                replace(ballot, is_past=True, status="closed" if ballot.status == "closed" else "withdrawn")
                for key in state.ballots.in_play
                if (ballot := rounds[key]).subject.source in ("plan", "answer") and not ballot.next_round
            ]
    return []


def _opened(rounds: Mapping[str, Ballot], new: Ballot, event: b.BallotOpened) -> list[Ballot]:
    new = replace(new, closes_at=event.closes_at)
    if event.revises is None:
        # A new ballot on the plan takes over from an approval that has not yet started it.
        earlier = rounds.values() if new.subject.source == "plan" else ()
        overtaken = (each for each in earlier if each.subject.source == "plan")
        return [*(replace(each, is_spent=True) for each in overtaken), new]
    old = rounds[event.revises]
    return [
        replace(_outdated(old), next_round=new.id, rewording=None),
        replace(new, opened_by=old.opened_by, round=old.round + 1, revises=old.id),
    ]


def _kept_current(ballot: Ballot, state: State) -> Ballot:
    if ballot.next_round or ballot.is_past or ballot.status == "withdrawn":
        return ballot
    if state.is_stopped and ballot.status != "closed":
        return replace(ballot, status="withdrawn")
    if not ballot.is_outdated and basis_of(state, ballot.subject) != ballot.basis:
        return _outdated(ballot)
    has_run = ballot.subject.source == "plan" and ballot.status == "closed" and state.stage == "approved"
    return replace(ballot, is_spent=True) if has_run and not ballot.is_spent else ballot


def _outdated(ballot: Ballot) -> Ballot:
    return replace(ballot, is_outdated=True, status="void" if ballot.status == "open" else ballot.status)

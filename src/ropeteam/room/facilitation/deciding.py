"""The facilitator's ballots: on the options, on the joint statement, and the record of how they went."""

from contextlib import suppress

from ropeteam.group.ballot import MAX_TEXT_CHARS, Method, Subject, Terms, Vote
from ropeteam.group.facilitation import statement, wording
from ropeteam.group.facilitation.record import Record
from ropeteam.group.verdict import verdict
from ropeteam.room.ballots import rules as ballots
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.discussion.events import Said
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.events import OWNER, Event, resting_on
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.progress import ballot_of, talk_of
from ropeteam.room.state import State
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.board import Grounds, Note, Turn
from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Model


async def model_if_any(state: State, bench: Workbench) -> Model | None:
    """Facilitation goes on without one."""
    with suppress(ModelError, BadInput):
        return await bench.model(state) if state.facilitation.uses_model else None
    return None


def open_ballot(state: State, subject: Subject, method: Method) -> list[Event]:
    opened = ballots.open_ballot(state, subject, Terms(method=method, revise=False))
    return [*opened, f.PhaseOpened(ballot=state.ballots.next_id)]


async def put_statement(state: State, choice: Note, bench: Workbench) -> list[Event]:
    talk = talk_of(state)
    bench.watcher.on_activity("Writing the joint statement")
    ballot, model = ballot_of(state, "weighing"), await model_if_any(state, bench)
    weighed = [each.id for each in ballot.subject.options] if ballot else []
    text = await statement.draft(talk, choice, _minority(state, choice), model, weighed, _votes(state))
    subject = Subject(kind="statement", title="Joint statement", text=text[:MAX_TEXT_CHARS])
    lead = f"{wording.quoted(choice.text)} goes forward. {state.facilitation.how} {wording.opening(talk)}"
    said = resting_on(Grounds(notes=(choice.id,)), [Said(text=lead)])
    return [*said, *open_ballot(state, subject, "approve")]


async def revise_statement(state: State, ballot: Ballot, bench: Workbench) -> list[Event]:
    assert ballot.result is not None
    talk, objections = talk_of(state), ballot.result.objections
    bench.watcher.on_activity("Revising the joint statement")
    model = await model_if_any(state, bench)
    text = await statement.revise(talk, state.facilitation.choice, ballot.subject.text, objections, model)
    subject = ballot.subject.model_copy(update={"text": text[:MAX_TEXT_CHARS]})
    objectors = wording.names([vote.member for vote in objections], talk.owner_name)
    lead = f"I have revised the statement on what {objectors} raised. Please vote again."
    return [Said(text=lead), *ballots.next_round(state, ballot, subject)]


def tell_impasse(ballot: Ballot) -> list[Event]:
    outcome = verdict(ballot.subject, ballot.result) if ballot.result else "The ballot was withdrawn."
    ways = "pick an option" if ballot.subject.options else "end without the group's approval"
    said = (
        f"{outcome} That is not mine to settle. The owner can return to sharing, call a new vote, or {ways}."
    )
    return [Said(text=said), f.ImpasseTold(ballot=ballot.id)]


def record_decision(state: State, choice: Note) -> list[Event]:
    ballot, members = ballot_of(state, "deciding"), state.people
    result = ballot.result if ballot else None
    is_approved = result is not None and result.outcome == "approved"
    fared = [verdict(ballot.subject, result, state.called)] if ballot and result else []
    if not is_approved:
        fared.append("The owner ended the discussion without the group's approval.")
    objections = result.objections if result else ()
    voted = {vote.member for vote in result.votes} if result else set()
    record = Record(
        goal=state.opened.request,
        choice=choice.text,
        how=state.facilitation.how,
        statement=ballot.subject.text if ballot else "",
        is_approved=is_approved,
        verdict=" ".join(fared),
        minority=_minority(state, choice),
        objections=tuple(Turn(speaker=vote.member, text=vote.reason) for vote in objections),
        members=members,
        absent=tuple(member for member in members if member not in voted),
    )
    board = state.discussion.board
    decided = board.noting("decision", under=choice.id, by="The group" if is_approved else OWNER)[0]
    return [
        f.DecisionRecorded(record=record),
        *board_changes(board, decided),
        Said(text=record.told(state.owner_called)),
        f.PhaseOpened(),
    ]


def _minority(state: State, choice: Note) -> tuple[statement.View, ...]:
    return statement.minority(talk_of(state), choice.id, _votes(state))


def _votes(state: State) -> tuple[Vote, ...]:
    ballot = ballot_of(state, "weighing")
    is_on_board = ballot and ballot.subject.source == "board"
    return ballot.result.votes if ballot and ballot.result and is_on_board else ()

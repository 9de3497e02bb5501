"""The facilitator's next move. Whatever it says or asks a model is made from what every member may see."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ropeteam.board.reader import read, unread
from ropeteam.board.reading import Reading
from ropeteam.group.ballot import MAX_TEXT_CHARS, Method, Subject, Terms, Vote, verdict
from ropeteam.group.facilitation import statement, wording
from ropeteam.group.facilitation.facts import points_told
from ropeteam.group.facilitation.policy import check_on_haste, framed, next_intervention
from ropeteam.group.facilitation.statement import Record
from ropeteam.room import fold
from ropeteam.room.ballots import rules as ballots
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.ballots.subjects import board_options
from ropeteam.room.discussion.events import Said
from ropeteam.room.discussion.hearing import events_of, setting_of
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.discussion.view import shown_board, shown_messages
from ropeteam.room.events import OWNER, TEAMMATE, Event, Noted, resting_on
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation import rules
from ropeteam.room.facilitation.progress import ballot_of, is_goal_unread, talk_of
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move, PastTalk
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.board import Grounds, Note, Turn
from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Model

_UNREAD = "The model could not read a message, so the board lacks its points. Add them by hand."

_LATELY = 12
"""An overview within so many messages is still in view."""


def next_move(state: State) -> Move:
    ours = state.facilitation
    ballot = ballot_of(state, ours.phase)
    is_unconfirmed = ours.uses_model and bool(ours.readings) and not ours.is_confirming
    match ours.chore:
        case "hear" | "open" if is_goal_unread(state) and (ours.chore, ours.phase) != ("open", "framing"):
            return PastTalk(partial(_read_goal, state))
        case "hear":
            return PastTalk(partial(_hear, state))
        case "open":
            return _open_phase(state)
        case "welcome":
            return [Said(text=wording.welcome(ours.newcomers, talk_of(state))), f.Welcomed()]
        case "go_on" if ours.phase == "deciding":
            return [f.PhaseSet(phase="decided", choice=ours.choice, how=ours.how)]
        case "go_on" if ours.phase == "sharing" and is_unconfirmed:
            # The model may have missed an option, or made one of something else.
            return partial(_show_options, state)
        case "show_options":
            return [Said(text=wording.changed_options(talk_of(state))), f.OptionsShown()]
        case "go_on":
            return rules.skip(state, None)
        case "revise" if ballot:
            return partial(_revise_statement, state, ballot)
        case "tell_impasse" if ballot:
            return _tell_impasse(ballot)
    return None


async def _show_options(state: State, bench: Workbench) -> list[Event]:
    return [Said(text=f"{await _overview_of(state, bench)}\n{wording.CONFIRMING}"), f.OptionsShown()]


async def _read_goal(state: State, bench: Workbench) -> list[Event]:
    framing = resting_on(Grounds(), board_changes(state.discussion.board, framed(talk_of(state), OWNER)))
    _, events = await _read(fold.after(state, framing), None, await _model_if_any(state, bench), bench)
    return [*framing, *events]


async def _hear(state: State, bench: Workbench) -> list[Event]:
    from ropeteam.group.facilitation.facilitator import heard, words_for

    number, model = state.facilitation.unread[0], await _model_if_any(state, bench)
    said, events = await _read(state, number, model, bench)
    noted = fold.after(state, events)
    masked = replace(
        talk_of(noted),
        goal=setting_of(noted, None).subject,
        messages=shown_messages(noted),
        board=shown_board(noted),
    )
    talk = await heard(masked, number, said, bench.embedder)
    events.append(f.MessageRead(reading=talk.readings[-1]))
    intervention = next_intervention(talk)
    # With more to hear or a phase to open, only an answer is still worth saying.
    if intervention and (intervention.kind == "answer" or not fold.after(state, events).facilitation.chore):
        words = await words_for(intervention, talk, said, model)
        # An answer may draw on anything. The other interventions are worded from the board.
        board = Grounds(notes=tuple(note.id for note in talk.board.notes))
        spoken = resting_on(None if intervention.kind == "answer" else board, [Said(text=words)])
        events += [f.Intervened(intervention=intervention), *spoken]
    return events


async def _read(
    state: State, number: int | None, model: Model | None, bench: Workbench
) -> tuple[Reading, list[Event]]:
    """With no model, only facts from the speaker's own brief are noted, where their sides are known."""
    bench.watcher.on_activity("Keeping the board")
    ours, setting, notes = state.facilitation, setting_of(state, number), list[Event]()
    brief = ours.briefs.get(setting.turn.speaker, "").splitlines()
    points = points_told(setting.turn.text, [fact for fact in ours.facts if fact.text in brief])
    said = unread(setting.turn.text).model_copy(update={"points": points})
    try:
        if model:
            said = await read(setting, model)
        elif ours.uses_model:
            raise ModelError("It can't be loaded.")
    except ModelError as error:
        if not any(note.startswith(_UNREAD) for note in state.notes):
            notes.append(Noted(text=f"{_UNREAD} {error}"))
    if ours.phase == "decided":
        said = Reading(act="tell" if said.act == "ask" else said.act, is_addressed=said.is_addressed)
    return said, [*notes, *events_of(said, state, number, model, talk_of(state).topic)]


def _open_phase(state: State) -> Move:
    talk = talk_of(state)
    choice = talk.board.note(state.facilitation.choice)
    match talk.phase:
        case "weighing" if talk.options:
            return partial(_weigh, state)
        case "deciding" if choice:
            return partial(_put_statement, state, choice)
        case "decided" if choice:
            return _record_decision(state, choice)
        case "weighing":
            return _back_to_sharing("The board has no option to weigh")
        case "deciding" | "decided":
            return _back_to_sharing("That option has left the board")
    opening = [*board_changes(talk.board, framed(talk, OWNER)), Said(text=wording.opening(talk))]
    return [*resting_on(Grounds(), opening), f.PhaseOpened()]


def _back_to_sharing(cause: str) -> list[Event]:
    return [Said(text=f"{cause}, so we go back."), f.PhaseSet(phase="sharing")]


async def _overview_of(state: State, bench: Workbench) -> str:
    was_read = state.facilitation.uses_model
    return await asyncio.to_thread(wording.overview, talk_of(state), bench.embedder, was_read=was_read)


async def _weigh(state: State, bench: Workbench) -> list[Event]:
    """As work, so that a ballot which can't open pauses the room with the cause."""
    talk = talk_of(state)
    shown = await _overview_of(state, bench)
    lately = (each.text for each in talk.messages[-_LATELY:] if each.speaker == TEAMMATE)
    lines = [] if any(text.startswith(shown) for text in lately) else [shown]
    if check := check_on_haste(talk):
        lines.append(wording.worded(check, talk))
    if len(talk.options) == 1:
        going_on = f.PhaseSet(phase="deciding", choice=talk.options[0].id, how=rules.ONLY_OPTION)
        return [*([Said(text="\n".join(lines))] if lines else []), going_on]
    subject = board_options(state, [each.id for each in talk.options], title=wording.goal_of(talk))
    said = Said(text="\n".join([*lines, wording.opening(talk)]))
    return [said, *_open_ballot(state, subject, "rank")]


async def _model_if_any(state: State, bench: Workbench) -> Model | None:
    """Facilitation goes on without one."""
    with suppress(ModelError, BadInput):
        return await bench.model(state) if state.facilitation.uses_model else None
    return None


def _open_ballot(state: State, subject: Subject, method: Method) -> list[Event]:
    opened = ballots.open_ballot(state, subject, Terms(method=method, revise=False))
    return [*opened, f.PhaseOpened(ballot=state.ballots.next_id)]


async def _put_statement(state: State, choice: Note, bench: Workbench) -> list[Event]:
    talk = talk_of(state)
    bench.watcher.on_activity("Writing the joint statement")
    ballot, model = ballot_of(state, "weighing"), await _model_if_any(state, bench)
    weighed = [each.id for each in ballot.subject.options] if ballot else []
    text = await statement.draft(talk, choice, _minority(state, choice), model, weighed, _votes(state))
    subject = Subject(kind="statement", title="Joint statement", text=text[:MAX_TEXT_CHARS])
    lead = f"{wording.quoted(choice.text)} goes forward. {state.facilitation.how} {wording.opening(talk)}"
    said = resting_on(Grounds(notes=(choice.id,)), [Said(text=lead)])
    return [*said, *_open_ballot(state, subject, "approve")]


async def _revise_statement(state: State, ballot: Ballot, bench: Workbench) -> list[Event]:
    assert ballot.result is not None
    talk, objections = talk_of(state), ballot.result.objections
    bench.watcher.on_activity("Revising the joint statement")
    model = await _model_if_any(state, bench)
    text = await statement.revise(talk, state.facilitation.choice, ballot.subject.text, objections, model)
    subject = ballot.subject.model_copy(update={"text": text[:MAX_TEXT_CHARS]})
    objectors = wording.names([vote.member for vote in objections], talk.owner_name)
    lead = f"I have revised the statement on what {objectors} raised. Please vote again."
    return [Said(text=lead), *ballots.next_round(state, ballot, subject)]


def _tell_impasse(ballot: Ballot) -> list[Event]:
    outcome = verdict(ballot.subject, ballot.result) if ballot.result else "The ballot was withdrawn."
    ways = "pick an option" if ballot.subject.options else "end without the group's approval"
    way_on = f"The owner can return to sharing, call a new vote, or {ways}."
    return [Said(text=f"{outcome} That is not mine to settle. {way_on}"), f.ImpasseTold(ballot=ballot.id)]


def _record_decision(state: State, choice: Note) -> list[Event]:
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

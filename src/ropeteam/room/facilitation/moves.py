"""The facilitator's next move. Whatever it says or asks a model is made from what every member may see."""

import asyncio
from dataclasses import replace
from functools import partial

from ropeteam.board.reader import read, unread
from ropeteam.board.reading import Reading
from ropeteam.group.facilitation import wording
from ropeteam.group.facilitation.facts import points_told
from ropeteam.group.facilitation.overview import overview
from ropeteam.group.facilitation.phases import framed
from ropeteam.group.facilitation.policy import check_on_haste, next_intervention
from ropeteam.group.facilitation.wording import CONFIRMING, changed_options, welcome
from ropeteam.room import fold
from ropeteam.room.ballots.subjects import board_options
from ropeteam.room.discussion.events import Said
from ropeteam.room.discussion.hearing import events_of, setting_of
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.discussion.view import shown_board, shown_messages
from ropeteam.room.events import OWNER, TEAMMATE, Event, Noted, resting_on
from ropeteam.room.facilitation import deciding, rules
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.progress import ballot_of, is_goal_unread, talk_of
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move, PastTalk
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.board import Grounds
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model

_UNREAD = "The model could not read a message, so the board lacks its points. Add them by hand."

_LATELY = 12
"""An overview within so many messages is still in view."""


def next_move(state: State) -> Move:
    ours = state.facilitation
    ballot = ballot_of(state, ours.phase)
    match ours.chore:
        case "hear" | "open" if is_goal_unread(state) and (ours.chore, ours.phase) != ("open", "framing"):
            return PastTalk(partial(_read_goal, state))
        case "hear":
            return PastTalk(partial(_hear, state))
        case "open":
            return _open_phase(state)
        case "welcome":
            return [Said(text=welcome(ours.newcomers, talk_of(state))), f.Welcomed()]
        case "go_on" if ours.phase == "deciding":
            return [f.PhaseSet(phase="decided", choice=ours.choice, how=ours.how)]
        case "go_on" if (
            ours.phase == "sharing" and ours.uses_model and ours.readings and not ours.is_confirming
        ):
            # The model may have missed an option, or made one of something else.
            return partial(_show_options, state)
        case "show_options":
            return [Said(text=changed_options(talk_of(state))), f.OptionsShown()]
        case "go_on":
            return rules.skip(state, None)
        case "revise" if ballot:
            return partial(deciding.revise_statement, state, ballot)
        case "tell_impasse" if ballot:
            return deciding.tell_impasse(ballot)
    return None


async def _show_options(state: State, bench: Workbench) -> list[Event]:
    return [Said(text=f"{await overview_of(state, bench)}\n{CONFIRMING}"), f.OptionsShown()]


async def _read_goal(state: State, bench: Workbench) -> list[Event]:
    framing = resting_on(Grounds(), board_changes(state.discussion.board, framed(talk_of(state), OWNER)))
    _, events = await _read(
        fold.after(state, framing), None, await deciding.model_if_any(state, bench), bench
    )
    return [*framing, *events]


async def _hear(state: State, bench: Workbench) -> list[Event]:
    from ropeteam.group.facilitation.facilitator import heard, words_for

    number, model = state.facilitation.unread[0], await deciding.model_if_any(state, bench)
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
            return partial(deciding.put_statement, state, choice)
        case "decided" if choice:
            return deciding.record_decision(state, choice)
        case "weighing":
            return [
                Said(text="The board has no option to weigh, so we go back."),
                f.PhaseSet(phase="sharing"),
            ]
        case "deciding" | "decided":
            return [Said(text="That option has left the board, so we go back."), f.PhaseSet(phase="sharing")]
    opening = [*board_changes(talk.board, framed(talk, OWNER)), Said(text=wording.opening(talk))]
    return [*resting_on(Grounds(), opening), f.PhaseOpened()]


async def overview_of(state: State, bench: Workbench) -> str:
    was_read = state.facilitation.uses_model
    return await asyncio.to_thread(overview, talk_of(state), bench.embedder, was_read=was_read)


async def _weigh(state: State, bench: Workbench) -> list[Event]:
    """As work, so that a ballot which can't open pauses the room with the cause."""
    talk = talk_of(state)
    shown = await overview_of(state, bench)
    was_shown = any(
        each.speaker == TEAMMATE and each.text.startswith(shown) for each in talk.messages[-_LATELY:]
    )
    lines = [] if was_shown else [shown]
    if check := check_on_haste(talk):
        lines.append(wording.worded(check, talk))
    if len(talk.options) == 1:
        going_on = f.PhaseSet(phase="deciding", choice=talk.options[0].id, how=rules.ONLY_OPTION)
        return [*([Said(text="\n".join(lines))] if lines else []), going_on]
    subject = board_options(state, [each.id for each in talk.options], title=wording.goal_of(talk))
    said = Said(text="\n".join([*lines, wording.opening(talk)]))
    return [said, *deciding.open_ballot(state, subject, "rank")]

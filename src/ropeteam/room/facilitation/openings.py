"""What the facilitator says and sets up as each phase begins."""

import asyncio
from functools import partial

from ropeteam.group.facilitation import wording
from ropeteam.group.facilitation.overview import overview
from ropeteam.group.facilitation.phases import framed
from ropeteam.group.facilitation.policy import check_on_haste
from ropeteam.room.ballots.subjects import board_options
from ropeteam.room.discussion.events import Said
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.events import OWNER, TEAMMATE, Event, resting_on
from ropeteam.room.facilitation import deciding, rules
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.chores import talk_of
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.board import Grounds

_LATELY = 12
"""An overview within so many messages is still in view."""


def open_phase(state: State) -> Move:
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

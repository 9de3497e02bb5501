"""People's commands in a facilitated group, checked against the state."""

from typing import get_args

from ropeteam.board.noting import names
from ropeteam.group.facilitation.talk import PHASES, Phase
from ropeteam.group.facilitation.wording import quoted
from ropeteam.room import fold
from ropeteam.room.ballots import rules as ballots
from ropeteam.room.ballots.events import BallotClosed
from ropeteam.room.discussion.events import BoardChanged
from ropeteam.room.discussion.rules import board_changes, checked_text
from ropeteam.room.events import OWNER, TEAMMATE, Event
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.progress import ballot_of, is_goal_unread, talk_of, winner_of
from ropeteam.room.refusals import Outdated, refuse_if_stopped
from ropeteam.room.state import State
from ropeteam.text.words import listed
from ropeteam.values.errors import BadInput

MAX_POSITION_CHARS = 4_000
MAX_BRIEF_CHARS = 20_000
_WITH_A_CHOICE = ("deciding", "decided")
_WITH_OPTIONS = ("weighing", *_WITH_A_CHOICE)

BY_BALLOT = "It won the ballot."
ONLY_OPTION = "It was the only option."
_BY_STANCES = "Most members stood on it, and the owner went on without a ballot's result."


def choose_role(state: State, role: f.TeammateRole, uses_model: bool | None) -> list[Event]:
    if role not in get_args(f.TeammateRole):
        raise BadInput("The teammate's role is facilitator, member or silent.")
    ours = state.facilitation
    uses_model = ours.uses_model if uses_model is None else uses_model
    is_same = (role, uses_model) == (ours.role, ours.uses_model)
    return [] if is_same else [f.RoleChosen(role=role, uses_model=uses_model)]


def brief(state: State, member: str, text: str) -> list[Event]:
    if member not in state.members:
        raise BadInput(f"Nobody named '{member[:60]}' is in this room. Invite them first.")
    return [f.Briefed(member=member, text=checked_text(text, MAX_BRIEF_CHARS, "A brief"))]


def give_position(state: State, member: str, text: str, facts: str) -> list[Event]:
    """A later one takes the place of the earlier."""
    _require_part(state, member)
    text = checked_text(text, MAX_POSITION_CHARS, "A position")
    facts = facts.strip() and checked_text(facts, MAX_POSITION_CHARS, "What you know")
    return [f.PositionSealed(member=member, text=text, facts=facts), f.PositionGiven()]


def ready(state: State, member: str, seen: Phase | None) -> list[Event]:
    """Members can tell each other so while the teammate is silent, too."""
    _require_part(state, member)
    if state.facilitation.role != "silent" and _phase(state, seen) not in ("framing", "positions", "sharing"):
        raise BadInput("The talking is over. A ballot, if one is open, is how you have your say now.")
    return [] if member in state.facilitation.ready else [f.Readied()]


def skip(state: State, seen: Phase | None) -> list[Event]:
    if (phase := _phase(state, seen)) == "decided":
        raise BadInput("The group has decided, so there is no phase to skip to.")
    return go_to(state, PHASES[PHASES.index(phase) + 1], None)


def go_to(state: State, phase: Phase, option: str | None) -> list[Event]:
    """Going on closes a ballot that has votes. Going back withdraws it."""
    if phase not in PHASES:
        raise BadInput(f"The phases are: {', '.join(PHASES)}.")
    now = _phase(state, None)
    if option and phase in _WITH_A_CHOICE and (added := _from_the_goal(state, option.strip())):
        return [*added, *go_to(fold.after(state, added), phase, option)]
    may_find_some = phase == "weighing" and is_goal_unread(state)
    if phase in _WITH_OPTIONS and not (may_find_some or state.discussion.board.of_kind("option")):
        raise BadInput("There is no option to weigh yet. Propose one, or add it to the board.")
    if option is not None and phase not in _WITH_A_CHOICE:
        raise BadInput("An option is given only with the phases deciding and decided.")
    events: list[Event] = []
    if ballot := ballot_of(state, now):
        is_counted = ballot.status == "open" and ballot.voted and PHASES.index(phase) > PHASES.index(now)
        if is_counted:
            events = ballots.close(state, ballot.id, TEAMMATE)
        elif ballot.status != "closed":
            events = ballots.withdraw(state, ballot.id, TEAMMATE)
    recorded = state.discussion.board.under(state.facilitation.choice, "decision")
    if state.facilitation.record and recorded:
        events.append(BoardChanged(removed=tuple(note.id for note in recorded)))
    if phase not in _WITH_A_CHOICE:
        return [*events, f.PhaseSet(phase=phase)]
    try:
        choice, how = _choice(fold.after(state, events), option)
    except BadInput:
        if option is None and any(isinstance(event, BallotClosed) for event in events):
            return events  # A refusal would tell the owner how the sealed votes stand.
        raise
    return [*events, f.PhaseSet(phase=phase, choice=choice, how=how)]


def _from_the_goal(state: State, option: str) -> list[Event]:
    """The owner may pick what the goal names before anything has been read from it."""
    talk = talk_of(state)
    if talk.options or not names(talk.goal, option):
        return []
    return board_changes(talk.board, talk.board.noting("option", option, under=talk.topic, by=OWNER)[0])


def _choice(state: State, option: str | None) -> tuple[str, str]:
    """The option to decide on, and how it came to be the one. A tie is the owner's to break, in the open."""
    talk, ours, ballot = talk_of(state), state.facilitation, ballot_of(state, "weighing")
    if option is not None:
        wanted = option.strip().casefold()
        for each in talk.board.of_kind("option"):
            if wanted in (each.id, each.text.casefold()):
                return each.id, "The owner picked it."
        raise BadInput(f"The board has no option '{option[:60]}'.")
    if ours.choice and talk.board.note(ours.choice):
        return ours.choice, ours.how
    if winner := winner_of(state, ballot):
        return winner, BY_BALLOT
    if len(talk.options) == 1:
        return talk.options[0].id, ONLY_OPTION
    is_tie = ballot and ballot.result and ballot.result.outcome == "tie"
    if len(talk.leaders) == 1 and not is_tie:
        return talk.leaders[0].id, _BY_STANCES
    options = listed([quoted(each.text) for each in talk.options])
    raise BadInput(f"No option is ahead among {options}. Let the group vote, or pick one yourself.")


def _phase(state: State, seen: Phase | None) -> Phase:
    ours = state.facilitation
    refuse_if_stopped(state)
    if not ours.is_facilitator or ours.phase is None:
        raise BadInput("The teammate is not facilitating. The room's owner can make it the facilitator.")
    if seen not in (None, ours.phase):
        raise Outdated(f"The group has gone from {seen} to {ours.phase} meanwhile.")
    return ours.phase


def _require_part(state: State, member: str) -> None:
    if member not in state.people:
        raise BadInput("You take no part in this group's discussion.")

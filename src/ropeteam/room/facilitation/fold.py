"""How each event changes a group's facilitation."""

from ropeteam.group.facilitation.talk import PHASES
from ropeteam.room.copying import replace
from ropeteam.room.discussion.events import BoardChanged, Said
from ropeteam.room.events import TEAMMATE, Event, MemberJoined, MemberLeft
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.progress import chore_for, need_for
from ropeteam.room.facilitation.state import FacilitationState
from ropeteam.room.paged import appended
from ropeteam.room.state import State


def after(state: State, event: Event, actor: str) -> FacilitationState:
    before = ours = state.facilitation
    if state.opened.purpose == "group" and ours.phase is None:
        ours = replace(ours, role="facilitator", phase="framing")
    ours = _with_people(_with_progress(ours, state, event), state, event, actor)
    if ours.phase is None:
        return ours
    state = state if ours is before else replace(state, facilitation=ours)
    if (chore := chore_for(state)) != ours.chore:
        state = replace(state, facilitation=(ours := replace(ours, chore=chore)))
    return ours if (need := need_for(state)) == ours.need else replace(ours, need=need)


def _with_progress(ours: FacilitationState, state: State, event: Event) -> FacilitationState:
    match event:
        case f.RoleChosen():
            phase = ours.phase or ("framing" if event.role == "facilitator" else None)
            ours = replace(ours, unread=(), newcomers=()) if event.role != ours.role else ours
            return replace(ours, phase=phase, role=event.role, uses_model=event.uses_model)
        case f.PhaseSet():
            return _phase_set(ours, event, len(state.discussion.messages))
        case f.PhaseOpened():
            opened = {ours.phase: event.ballot} if ours.phase and event.ballot else {}
            return replace(ours, is_opened=True, newcomers=(), ballots={**ours.ballots, **opened})
        case f.Intervened():
            return replace(ours, interventions=appended(ours.interventions, event.intervention))
        case f.Welcomed():
            return replace(ours, newcomers=())
        case f.OptionsShown():
            return replace(ours, is_confirming=True, have_options_changed=False, ready=frozenset())
        case f.FactsListed():
            return replace(ours, facts=event.facts)
        case f.ImpasseTold():
            return replace(ours, impasse=event.ballot)
        case f.DecisionRecorded():
            return replace(ours, record=event.record)
        case BoardChanged():
            options = {note.text: note.id for note in event.put if note.kind == "option"}
            if ours.is_confirming and (options or {*event.removed} & {*ours.former_options.values()}):
                ours = replace(ours, have_options_changed=True, ready=frozenset())
            return replace(ours, former_options={**ours.former_options, **options}) if options else ours
    return ours


def _with_people(ours: FacilitationState, state: State, event: Event, actor: str) -> FacilitationState:
    messages = state.discussion.messages
    match event:
        case Said() if ours.is_facilitator and actor != TEAMMATE:
            return replace(ours, unread=(*ours.unread, len(messages) - 1))
        case f.MessageRead(reading=reading):
            is_ready = reading.is_done and reading.message >= ours.phase_began
            ready = ours.ready | {messages[reading.message].speaker} if is_ready else ours.ready
            readings = appended(ours.readings, reading)
            return replace(ours, unread=ours.unread[1:], readings=readings, ready=ready)
        case f.Readied():
            return replace(ours, ready=ours.ready | {actor})
        case f.PositionGiven():
            return replace(ours, with_position=ours.with_position | {actor})
        case f.PositionSealed():
            return replace(ours, positions={**ours.positions, event.member: event})
        case f.Briefed():
            return replace(ours, briefs={**ours.briefs, event.member: event.text})
        case MemberJoined(role="member"):
            is_late = ours.is_facilitator and ours.phase not in ("framing", "decided")
            newcomers = (*ours.newcomers, event.member) if is_late else ours.newcomers
            return replace(ours, joined={**ours.joined, event.member: len(messages)}, newcomers=newcomers)
        case MemberLeft():
            return replace(ours, newcomers=tuple(name for name in ours.newcomers if name != event.member))
    return ours


def _phase_set(ours: FacilitationState, event: f.PhaseSet, messages: int) -> FacilitationState:
    earlier = PHASES[: PHASES.index(event.phase)]
    is_asked_again = event.phase == "positions" and ours.phase != "framing"
    return replace(
        ours,
        phase=event.phase,
        phase_began=messages,
        is_opened=False,
        is_confirming=False,
        have_options_changed=False,
        ready=frozenset(),
        with_position=frozenset() if is_asked_again else ours.with_position,
        ballots={phase: ballot for phase, ballot in ours.ballots.items() if phase in earlier},
        choice=event.choice,
        how=event.how,
        record=None,
    )

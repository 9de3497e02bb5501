"""A group's facilitation as one member sees it, and its events in words."""

from ropeteam.group.facilitation.facts import points_in, unsaid
from ropeteam.group.facilitation.statement import Record
from ropeteam.group.facilitation.talk import PHASES, Phase
from ropeteam.group.facilitation.wording import CONFIRMING, TASKS
from ropeteam.room.events import Event
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation.progress import awaited, ballot_of, talk_of
from ropeteam.room.state import State
from ropeteam.room.views.wording import Told
from ropeteam.text.masking import Masker
from ropeteam.values.base import Frozen

_ROLES: dict[f.TeammateRole, str] = {
    "facilitator": "made the teammate the facilitator, which takes no side",
    "member": "made the teammate a member, which takes sides",
    "silent": "silenced the teammate in the discussion",
}


class Own(Frozen):
    """What only you see."""

    brief: str
    position: str
    facts: str
    unsaid: tuple[str, ...]
    """Your points that the group has not heard, while it shares and weighs."""
    reminder: str
    """Of the first of those."""


class FacilitationView(Frozen):
    role: f.TeammateRole
    phase: Phase | None
    """None unless the teammate facilitates."""
    task: str
    """What the phase asks of members."""
    members: tuple[str, ...]
    awaited: tuple[str, ...]
    ballot: str | None
    """The open ballot of this phase."""
    is_stuck: bool
    """Whether that ballot settled nothing, so that the owner must say how to go on."""
    record: Record | None
    own: Own
    options: tuple[str, ...] = ()
    """The board's ids of the options for the goal."""
    is_confirming: bool = False
    """Whether the group is asked to confirm them, which `ready` does."""

    @property
    def phases(self) -> tuple[Phase, ...]:
        return PHASES[:-1]


def view_of(state: State, masker: Masker) -> FacilitationView | None:
    ours = state.facilitation
    if ours.phase is None and ours.is_member and not ours.briefs and not ours.positions:
        return None
    phase = ours.phase if ours.is_facilitator else None
    ballot = ballot_of(state, phase)
    return FacilitationView(
        role=ours.role,
        phase=phase,
        task=(CONFIRMING if ours.is_confirming else TASKS[phase]) if phase else "",
        members=state.people,
        awaited=tuple(awaited(state)) if phase else (),
        ballot=ballot.id if ballot and ballot.status == "open" else None,
        is_stuck=ballot is not None and ballot.id == ours.impasse,
        record=ours.record
        and Record.model_validate(masker.value(ours.record.model_dump(mode="json"), keeps_keys=True)),
        own=_own(state, phase, masker),
        options=tuple(each.id for each in talk_of(state).options),
        is_confirming=ours.is_confirming,
    )


def _own(state: State, phase: Phase | None, masker: Masker) -> Own:
    sealed = state.facilitation.positions.get(state.viewer)
    brief = masker.text(state.facilitation.briefs.get(state.viewer, ""))
    position, facts = (masker.text(sealed.text), masker.text(sealed.facts)) if sealed else ("", "")
    points = [*points_in(facts), *points_in(brief)] if phase in ("sharing", "weighing") else []
    left = tuple(unsaid(points, state.discussion.messages)) if points else ()
    reminder = f"Please tell the group this, which nobody has said yet: “{left[0]}”" if left else ""
    return Own(brief=brief, position=position, facts=facts, unsaid=left, reminder=reminder)


def told(event: Event, state: State) -> Told | None:
    match event:
        case f.RoleChosen():
            return Told("routine", _ROLES[event.role])
        case f.PhaseSet():
            return Told("routine", f"took the group to the phase '{event.phase}'", event.how)
        case f.Readied():
            is_confirming = state.facilitation.is_confirming
            return Told("routine", "confirmed the options" if is_confirming else "had nothing to add")
        case f.Briefed():
            return Told("routine", "gave you a private brief", event.text)
        case f.PositionSealed():
            return Told("routine", "wrote, seen by nobody else", f"{event.text}\n{event.facts}".strip())
        case f.PositionGiven():
            return Told("routine", "gave a private first position")
        case f.DecisionRecorded(record=record):
            told = f"{record.told(state.owner_called)}\n{record.statement}"
            return Told("news", "recorded the group's decision", told.strip())
    return None

"""A group's facilitation as one member sees it."""

from ropeteam.group.facilitation.private import points_in, reminder, unsaid
from ropeteam.group.facilitation.record import Record
from ropeteam.group.facilitation.talk import PHASES, Phase
from ropeteam.group.facilitation.wording import CONFIRMING, TASKS
from ropeteam.room.facilitation.chores import awaited, ballot_of, talk_of
from ropeteam.room.facilitation.events import TeammateRole
from ropeteam.room.state import State
from ropeteam.text.masking import Masker
from ropeteam.values.base import Frozen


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
    role: TeammateRole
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
    return Own(
        brief=brief, position=position, facts=facts, unsaid=left, reminder=reminder(left[0]) if left else ""
    )

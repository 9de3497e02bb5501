"""Where the parts of a room join its fold."""

from collections.abc import Iterable

from ropeteam.room import events as e
from ropeteam.room.advice import fold as advice
from ropeteam.room.advice.events import QuestionEvent
from ropeteam.room.ballots import fold as ballots
from ropeteam.room.copying import replace
from ropeteam.room.discussion import fold as discussion
from ropeteam.room.facilitation import fold as facilitation
from ropeteam.room.state import State
from ropeteam.room.team import fold as team

_FOLDS = {
    "advice": advice.after,
    "discussion": discussion.after,
    "team": team.after,
    "ballots": ballots.after,
    "facilitation": facilitation.after,
}
_OF_STEPS = frozenset(
    {e.ActionProposed, e.Asked, e.Decided, e.ActionCleared, e.ActionStarted, e.ActionFinished, e.StepEnded}
)


def parts_after(state: State, event: e.Event, actor: str) -> State:
    """Each part sees the state with the parts before it already brought up to date."""
    for name in _concerned(state, event):
        after = _FOLDS[name]
        if (part := after(state, event, actor)) is not getattr(state, name):
            state = replace(state, **{name: part})  # type: ignore[arg-type]
    return state


def _concerned(state: State, event: e.Event) -> Iterable[str]:
    """Until a room has a team, a ballot or a facilitator, its commonest events concern one part or none."""
    if state.team.is_used or state.ballots.rounds or state.facilitation.phase:
        return _FOLDS
    if isinstance(event, QuestionEvent):
        return ("advice",)
    return () if type(event) in _OF_STEPS else _FOLDS

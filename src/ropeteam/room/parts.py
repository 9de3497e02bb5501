"""Where the parts of a room join its fold."""

from ropeteam.room.advice import fold as advice
from ropeteam.room.ballots import fold as ballots
from ropeteam.room.copying import replace
from ropeteam.room.discussion import fold as discussion
from ropeteam.room.events import Event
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


def parts_after(state: State, event: Event, actor: str) -> State:
    """Each part sees every event, and the state with the parts before it already brought up to date."""
    for name, after in _FOLDS.items():
        if (part := after(state, event, actor)) is not getattr(state, name):
            state = replace(state, **{name: part})  # type: ignore[arg-type]
    return state

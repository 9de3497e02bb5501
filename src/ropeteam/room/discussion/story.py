"""A discussion's events in words."""

from ropeteam.agency.scores import FEATURES
from ropeteam.room.discussion import events as d
from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.room.views.told import Told
from ropeteam.text.words import counted
from ropeteam.values.board import Note


def told(event: Event, state: State) -> Told | None:
    match event:
        case d.Said():
            return Told("routine", "said", event.text, about="message")
        case d.BoardChanged(put=()):
            return Told("routine", f"removed {counted(len(event.removed), 'note')} from the board")
        case d.BoardChanged():
            return Told("routine", "wrote on the board", "; ".join(_noted(each, state) for each in event.put))
        case d.DialsSet(dials=dials):
            settings = ", ".join(f"{name.replace('_', '-')} {dials.of(name)}" for name in FEATURES)
            by = "" if dials.control == "dials" else f", by {dials.control}"
            return Told("routine", "set the dials", (dials.preset or settings) + by)
        case d.BeliefsChanged(put=()):
            return Told("routine", "removed a private belief")
        case d.BeliefsChanged():
            return Told("routine", "noted in private", "; ".join(f"{e.kind}: {e.text}" for e in event.put))
        case d.DecisionDenied():
            return Told("routine", "said that it was no decision")
        case d.BoardPlanAsked():
            return Told("news", "asked for a plan of the board")
    return None


def _noted(note: Note, state: State) -> str:
    option = state.discussion.board.note(note.under)
    name = option.text if option else "an option since removed"
    if note.kind == "stance":
        return f"{state.called(note.by)} is for {name}"
    return f"decision: {name}" if note.kind == "decision" else f"{note.kind}: {note.text}"

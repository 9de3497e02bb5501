"""A discussion as one member sees it, and its events in words."""

from ropeteam.agency.partner.dials import MEANINGS, PRESETS, Dials, Setting
from ropeteam.agency.partner.mind import Belief, Position
from ropeteam.agency.scores import FEATURES, Feature
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.state import DiscussionState
from ropeteam.room.events import OWNER, TEAMMATE, Event
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.cache import each_shown
from ropeteam.room.views.wording import Told
from ropeteam.text.masking import Masker
from ropeteam.text.words import counted
from ropeteam.values.base import Frozen
from ropeteam.values.board import Board, Note, Turn


class DiscussionView(Frozen):
    messages: tuple[Turn, ...]
    board: tuple[Note, ...]
    dials: Dials | None
    """None where the owner has hidden them, and while the teammate is no member of the discussion."""
    positions: tuple[Position, ...]
    """Where the teammate stands. They are hidden with the dials."""
    beliefs: tuple[Belief, ...]
    """What the teammate believes about you. Nobody else sees these."""
    unsure: str | None = None
    """The id of an option that may have been decided on. `confirm` says whether it was."""

    @property
    def presets(self) -> list[str]:
        return list(PRESETS)

    @property
    def meanings(self) -> dict[Feature, dict[Setting, str]]:
        return MEANINGS


def view_of(state: State, masker: Masker) -> DiscussionView | None:
    discussion = state.discussion
    if discussion == DiscussionState() and state.opened.purpose != "group":
        return None
    is_partner = sees_dials(state) and state.facilitation.is_member
    positions = discussion.mind.fitted_to(discussion.board).positions if is_partner else ()
    beliefs = discussion.beliefs.get(state.viewer, ())
    return DiscussionView(
        messages=shown_messages(state),
        board=shown_board(state).notes,
        unsure=discussion.unsure,
        dials=discussion.dials if is_partner else None,
        positions=tuple(
            each.model_copy(update={"reasons": tuple(map(masker.text, each.reasons))}) for each in positions
        ),
        beliefs=tuple(masker.fields(each, "text", "evidence") for each in beliefs),
    )


def sees_dials(state: State) -> bool:
    return not state.discussion.are_dials_hidden or state.viewer in (OWNER, TEAMMATE)


def shown_board(state: State) -> Board:
    board, masker = state.discussion.board, masker_for(state)
    notes = tuple(masker.fields(note, "text", "quote") for note in board.notes)
    return Board(notes=notes, written=board.written)


def shown_messages(state: State) -> tuple[Turn, ...]:
    return each_shown(state.discussion.messages, _shown_message, state)


def _shown_message(message: Turn, state: State) -> Turn:
    text = masker_for(state).text(message.text)
    return message if text == message.text else Turn(speaker=message.speaker, text=text)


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

"""People's commands in a discussion, checked against the state."""

from collections.abc import Mapping, Sequence
from typing import get_args

from ropeteam.agency.partner.mind import Belief, belief
from ropeteam.agency.partner.scenarios import Scenario
from ropeteam.room.discussion import events as d
from ropeteam.room.events import OWNER, TEAMMATE, Event
from ropeteam.room.refusals import NotAllowed, Outdated, refuse_if_stopped
from ropeteam.room.state import State
from ropeteam.text.documents import checked
from ropeteam.values.board import Board, Note, NoteKind
from ropeteam.values.errors import BadInput

MAX_MESSAGE_CHARS = 4_000
MAX_NOTE_CHARS = 500
MAX_NOTES = 500
MAX_BELIEFS = 100

_PLACES: dict[NoteKind, tuple[NoteKind | None, ...]] = {
    "topic": (None,),
    "task": (None,),
    "option": ("topic", None),
    "question": ("topic", None),
}


def say(state: State, text: str) -> list[Event]:
    refuse_if_stopped(state)
    return [d.Said(text=checked_text(text, MAX_MESSAGE_CHARS, "A message"))]


def add_note(state: State, member: str, kind: NoteKind, text: str, under: str | None) -> list[Event]:
    board = state.discussion.board
    if len(board.notes) >= MAX_NOTES:
        raise BadInput(f"The board holds at most {MAX_NOTES} notes. Remove some first.")
    wanted = _fitting(state, Note.model_construct(id="", kind=kind, text=text, under=under, by=member))
    changed, note = board.noting(kind, wanted.text, under=under, by=member)
    events = board_changes(board, changed)
    if events and kind in ("stance", "decision"):
        option = find_note(board, str(note.under)).text
        deed = f"You {'stood for' if kind == 'stance' else 'decided on'} {option} on the board."
        events += new_beliefs(state, member, [belief("preference", f"likes {option}", deed)])
    return events


def confirm(state: State, member: str, is_decided: bool, option: str | None) -> list[Event]:
    unsure = state.discussion.unsure
    if unsure is None or option not in (None, unsure):
        raise Outdated("No such decision waits to be confirmed. Decide on the board instead.")
    refuse_if_stopped(state)
    return add_note(state, member, "decision", "", unsure) if is_decided else [d.DecisionDenied()]


def change_note(state: State, note_id: str, changes: Mapping[str, str]) -> list[Event]:
    """An empty `under` puts the note under nothing."""
    board = state.discussion.board
    old = find_note(board, note_id)
    note = old.model_copy(update={**changes, "under": changes.get("under", old.under) or None})
    if note.kind != "against":
        note = note.model_copy(update={"rules_out": False})
    if note.kind != old.kind and (board.under(old.id) or note.under == old.id):
        raise BadInput(f"{old.id} has notes under it, so it must stay a {old.kind}.")
    if note.by != old.by and note.by not in (*state.members, TEAMMATE):
        raise BadInput(f"Nobody named '{note.by[:60]}' is in this room.")
    return board_changes(board, board.with_note(_fitting(state, note)))


def remove_note(state: State, note_id: str) -> list[Event]:
    refuse_if_stopped(state)
    board = state.discussion.board
    return board_changes(board, board.changed(removed=[find_note(board, note_id).id]))


def lay_out(state: State, member: str, scenario: Scenario) -> list[Event]:
    refuse_if_stopped(state)
    board = scenario.laid_on(state.discussion.board, member)
    if len(board.notes) > MAX_NOTES:
        raise BadInput(f"The board holds at most {MAX_NOTES} notes, and the scenario would pass that.")
    return board_changes(state.discussion.board, board)


def set_dials(
    state: State, member: str, preset: str | None, changes: Mapping[str, str], hidden: bool | None
) -> list[Event]:
    discussion = state.discussion
    if member != OWNER and (discussion.are_dials_hidden or hidden):
        raise NotAllowed("Only the room's owner may hide the dials, or set them while they are hidden.")
    dials = discussion.dials.turned(preset, changes)
    is_hidden = discussion.are_dials_hidden if hidden is None else hidden
    events: list[Event] = []
    if is_hidden != discussion.are_dials_hidden:
        events.append(d.DialsHidden(is_hidden=is_hidden))
    if events or dials != discussion.dials:
        events.append(d.DialsSet(dials=dials, is_hidden=is_hidden))
    return events


def correct_belief(
    state: State, member: str, belief_id: str, text: str | None, level: float | None
) -> list[Event]:
    old = _own_belief(state, member, belief_id)
    if level is not None and (old.kind != "skill" or not 0 <= level <= 1):
        raise BadInput("Only a skill has a level, and that is from 0 to 1.")
    words = old.text if text is None else checked_text(text, MAX_NOTE_CHARS, "A belief")
    changes = {"text": words, "level": old.level if level is None else level, "is_corrected": True}
    return [d.BeliefsChanged(member=member, put=(old.model_copy(update=changes),))]


def forget_belief(state: State, member: str, belief_id: str) -> list[Event]:
    return [d.BeliefsChanged(member=member, removed=(_own_belief(state, member, belief_id).id,))]


def ask_for_plan(state: State) -> list[Event]:
    refuse_if_stopped(state)
    refuse_unless_plannable(state)
    return [] if state.discussion.is_plan_asked else [d.BoardPlanAsked()]


def refuse_unless_plannable(state: State) -> None:
    board = state.discussion.board
    if not board.of_kind("decision") and not board.of_kind("task"):
        raise BadInput("Nothing on the board is decided yet. Decide on an option, or add a task, first.")
    if state.finished_steps:
        raise BadInput("This room's plan is already under way. Edit that plan, or open a new room.")


def board_changes(old: Board, new: Board) -> list[Event]:
    put, removed = new.changes_since(old)
    return [d.BoardChanged(put=put, removed=removed)] if put or removed else []


def new_beliefs(state: State, member: str, found: Sequence[Belief]) -> list[Event]:
    """What a person has corrected stands."""
    held = {each.id: each for each in state.discussion.beliefs.get(member, ())}
    put = tuple(
        each
        for each in found
        if (old := held.get(each.id)) is None or (old.level != each.level and not old.is_corrected)
    )
    oldest = [key for key, each in held.items() if not each.is_corrected]
    removed = tuple(oldest[: max(len(held) + len(put) - MAX_BELIEFS, 0)])
    return [d.BeliefsChanged(member=member, put=put, removed=removed)] if put or removed else []


def find_note(board: Board, note_id: str) -> Note:
    if note := board.note(note_id):
        return note
    raise Outdated(f"The board has no note '{note_id[:60]}'. Someone may have removed it.")


def _own_belief(state: State, member: str, belief_id: str) -> Belief:
    for each in state.discussion.beliefs.get(member, ()):
        if each.id == belief_id:
            return each
    raise BadInput(f"The teammate holds no belief '{belief_id[:60]}' about you.")


def _fitting(state: State, note: Note) -> Note:
    refuse_if_stopped(state)
    if note.kind not in get_args(NoteKind):
        raise BadInput(f"A note's kind is one of: {', '.join(get_args(NoteKind))}.")
    places = _PLACES.get(note.kind, ("option",))
    if (find_note(state.discussion.board, note.under).kind if note.under else None) not in places:
        where = {"topic": "a topic", "option": "an option", None: "nothing"}[places[0]]
        raise BadInput(f"A note of the kind '{note.kind}' stands under {where}.")
    is_wordless = note.kind in ("stance", "decision") and not note.text.strip()
    text = "" if is_wordless else " ".join(checked_text(note.text, MAX_NOTE_CHARS, "A note").split())
    return note.model_copy(update={"text": text})


def checked_text(text: str, most: int, what: str) -> str:
    checked(text, what)
    if not 0 < len(text.strip()) <= most:
        raise BadInput(f"{what} has from 1 to {most:,} characters, and this one has {len(text.strip()):,}.")
    return text.strip()

"""Putting what a room holds, or what a member typed, into the words of a ballot."""

from collections.abc import Mapping, Sequence
from itertools import product

from ropeteam.board.noting import names
from ropeteam.group.ballot import MAX_LINE_CHARS, MAX_OPTIONS, MAX_TEXT_CHARS, Kind, Subject
from ropeteam.room.ballots.fold import basis_of
from ropeteam.room.secrets import masked_step, masker_for
from ropeteam.room.state import State
from ropeteam.room.team.tasks import assignment_text
from ropeteam.text.documents import validated
from ropeteam.text.results import as_text
from ropeteam.text.words import label_key
from ropeteam.values.board import Note
from ropeteam.values.errors import BadInput

_MISSING = {
    "plan": "This room has no plan yet.",
    "assignment": "No work has been shared out in this room yet.",
    "answer": "This room has no final answer yet. To weigh another answer, give its text.",
    "statement": "Give the text of the statement.",
}


def subject_of(
    state: State, kind: Kind, *, text: str = "", options: Sequence[str] = (), title: str = ""
) -> Subject:
    """With no text or options of its own, it is the room's plan, assignment, answer or board."""
    text, typed = text.strip(), [option.strip() for option in options if option.strip()]
    if kind not in (*_MISSING, "options"):
        raise BadInput(f"A ballot is about a plan, assignment, statement, answer or options, not '{kind}'.")
    if kind == "options":
        return _typed_options(typed, text, title) if typed else board_options(state, title=title, text=text)
    if typed:
        raise BadInput(f"A ballot on the {kind} takes no options. To choose among some, rank or score them.")
    if text and kind in ("plan", "assignment"):
        raise BadInput(
            f"The {kind} on a ballot is the room's own, so it takes no text. Change the {kind} itself."
        )
    source = None if text else kind
    if not (text := text or _text_in(state, kind)):
        raise BadInput(_MISSING[kind])
    return _subject(kind=kind, title=title.strip() or f"The {kind}", text=text, source=source)


def board_options(state: State, notes: Sequence[str] = (), *, title: str = "", text: str = "") -> Subject:
    """The board's options with these ids, or all of them."""
    found = [note for note in state.discussion.board.of_kind("option") if not notes or note.id in notes]
    if len(found) < 2:
        raise BadInput("The board has fewer than two options. Give the options to choose among.")
    return _choice({note.id: note.text[:MAX_LINE_CHARS] for note in found}, text, title, "board")


def notes_for(
    state: State, old: Subject, wordings: Sequence[str], member: str, reworded: Mapping[str, str]
) -> tuple[Note, ...]:
    """An option of the board for each new wording.

    One keeps an old one's reasons if `reworded` has that one's id.
    """
    board = state.discussion.board
    former = [note for option in old.options if (note := board.note(option.id))]
    topic, notes = former[0].under if former else None, list[Note]()
    for place, text in enumerate(wordings):
        same = [note for note in board.of_kind("option") if note.text == text]
        kin = same or [note for note in former if reworded.get(text) == note.id]
        new = Note(id=board.next_id(place), kind="option", under=topic, by=member)
        notes.append((kin[0] if kin else new).model_copy(update={"text": text}))
    return tuple(notes)


def maybe_reworded(state: State, old: Subject, wordings: Sequence[str]) -> list[tuple[str, Note]]:
    """Each new line with each option that is left over. Those that share their words come first."""
    board = state.discussion.board
    known = {note.text for note in board.of_kind("option")}
    left = [note for each in old.options if (note := board.note(each.id)) and note.text not in wordings]
    pairs = product([text for text in wordings if text not in known], left)
    return sorted(pairs, key=lambda pair: not _adds_or_drops_words(*pair))


def reworded_by_words(pairs: Sequence[tuple[str, Note]]) -> dict[str, str]:
    """With no model to ask: the lines that add words to just one option, or drop some."""
    alike = [(text, note.id) for text, note in pairs if _adds_or_drops_words(text, note)]
    lines, options = [text for text, _ in alike], [key for _, key in alike]
    return {text: key for text, key in alike if lines.count(text) == options.count(key) == 1}


def as_it_is_now(state: State, subject: Subject) -> Subject:
    """Raises BadInput if it is gone."""
    if subject.source == "board":
        notes = [option.id for option in subject.options]
        return board_options(state, notes, title=subject.title, text=subject.text)
    return subject_of(state, subject.kind, title=subject.title)


def _adds_or_drops_words(text: str, note: Note) -> bool:
    return names(text, note.text) or names(note.text, text)


def _typed_options(options: Sequence[str], text: str, title: str) -> Subject:
    if len(options) < 2 or len(set(map(label_key, options))) < len(options):
        raise BadInput("Give two or more options, each different from the others.")
    return _choice({f"o{number}": option for number, option in enumerate(options, 1)}, text, title, None)


def _choice(options: dict[str, str], text: str, title: str, source: str | None) -> Subject:
    if len(options) > MAX_OPTIONS:
        raise BadInput(f"A ballot takes up to {MAX_OPTIONS} options, and there are {len(options):,}.")
    listed = [{"id": key, "text": words} for key, words in options.items()]
    title = title.strip() or "The options"
    return _subject(kind="options", title=title, text=text, options=listed, source=source)


def _subject(**fields: object) -> Subject:
    return validated(Subject, fields, "The ballot")


def _text_in(state: State, kind: Kind) -> str:
    if kind == "plan":
        return _plan_text(state)
    if kind == "assignment":
        return assignment_text(state, state.called)[:MAX_TEXT_CHARS]
    return str(basis_of(state, Subject(kind=kind, source=kind)) or "")[:MAX_TEXT_CHARS]


def _plan_text(state: State) -> str:
    """All that a step will do, since that is what a vote approves."""
    masker, lines = masker_for(state), []
    for number, whole in enumerate(state.plan.steps, 1):
        step = masked_step(whole, masker, state)
        first, *details = step.words.splitlines() or [""]
        lines.append(f"{number}. {first}" + (f" [{step.tool}]" if step.tool else ""))
        details += [f"{name}: {as_text(value)}" for name, value in step.arguments.items()]
        terms = {
            "only if": step.when,
            "for each of": step.for_each,
            "by": ", ".join(step.by),
            "after": ", ".join(step.after or ()),
        }
        details += [f"({name} {value})" for name, value in terms.items() if value]
        # Indented, so that no value can pass for a step.
        lines += [f"    {line}" for detail in details for line in detail.splitlines()]
    return "\n".join(lines)

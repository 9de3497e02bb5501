"""Where in a room a ballot's subject is kept."""

from ropeteam.group.ballot import Subject
from ropeteam.room.state import State
from ropeteam.room.views.answer import final_answer
from ropeteam.values.masking import Masker

_NO_MASK = Masker(())


def basis_of(state: State, subject: Subject) -> object:
    """A value that changes exactly when the subject's source does, the same for every viewer."""
    match subject.source:
        case "plan":
            return state.plan.steps
        case "assignment":
            from ropeteam.room.team.text import assignment_text

            return assignment_text(state)
        case "answer":
            return final_answer(state, _NO_MASK)
        case "board":
            notes = (state.discussion.board.note(option.id) for option in subject.options)
            return tuple(note and note.text for note in notes)
    return None

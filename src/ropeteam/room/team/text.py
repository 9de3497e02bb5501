"""The assignment in words."""

from collections.abc import Callable

from ropeteam.room.state import State


def assignment_text(state: State, called: Callable[[str], str] = str) -> str:
    """A line for each step, not yet masked. It changes just when who, what or when does."""
    team = state.team
    if team.schedule is None:
        return ""
    when = team.workdays.in_words
    said = {
        each.task: f"{', '.join(map(called, each.members))}, {when(each.start, each.end)}"
        for each in team.schedule.assignments
    }
    return "\n".join(f"{task.title}: {said.get(task.id, 'nobody')}" for task in team.tasks)

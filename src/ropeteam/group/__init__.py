"""Member profiles, facilitation, delegation and ballots. All of it works with no room and no database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ropeteam.group.answers import Answer
    from ropeteam.group.ballot import Option, Result, Subject, Terms, Vote
    from ropeteam.group.counting import count_votes
    from ropeteam.group.delegation.exports import as_csv, as_icalendar
    from ropeteam.group.delegation.files import parse_work, read_work
    from ropeteam.group.delegation.profile import Evidence, Profile
    from ropeteam.group.delegation.scheduling import delegate
    from ropeteam.group.delegation.splitting import split_goal
    from ropeteam.group.delegation.work import Member, Schedule, Task, Work
    from ropeteam.group.delegation.workdays import Workdays
    from ropeteam.group.facilitation.facilitator import facilitate
    from ropeteam.group.facilitation.policy import next_intervention
    from ropeteam.group.facilitation.reading import read_acts
    from ropeteam.group.facilitation.talk import Intervention, Talk
    from ropeteam.group.marks import marked_changes
    from ropeteam.group.tallying import Tally, tally

__all__ = [
    "Answer", "Evidence", "Intervention", "Member", "Option", "Profile", "Result", "Schedule", "Subject",
    "Talk", "Tally", "Task", "Terms", "Vote", "Work", "Workdays", "as_csv", "as_icalendar", "count_votes",
    "delegate", "facilitate", "marked_changes", "next_intervention", "parse_work", "read_acts", "read_work",
    "split_goal", "tally",
]  # fmt: skip

_HOMES = {
    "answers": ("Answer",),
    "ballot": ("Option", "Result", "Subject", "Terms", "Vote"),
    "counting": ("count_votes",),
    "delegation.exports": ("as_csv", "as_icalendar"),
    "delegation.files": ("parse_work", "read_work"),
    "delegation.profile": ("Evidence", "Profile"),
    "delegation.scheduling": ("delegate",),
    "delegation.splitting": ("split_goal",),
    "delegation.work": ("Member", "Schedule", "Task", "Work"),
    "delegation.workdays": ("Workdays",),
    "facilitation.facilitator": ("facilitate",),
    "facilitation.policy": ("next_intervention",),
    "facilitation.reading": ("read_acts",),
    "facilitation.talk": ("Intervention", "Talk"),
    "marks": ("marked_changes",),
    "tallying": ("Tally", "tally"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return list(__all__)

"""Member profiles, facilitation, delegation and ballots. All of it works with no room and no database.

`facilitation/` leads a discussion, and `delegation/` shares work out. For a ballot, start at `ballot.py` and
`counting.py`; for a table of answers, at `tallying.py`.
"""

from typing import TYPE_CHECKING, Any

from ropeteam.values.exports import exported

if TYPE_CHECKING:
    from ropeteam.group.delegation.exports import as_csv, as_icalendar
    from ropeteam.group.delegation.files import parse_work, read_work
    from ropeteam.group.delegation.scheduling import delegate
    from ropeteam.group.delegation.splitting import split_goal
    from ropeteam.group.delegation.work import Member, Schedule, Task, Work
    from ropeteam.group.delegation.workdays import Workdays
    from ropeteam.group.facilitation.facilitator import facilitate
    from ropeteam.group.facilitation.policy import next_intervention
    from ropeteam.group.facilitation.reading import read_acts
    from ropeteam.group.facilitation.talk import GroupTalk, Intervention
    from ropeteam.group.tallying import Tally, tally
    from ropeteam.values.board import Turn

__all__ = [
    "GroupTalk", "Intervention", "Member", "Schedule", "Tally", "Task", "Turn", "Work", "Workdays", "as_csv",
    "as_icalendar", "delegate", "facilitate", "next_intervention", "parse_work", "read_acts", "read_work",
    "split_goal", "tally",
]  # fmt: skip

_HOMES = {
    "group.delegation.exports": ("as_csv", "as_icalendar"),
    "group.delegation.files": ("parse_work", "read_work"),
    "group.delegation.scheduling": ("delegate",),
    "group.delegation.splitting": ("split_goal",),
    "group.delegation.work": ("Member", "Schedule", "Task", "Work"),
    "group.delegation.workdays": ("Workdays",),
    "group.facilitation.facilitator": ("facilitate",),
    "group.facilitation.policy": ("next_intervention",),
    "group.facilitation.reading": ("read_acts",),
    "group.facilitation.talk": ("Intervention", "GroupTalk"),
    "group.tallying": ("Tally", "tally"),
    "values.board": ("Turn",),
}


def __getattr__(name: str) -> Any:
    return exported(name, __name__, _HOMES)


def __dir__() -> list[str]:
    return list(__all__)

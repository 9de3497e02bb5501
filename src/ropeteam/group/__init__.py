"""Member profiles, facilitation, delegation and ballots. All of it works with no room and no database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ropeteam.{home}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return list(__all__)

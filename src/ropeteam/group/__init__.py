"""Member profiles, facilitation, delegation and ballots. All of it works with no room and no database.

`facilitation/` leads a discussion, and `delegation/` shares work out. For a ballot, start at `ballot.py` and
`counting.py`; for a table of answers, at `tallying.py`.
"""

from typing import TYPE_CHECKING

from ropeteam.values.exports import lazy_exports

if TYPE_CHECKING:
    from ropeteam.group.delegation.files import as_csv as as_csv
    from ropeteam.group.delegation.files import as_icalendar as as_icalendar
    from ropeteam.group.delegation.files import parse_work as parse_work
    from ropeteam.group.delegation.files import read_work as read_work
    from ropeteam.group.delegation.scheduling import delegate as delegate
    from ropeteam.group.delegation.splitting import split_goal as split_goal
    from ropeteam.group.delegation.work import Member as Member
    from ropeteam.group.delegation.work import Schedule as Schedule
    from ropeteam.group.delegation.work import Task as Task
    from ropeteam.group.delegation.work import Work as Work
    from ropeteam.group.delegation.workdays import Workdays as Workdays
    from ropeteam.group.facilitation.facilitator import facilitate as facilitate
    from ropeteam.group.facilitation.policy import next_intervention as next_intervention
    from ropeteam.group.facilitation.reading import read_acts as read_acts
    from ropeteam.group.facilitation.talk import GroupTalk as GroupTalk
    from ropeteam.group.facilitation.talk import Intervention as Intervention
    from ropeteam.group.tallying import Tally as Tally
    from ropeteam.group.tallying import tally as tally
    from ropeteam.values.board import Turn as Turn

__getattr__, __dir__ = lazy_exports(__file__)

"""Sharing work out, told in words."""

from ropeteam.group.delegation.work import Task
from ropeteam.group.delegation.workdays import WEEKDAYS, day_in_words
from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.views.told import Told
from ropeteam.text.words import counted

_DEEDS: dict[t.Cause, str] = {
    "split": "split the goal into {}",
    "edited": "edited the steps, leaving {}",
    "loaded": "loaded a table, making {}",
    "objected": "changed the timing on an objection, keeping {}",
}


def told(event: Event, state: State) -> Told | None:
    def named(task_id: str) -> str:
        task = state.team.task(task_id)
        return f"“{task.title}”" if task else f"step '{task_id}'"

    match event:
        case t.GoalGiven():
            return Told("said", "gave a goal to share out", event.goal)
        case t.ProfileChanged():
            return Told("routine", f"updated the profile of {state.called(event.profile.name)}")
        case t.ClaimsRead() if event.claims:
            lines = [
                f"{each.kind} {each.skill}".strip() + f": {each.quote}" for each in event.claims.values()
            ]
            return Told("routine", f"noted what {state.called(event.member)} said", "\n".join(lines))
        case t.CalendarChosen():
            days = ", ".join(WEEKDAYS[day] for day in event.weekdays)
            return Told("routine", f"planned the work from {event.start or 'today'}, on {days}")
        case t.TasksSet():
            steps = "\n".join(
                _with_timing(each) if event.cause == "objected" else each.title for each in event.tasks
            )
            return Told("routine", _DEEDS[event.cause].format(counted(len(event.tasks), "step")), steps)
        case t.PrioritiesChosen():
            return Told("routine", f"ordered the priorities: {', '.join(event.order)}")
        case t.Assigned(schedule=schedule):
            lines = [f"{named(each.task)}: {each.reason}" for each in schedule.entries]
            return Told("routine", f"assigned {counted(len(schedule.assignments), 'step')}", "\n".join(lines))
        case t.TaskAccepted():
            return Told("routine", f"accepted {named(event.task)} for {event.member}")
        case t.TaskDeclined():
            return Told("news", f"declined {named(event.task)} for {event.member}", event.reason)
        case t.TaskPinned():
            return Told("routine", f"pinned {named(event.task)} to {', '.join(event.members) or 'nobody'}")
        case t.SwapOffered():
            return Told(
                "routine", f"offered {event.other_member} {named(event.task)} for {named(event.other_task)}"
            )
        case t.AssignmentObjected():
            lines = [f"{each.speaker}: {each.text}" for each in event.objections]
            return Told("routine", "took up the objections to the assignment", "\n".join(lines))
        case t.ObjectionsWeighed(unmet=(_, *_)):
            return Told("news", "found no change to make for", " / ".join(each.text for each in event.unmet))
        case t.WorkStarted():
            return Told("news", "started the work")
        case t.WorkRated():
            return Told("routine", f"rated {named(event.task)} {event.score} of 5")
    return None


def _with_timing(task: Task) -> str:
    day = f", from {day_in_words(task.day)}" if task.day else ""
    wait = f", then a wait of {counted(task.wait_days, 'day')}" if task.wait_days else ""
    return f"{task.title} ({task.duration:g} h{day}{wait})"

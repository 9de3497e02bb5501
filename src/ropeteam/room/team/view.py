"""The team and its assignment as one member sees them, and their events in words."""

import math
from datetime import date
from typing import Literal

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.profile import Estimate, Profile
from ropeteam.group.delegation.work import Assignment, Gap, Priority, Task
from ropeteam.group.delegation.workdays import HOURS_A_DAY, WEEKDAYS, Span, Workdays, day_in_words
from ropeteam.room.events import TEAMMATE, Event, Outcome
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.tasks import is_over, teammate_profile
from ropeteam.room.views.wording import Told
from ropeteam.text.masking import Masker
from ropeteam.text.words import counted
from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn

_MOST_TICKS = 4

_DEEDS: dict[t.Cause, str] = {
    "split": "split the goal into {}",
    "edited": "edited the steps, leaving {}",
    "loaded": "loaded a table, making {}",
    "matched": "looked for tools that do the new steps, among {}",
    "objected": "changed the timing on an objection, keeping {}",
}


class SharedStep(Frozen):
    id: str
    text: str
    hours: float
    needs: dict[str, int]
    after: tuple[str, ...]
    wait_days: int
    day: date | None
    """The day that it was asked to be on."""
    misses_its_day: bool
    tool: str | None
    members: dict[str, str]
    """Each with the skill that they are there for."""
    start: float | None
    end: float | None
    """In working hours from the first day."""
    when: str
    reason: str
    was: tuple[str, ...] | None
    """Who had it before, if it changed hands in the latest move."""
    asked: tuple[str, ...]
    """Who is asked to take it, since nobody fits."""
    accepted_by: tuple[str, ...]
    pinned: tuple[str, ...]
    declined: dict[str, str]
    """Each with their reason."""
    status: Outcome | Literal["proposed", "pending", "due"]
    is_over: bool
    result: str
    ratings: dict[str, int]


class ShownProfile(Frozen):
    name: str
    skills: tuple[Estimate, ...]
    wants: tuple[str, ...]
    avoids: tuple[str, ...]
    hours: float | None
    away: tuple[Span, ...]
    load: float
    """The hours that are assigned to them."""
    not_counted: tuple[tuple[str, str], ...]
    """Each a phrase among their skills, and a skill that it mentions and was not read to claim."""


class ShownClaim(Claim):
    id: str
    member: str


class TeamView(Frozen):
    goal: str
    decided: tuple[str, ...]
    priorities: tuple[Priority, ...]
    start: date | None
    """None while the work is planned from the next morning."""
    weekdays: tuple[int, ...]
    claims: tuple[ShownClaim, ...]
    """What was read from members' words, and waits for them to confirm it."""
    steps: tuple[SharedStep, ...]
    gaps: tuple[Gap, ...]
    profiles: tuple[ShownProfile, ...]
    makespan: float | None
    finish: str
    ticks: tuple[tuple[float, str], ...]
    """Marks for a timeline."""
    offers: tuple[t.SwapOffered, ...]
    unmet_objections: tuple[Turn, ...]
    is_current: bool
    """False while a change has yet to be solved."""
    is_started: bool


def view_of(state: State, masker: Masker) -> TeamView | None:
    team, schedule = state.team, state.team.schedule
    if not team.is_used:
        return None
    workdays = team.workdays
    entries = {each.task: each for each in schedule.entries} if schedule else {}
    steps = tuple(_step(task, entries.get(task.id), state, masker) for task in team.tasks)
    gaps = schedule.gaps if schedule else ()
    open_steps = {step.id for step in steps if not step.is_over}
    profiles = [team.profile(name) for name in team.people]
    if (own := teammate_profile(state)).declared:
        profiles.append(own)
    end = workdays.moments(0, schedule.makespan)[1] if schedule else None
    return TeamView(
        goal=masker.text(team.goal),
        decided=tuple(map(masker.text, team.decided)),
        priorities=team.priorities,
        start=team.start,
        weekdays=team.weekdays,
        claims=tuple(
            ShownClaim(**{**dict(claim), "quote": masker.text(claim.quote)}, id=key, member=member)
            for key, (member, claim, _) in team.claims.items()
        ),
        steps=steps,
        gaps=tuple(masker.fields(gap, "reason") for gap in gaps if gap.task in open_steps),
        profiles=tuple(_profile(each, steps, state, masker) for each in profiles),
        makespan=schedule.makespan if schedule else None,
        finish=f"{day_in_words(end)}, {end:%H:%M}" if end else "",
        ticks=_ticks(schedule.makespan, workdays) if schedule else (),
        # An offer outlasts a step that is removed until the rest have been shared out again.
        offers=tuple(each for each in team.offers if team.task(each.task) and team.task(each.other_task)),
        unmet_objections=tuple(masker.fields(each, "text") for each in team.unmet),
        is_current=not (team.is_stale or team.is_split_due),
        is_started=team.is_started,
    )


def _step(task: Task, entry: Assignment | Gap | None, state: State, masker: Masker) -> SharedStep:
    team, workdays, progress = state.team, state.team.workdays, state.progress_of(task.id)
    members = entry.members if isinstance(entry, Assignment) else {}
    before = team.previous and team.previous.of(task.id)
    is_due = any(task.id in wait.steps for wait in state.waiting.values())
    return SharedStep(
        id=task.id,
        text=masker.text(task.title),
        hours=task.duration,
        needs=task.needs,
        after=task.after,
        wait_days=task.wait_days,
        day=task.day,
        misses_its_day=bool(task.day and entry and workdays.day_of(entry.start) != task.day),
        tool=task.tool,
        members=members,
        start=entry.start if entry else None,
        end=entry.end if entry else None,
        when=workdays.in_words(entry.start, entry.end) if entry else "",
        reason=masker.text(entry.reason) if entry else "",
        was=tuple(before.members) if before and before.members.keys() != members.keys() else None,
        asked=team.asked(task.id),
        accepted_by=tuple(name for name in members if team.has_accepted(task.id, name)),
        pinned=task.pinned,
        declined={name: masker.text(team.excuses.get((task.id, name), "")) for name in task.declined},
        status=progress.outcome or ("due" if is_due else "pending" if team.is_started else "proposed"),
        is_over=is_over(state, task.id),
        result=masker.text(progress.note),
        ratings={rater: score for (task_id, rater), score in team.ratings.items() if task_id == task.id},
    )


def _profile(profile: Profile, steps: tuple[SharedStep, ...], state: State, masker: Masker) -> ShownProfile:
    evidence = tuple(masker.fields(each, "note") for each in profile.evidence)
    load = sum(step.hours for step in steps if profile.name in step.members)
    return ShownProfile(
        name=profile.name,
        skills=tuple(profile.model_copy(update={"evidence": evidence}).estimates()),
        wants=profile.wants,
        avoids=profile.avoids,
        hours=profile.hours,
        away=profile.away,
        load=0 if profile.name == TEAMMATE else load,
        not_counted=tuple(
            (phrase, skill)
            for (name, phrase, skill), is_claimed in state.team.mentions.items()
            if name == profile.name and not is_claimed
            if phrase in profile.declared and skill not in profile.declared
        ),
    )


def _ticks(makespan: float, workdays: Workdays) -> tuple[tuple[float, str], ...]:
    unit = HOURS_A_DAY if makespan > HOURS_A_DAY else 1
    times = range(0, math.ceil(makespan), unit * max(math.ceil(makespan / unit / _MOST_TICKS), 1))
    moments = [(time, workdays.moments(time, time)[0]) for time in times]
    return tuple((time, f"{at:%H:%M}" if unit == 1 else day_in_words(at)) for time, at in moments)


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
            claims = event.claims.values()
            lines = [f"{each.kind} {each.skill}".strip() + f": {each.quote}" for each in claims]
            return Told("routine", f"noted what {state.called(event.member)} said", "\n".join(lines))
        case t.CalendarChosen():
            days = ", ".join(WEEKDAYS[day] for day in event.weekdays)
            return Told("routine", f"planned the work from {event.start or 'the next morning'}, on {days}")
        case t.TasksSet():
            lines = [_with_timing(each) if event.cause == "objected" else each.title for each in event.tasks]
            return Told("routine", _DEEDS[event.cause].format(counted(len(lines), "step")), "\n".join(lines))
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
            trade = f"{named(event.task)} for {named(event.other_task)}"
            return Told("routine", f"offered {event.other_member} {trade}")
        case t.AssignmentObjected():
            lines = [f"{each.speaker}: {each.text}" for each in event.objections]
            return Told("routine", "took up the objections to the assignment", "\n".join(lines))
        case t.ObjectionsWeighed(unmet=(_, *_)):
            return Told("news", "found no change to make for", " / ".join(each.text for each in event.unmet))
        case t.WorkStarted():
            moved = f", which is now planned from {day_in_words(event.first_day)}" if event.first_day else ""
            return Told("news", f"started the work{moved}")
        case t.WorkRated():
            return Told("routine", f"rated {named(event.task)} {event.score} of 5")
    return None


def _with_timing(task: Task) -> str:
    day = f", from {day_in_words(task.day)}" if task.day else ""
    wait = f", then a wait of {counted(task.wait_days, 'day')}" if task.wait_days else ""
    return f"{task.title} ({task.duration:g} h{day}{wait})"

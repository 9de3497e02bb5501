"""The team and its assignment as one member sees them."""

import math
from datetime import date
from typing import Literal

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.profile import Estimate, Profile
from ropeteam.group.delegation.work import Assignment, Gap, Priority, Task
from ropeteam.group.delegation.workdays import HOURS_A_DAY, Workdays, day_in_words
from ropeteam.room.events import TEAMMATE, Outcome
from ropeteam.room.state import State
from ropeteam.room.team.events import SwapOffered
from ropeteam.room.team.in_plan import is_over
from ropeteam.room.team.work import teammate_profile
from ropeteam.text.masking import Masker
from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn

_MOST_TICKS = 4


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
    away: tuple[tuple[date, date], ...]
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
    """None while the work is planned from today."""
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
    offers: tuple[SwapOffered, ...]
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
    steps = tuple(_step(task, entries.get(task.id), state, workdays, masker) for task in team.tasks)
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
        gaps=tuple(
            gap.model_copy(update={"reason": masker.text(gap.reason)})
            for gap in (schedule.gaps if schedule else ())
            if gap.task in open_steps
        ),
        profiles=tuple(_profile(each, steps, state, masker) for each in profiles),
        makespan=schedule.makespan if schedule else None,
        finish=f"{day_in_words(end)}, {end:%H:%M}" if end else "",
        ticks=_ticks(schedule.makespan, workdays) if schedule else (),
        # An offer outlasts a step that is removed until the rest have been shared out again.
        offers=tuple(each for each in team.offers if team.task(each.task) and team.task(each.other_task)),
        unmet_objections=tuple(
            Turn(speaker=each.speaker, text=masker.text(each.text)) for each in team.unmet
        ),
        is_current=not (team.is_stale or team.is_split_due),
        is_started=team.is_started,
    )


def _step(
    task: Task, entry: Assignment | Gap | None, state: State, workdays: Workdays, masker: Masker
) -> SharedStep:
    team, progress = state.team, state.progress_of(task.id)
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
        misses_its_day=bool(
            task.day and entry and workdays.moments(entry.start, entry.end)[0].date() != task.day
        ),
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
    evidence = tuple(each.model_copy(update={"note": masker.text(each.note)}) for each in profile.evidence)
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
            if name == profile.name
            and not is_claimed
            and phrase in profile.declared
            and skill not in profile.declared
        ),
    )


def _ticks(makespan: float, workdays: Workdays) -> tuple[tuple[float, str], ...]:
    unit = HOURS_A_DAY if makespan > HOURS_A_DAY else 1
    times = range(0, math.ceil(makespan), unit * max(math.ceil(makespan / unit / _MOST_TICKS), 1))
    moments = [(time, workdays.moments(time, time)[0]) for time in times]
    return tuple((time, f"{at:%H:%M}" if unit == 1 else day_in_words(at)) for time, at in moments)

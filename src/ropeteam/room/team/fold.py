"""How each event changes the team."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from ropeteam.group.delegation.profile import Evidence, Profile
from ropeteam.group.delegation.work import ANYONE, Task
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.room import events as e
from ropeteam.room.ballots.events import BallotClosed
from ropeteam.room.copying import replace
from ropeteam.room.discussion.events import Said
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.state import Claimed, TeamState, places_in
from ropeteam.room.team.tasks import tasks_as_planned

_RATING_WEIGHT = _FAILURE_WEIGHT = 2
_SUCCESS_WEIGHT = 0.5
_MOST_UNREAD = 200


def after(state: State, event: e.Event, actor: str) -> TeamState:
    team = (
        _of_words(state, event, actor)
        or _of_people(state, event, actor)
        or _of_tasks(state, event, actor)
        or state.team
    )
    if not team.is_used:
        return team
    if team.is_started:
        team = _of_plan(team, state, event)
    return _kept_current(team, state)


def _kept_current(team: TeamState, state: State) -> TeamState:
    """With what follows from the rest of the room. If that is as it was, it is the same object."""
    is_unread = any(name not in team.profiles for name in (*state.people, e.TEAMMATE))
    are_profiles_due = team.are_profiles_due or is_unread or bool(team.unrecorded)
    is_plan_busy = team.is_started and bool(state.is_in_doubt or state.revision)
    if (are_profiles_due, is_plan_busy) == (team.are_profiles_due, team.is_plan_busy):
        return team
    return replace(team, are_profiles_due=are_profiles_due, is_plan_busy=is_plan_busy)


def _of_words(state: State, event: e.Event, actor: str) -> TeamState | None:
    team = state.team
    match event:
        case Said() if actor != e.TEAMMATE:
            return replace(team, unread=(*team.unread, len(state.discussion.messages) - 1)[-_MOST_UNREAD:])
        case t.ClaimsRead(member=member):
            team = replace(team, unread=tuple(each for each in team.unread if each != event.message))
            if not event.claims or member not in team.profiles:
                return team
            new = {key: Claimed(member, claim, f"{state.room}:{key}") for key, claim in event.claims.items()}
            # An objection about timing moves nobody.
            loosened = team.loosened if event.message is None else team.changes + 1
            return _stale(team, claims={**team.claims, **new}, loosened=loosened)
        case t.ClaimsSettled():
            claims = {key: each for key, each in team.claims.items() if key not in event.claims}
            return _stale(team, claims=claims, loosened=team.changes + 1)
        case t.MentionRead():
            key = event.member, event.phrase, event.skill
            return replace(team, mentions={**team.mentions, key: event.is_claimed})
    return None


def _of_people(state: State, event: e.Event, actor: str) -> TeamState | None:
    team = state.team
    match event:
        case t.ProfileChanged(profile=profile):
            if event.adds or profile.name in (*team.profiles, *state.people, e.TEAMMATE):
                return _with_profile(team, profile, is_by_person=actor != e.TEAMMATE, adds=event.adds)
        case t.ProfilesUpdated():
            return replace(team, are_profiles_due=False, unrecorded=())
        case e.MemberLeft() | e.MemberJoined(role="observer") if event.member in team.profiles:
            profiles = {name: each for name, each in team.profiles.items() if name != event.member}
            tasks = tuple(_changed(task, pinned=_without(task.pinned, event.member)) for task in team.tasks)
            claims = {key: each for key, each in team.claims.items() if each.member != event.member}
            return _stale(team, profiles=profiles, tasks=tasks, claims=claims)
        case t.TaskAccepted():
            return replace(team, accepted=team.accepted | {(event.task, event.member)})
        case BallotClosed(result=result) if result.outcome == "approved" and team.schedule:
            if state.ballots.rounds[event.ballot].subject.source == "assignment":
                content = {vote.member for vote in result.votes if vote.stance == "approve"}
                theirs = {place for place in places_in(team.schedule) if place[1] in content}
                return replace(team, accepted=team.accepted | theirs)
        case t.TaskDeclined():
            return _declined(team, event.task, event.member, event.reason)
        case t.TaskPinned() if task := team.task(event.task):
            pinned = _changed(task, pinned=event.members, declined=_without(task.declined, *event.members))
            return _with_task(team, pinned)
        case t.SwapOffered():
            return replace(team, offers=(*(each for each in team.offers if each.task != event.task), event))
        case t.AssignmentObjected() if team.schedule:
            return _stale(team, objections=(*team.objections, *event.objections))
        case t.ObjectionsWeighed():
            return replace(team, objections=(), unmet=event.unmet)
        case t.WorkRated() if task := team.task(event.task):
            team = replace(team, ratings={**team.ratings, (task.id, actor): event.score})
            note = f"{actor} rated “{task.title[:100]}” {event.score} of 5"
            return _judged(team, task, (event.score - 1) / 4, _RATING_WEIGHT, f"{state.room}:{actor}", note)
    return None


def _of_tasks(state: State, event: e.Event, actor: str) -> TeamState | None:
    team = state.team
    match event:
        case t.GoalGiven():
            return _for_new_goal(team, event)
        case t.TasksSet():
            old = {task.id: task.text for task in team.tasks}
            worded = {
                task.id for task in event.tasks if old.get(task.id) != task.text and actor != e.TEAMMATE
            }
            return _stale(
                team,
                is_used=True,
                is_split_due=False,
                tasks=event.tasks,
                unmatched=event.unmatched,
                numbered=max([team.numbered, *(int(task.id[1:]) for task in event.tasks)]),
                worded_by_people=team.worded_by_people | worded,
                dropped=team.dropped | (old.keys() - {task.id for task in event.tasks}),
                schedule=team.schedule if event.tasks else None,
                accepted=frozenset(
                    pair for pair in team.accepted if _is_same_job(team.task(pair[0]), event.tasks)
                ),
            )
        case t.PrioritiesChosen():
            return _stale(team, priorities=event.order, loosened=team.changes + 1)
        case t.CalendarChosen():
            return _stale(
                team, is_used=True, start=event.start, weekdays=event.weekdays, loosened=team.changes + 1
            )
        case t.Assigned():
            return _assigned(team, event)
        case t.WorkStarted(first_day=day) if day:
            return _stale(team, is_started=True, workdays=replace(team.workdays, first_day=day))
        case t.WorkStarted():
            return replace(team, is_started=True)
        case e.ToolsChosen() | e.ToolsListed() if any(task.tool for task in team.tasks):
            return _stale(team)
    return None


def _of_plan(team: TeamState, state: State, event: e.Event) -> TeamState:
    match event:
        case e.PlanSet() if (tasks := tasks_as_planned(team, state.plan)) != team.tasks:
            return _stale(
                team, tasks=tasks, schedule=team.schedule if tasks else None, is_started=bool(tasks)
            )
        case e.RoomEnded(status="declined") if state.stage != "approved":
            return replace(team, is_started=False)
        case e.StepEnded() if e.TEAMMATE in team.holders(event.step) and (task := team.task(event.step)):
            if event.outcome == "done":
                return _judged(team, task, 1, _SUCCESS_WEIGHT, state.room, f"Finished “{task.title[:100]}”")
            if event.outcome == "failed" and task.id not in state.finished_steps:
                team = _judged(team, task, 0, _FAILURE_WEIGHT, state.room, f"Failed at “{task.title[:100]}”")
                return _declined(team, task.id, e.TEAMMATE, "Its call failed.")
    return team


def _for_new_goal(team: TeamState, event: t.GoalGiven) -> TeamState:
    """People, priorities and the calendar stay. The steps, and all that was agreed about them, go."""
    return TeamState(
        is_used=True,
        goal=event.goal,
        context=event.context,
        decided=event.decided,
        is_split_due=True,
        profiles=team.profiles,
        are_profiles_due=True,
        unrecorded=team.unrecorded,
        unread=team.unread,
        claims=team.claims,
        mentions=team.mentions,
        numbered=team.numbered,
        dropped=team.dropped | {task.id for task in team.tasks},
        priorities=team.priorities,
        start=None if team.is_started else team.start,
        weekdays=team.weekdays,
    )


def _with_profile(team: TeamState, profile: Profile, *, is_by_person: bool, adds: bool) -> TeamState:
    old = team.profiles.get(profile.name)
    # Saved evidence has no notes, as they quote the room. This room keeps its own.
    notes = {(each.source, each.skill): each.note for each in old.evidence} if old else {}
    noted = (_noted(each, notes.get((each.source, each.skill), "")) for each in profile.evidence)
    profile = profile.model_copy(update={"evidence": tuple(noted)})
    team = replace(team, profiles={**team.profiles, profile.name: profile}, is_used=team.is_used or adds)
    if profile != old and (is_by_person or (old is None and profile.name != e.TEAMMATE)):
        return _stale(team, loosened=team.changes + 1)
    may_help = not team.is_started or bool(team.schedule and team.schedule.gaps)
    return _stale(team) if profile != old and may_help else team


def _assigned(team: TeamState, event: t.Assigned) -> TeamState:
    places, old_places = set(places_in(event.schedule)), team.schedule and set(places_in(team.schedule))
    return replace(
        team,
        schedule=event.schedule,
        previous=team.previous if places == old_places else team.schedule,
        workdays=Workdays(event.first_day, weekdays=event.weekdays, extra_days=event.extra_days),
        listens=event.listens,
        solved=min(event.changes, team.changes),  # A withdrawal may have erased some of them.
        accepted=frozenset(pair for pair in team.accepted if pair in places or _is_pinned(team, *pair)),
        offers=tuple(
            o for o in team.offers if {(o.task, o.member), (o.other_task, o.other_member)} <= places
        ),
    )


def _declined(team: TeamState, task_id: str, member: str, reason: str) -> TeamState:
    if (task := team.task(task_id)) is None:
        return team
    task = _changed(
        task, declined=(*_without(task.declined, member), member), pinned=_without(task.pinned, member)
    )
    return replace(_with_task(team, task), excuses={**team.excuses, (task_id, member): reason})


def _judged(team: TeamState, task: Task, level: float, weight: float, source: str, note: str) -> TeamState:
    rated = partial(
        Evidence, level=level, weight=weight, kind="rated", source=f"{source}:{task.id}", note=note
    )
    shown = ((name, rated(skill=skill)) for name, skill in team.holders(task.id).items() if skill != ANYONE)
    return replace(team, unrecorded=(*team.unrecorded, *shown))


def _is_pinned(team: TeamState, task_id: str, member: str) -> bool:
    return (task := team.task(task_id)) is not None and member in task.pinned


def _is_same_job(old: Task | None, tasks: Iterable[Task]) -> bool:
    """Nobody has accepted what a step was changed into."""
    return old is not None and (old.id, old.text, old.duration) in {
        (new.id, new.text, new.duration) for new in tasks
    }


def _with_task(team: TeamState, task: Task) -> TeamState:
    return _stale(team, tasks=tuple(task if each.id == task.id else each for each in team.tasks))


def _stale(team: TeamState, **changes: Any) -> TeamState:
    """Changed so, and due to be solved again."""
    return replace(team, changes=team.changes + 1, **changes)


def _changed(task: Task, **changes: Any) -> Task:
    return task.model_copy(update=changes)


def _noted(evidence: Evidence, note: str) -> Evidence:
    return evidence if evidence.note else evidence.model_copy(update={"note": note})


def _without(names: Iterable[str], *gone: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in gone)

"""Assigning and scheduling work."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date

from ropeteam.group.delegation.candidates import Candidates
from ropeteam.group.delegation.greedy import greedy, tightened
from ropeteam.group.delegation.problem import pose
from ropeteam.group.delegation.reasons import Reasons
from ropeteam.group.delegation.work import (
    MIN_SKILL,
    PRIORITIES,
    Assignment,
    Gap,
    Schedule,
    Work,
    as_priorities,
    check_work,
    in_order,
)
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Embedder

SECONDS = 5.0


def delegate(
    work: Work,
    *,
    seconds: float = SECONDS,
    min_skill: float = MIN_SKILL,
    priorities: str | Iterable[str] = PRIORITIES,
    embedder: Embedder | None = None,
    names_first: bool = True,
    previous: Schedule | None = None,
    settled: Collection[str] | None = None,
    finished: Collection[str] = (),
    owner_name: str = "",
    workdays: Workdays | None = None,
) -> Schedule:
    """The best schedule found in `seconds`, which is always feasible. With 0 it is the greedy one. It blocks.

    With `names_first`, a related skill counts only where too few people have the very one. Given a `previous`
    schedule, as few people as possible are moved off the `settled` tasks (by default all), ahead of the
    priorities, and `finished` tasks stay just as they were. `workdays` places the tasks' days and waits, by
    default from today.
    """
    if not (math.isfinite(seconds) and seconds >= 0):
        raise BadInput(f"The time for the search is {seconds:g} seconds. Give a number from 0 up.")
    if not 0 <= min_skill <= 1:
        raise BadInput(f"The least skill level is {min_skill:g}. Give a number from 0 to 1.")
    order = as_priorities(priorities)
    tasks = [
        task.model_copy(update={"needs": {skill: count for skill, count in task.needs.items() if count}})
        for task in in_order(check_work(work).tasks)
    ]
    if seconds:
        # Slow to load, so only for a search, and before its time starts.
        from ropeteam.group.delegation.solver import improve
    deadline = time.monotonic() + seconds
    candidates = Candidates(work, min_skill, embedder, names_first)
    settled = {task.id for task in tasks} if settled is None else settled
    workdays = workdays or Workdays(date.today(), work.unit or "hours")
    problem, clock = pose(tasks, candidates, order, previous, settled, finished, workdays)
    slots, optimal = greedy(problem), False
    # Only capacities can make the greedy start leave out a job that another order would staff.
    if any(job.fits and job.is_gap(slot) for job, slot in zip(problem.jobs, slots, strict=True)):
        problem = replace(problem, aims=("gaps", *problem.aims))
    if seconds:
        found, proven = improve(problem, slots, deadline)
        slots, optimal = tightened(problem, found), order[0] in proven

    reasons = Reasons(tasks, problem, slots, candidates, owner_name)
    assignments, gaps = [], []
    for task, job, slot in zip(tasks, problem.jobs, slots, strict=True):
        start, end = clock.time(slot.start), clock.time(slot.start, 0 if slot.by_teammate else task.duration)
        if job.is_finished and previous and (kept := previous.of(task.id)):
            assignments.append(kept)
        elif job.is_gap(slot):
            missing, reason = reasons.for_gap(task)
            nearest = candidates.nearest(task, missing)
            gaps.append(
                Gap(task=task.id, start=start, end=end, missing=missing, reason=reason, nearest=nearest)
            )
        else:
            members = {TEAMMATE: task.tool or ""} if slot.by_teammate else dict(slot.people)
            reason = reasons.for_assignment(task, job, slot)
            assignments.append(Assignment(task=task.id, start=start, end=end, members=members, reason=reason))
    return Schedule(
        makespan=max([0, *(each.end for each in assignments), *(each.end for each in gaps)]),
        assignments=tuple(sorted(assignments, key=lambda each: each.start)),
        gaps=tuple(gaps),
        optimal=optimal,
    )

"""From work as people give it to the problem that the searches take."""

import math
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from fractions import Fraction

from ropeteam.group.delegation.candidates import Candidates
from ropeteam.group.delegation.problem import Aim, Job, Problem, Slot, fill_places, loads_of
from ropeteam.group.delegation.work import Assignment, Priority, Schedule, Task
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.text.speakers import TEAMMATE

_FINEST = 10_000


class Clock:
    """Counts time in the longest tick that all the given times are whole numbers of."""

    def __init__(self, times: Iterable[float]) -> None:
        self._tick = Fraction(
            math.gcd(*(math.ceil(_exact(time) * _FINEST) for time in times)) or _FINEST, _FINEST
        )

    def ticks(self, time: float) -> int:
        return math.ceil(_exact(time) / self._tick)

    def whole_ticks_in(self, time: float) -> int:
        return math.floor(_exact(time) / self._tick)

    def time(self, ticks: int, plus: float = 0) -> float:
        exact = ticks * self._tick + _exact(plus)
        return int(exact) if exact.denominator == 1 else float(exact)


def pose(
    tasks: Sequence[Task],
    candidates: Candidates,
    priorities: Sequence[Priority],
    previous: Schedule | None,
    settled: Collection[str],
    finished: Collection[str],
    workdays: Workdays,
) -> tuple[Problem, Clock]:
    members = candidates.work.members
    before = {each.task: each for each in previous.assignments} if previous else {}
    times = [time for member in members for span in member.away for time in span]
    times += [time for each in before.values() for time in (each.start, each.end)]
    waits = {task.id: workdays.time_for(task.wait_days) for task in tasks}
    closed = {task.id: _closed(task, workdays) for task in tasks}
    times += [time for spans in closed.values() for span in spans for time in span]
    clock = Clock([*times, *waits.values(), *(task.duration for task in tasks)])
    place = {task.id: number for number, task in enumerate(tasks)}
    jobs = []
    for task in tasks:
        was = _slot(before[task.id], candidates, clock) if task.id in before else None
        if was and task.id in finished:
            jobs.append(_finished_job(was, clock.ticks(waits[task.id])))
            continue
        fits = (
            {}
            if task.pinned == (TEAMMATE,) and TEAMMATE not in candidates.members
            else candidates.qualified(task)
        )
        job = Job(
            duration=clock.ticks(task.duration),
            needs=task.needs,
            fits=fits if len(fill_places(task.needs, fits, fits)) == task.places else {},
            teammate_fit=candidates.teammate_fit(task),
            after=[place[each] for each in task.after],
            pinned=frozenset(task.pinned) & fits.keys(),
            previous=was,
            is_settled=task.id in settled,
            is_finished=False,
            wait=clock.ticks(waits[task.id]),
            closed=[(clock.ticks(start), clock.ticks(end)) for start, end in closed[task.id]],
            is_dated=task.day is not None,
        )
        jobs.append(job)
    past = [job.previous for job in jobs if job.is_finished and job.previous]
    done = loads_of(past)
    aims: list[Aim] = ["days", *priorities] if any(job.is_dated for job in jobs) else [*priorities]
    problem = Problem(
        jobs=jobs,
        away={member.name: _away(member.name, member.away, past, clock) for member in members},
        capacity={
            member.name: max(clock.whole_ticks_in(member.capacity), done.get(member.name, 0))
            for member in members
            if member.capacity is not None
        },
        aims=("settled", *aims, "moves", "shifts") if before else aims,
    )
    return problem, clock


def _closed(task: Task, workdays: Workdays) -> list[tuple[float, float]]:
    """The time before its day, and the extra days that are not its own."""
    own = task.day or date.min
    days = workdays.extra_days
    runs_on = workdays.span(own, own)[0] + task.duration if own in days else 0
    spans = [span for day in sorted(days) if (span := workdays.span(day, day))[0] >= runs_on and day != own]
    return [(start, end) for start, end in ((0, workdays.span(own, own)[0]), *spans) if start < end]


def _slot(was: Assignment, candidates: Candidates, clock: Clock) -> Slot:
    people = {name: skill for name, skill in was.members.items() if name in candidates.members}
    by_teammate = TEAMMATE in was.members and TEAMMATE not in people
    return Slot(clock.ticks(was.start), clock.ticks(was.end), people, by_teammate)


def _finished_job(was: Slot, wait: int) -> Job:
    """It keeps its people and its time, whatever has changed since."""
    skills = list(was.people.values())
    return Job(
        duration=was.end - was.start,
        needs={skill: skills.count(skill) for skill in skills},
        fits={name: {skill: 0} for name, skill in was.people.items()},
        teammate_fit=0 if was.by_teammate else None,
        after=(),
        pinned=frozenset(was.people),
        previous=was,
        is_settled=True,
        is_finished=True,
        wait=wait,
    )


def _away(
    name: str, spans: Iterable[tuple[float, float]], past: Iterable[Slot], clock: Clock
) -> list[tuple[int, int]]:
    """Merged, and only from the end of their finished work on."""
    merged: list[tuple[int, int]] = []
    since = max((slot.end for slot in past if name in slot.people), default=0)
    for start, end in sorted((max(clock.whole_ticks_in(a), since), clock.ticks(b)) for a, b in spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def _exact(time: float) -> Fraction:
    return Fraction(str(time))

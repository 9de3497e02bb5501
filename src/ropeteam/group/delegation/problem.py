"""Work in whole numbers, as the searches take it, and how good a solution is."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from ropeteam.group.delegation.candidates import Candidates, Fits, fill_places
from ropeteam.group.delegation.work import Assignment, Priority, Schedule, Task
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.text.speakers import TEAMMATE

Aim = Priority | Literal["gaps", "settled", "days", "moves", "shifts"]
"""Besides the priorities: unstaffed jobs, people moved off settled jobs or off any, and starts that are past
their day, or moved."""

_FINEST = 10_000


class Slot(NamedTuple):
    start: int
    end: int
    people: Mapping[str, str]
    """Each person with the skill that they are there for."""
    by_teammate: bool = False


@dataclass(frozen=True)
class Job:
    duration: int
    needs: Mapping[str, int]
    fits: Fits
    """For each person who may be on it, their points for each skill that they may be there for."""
    teammate_fit: int | None
    """The teammate's points, if it may do the job, which then takes no time."""
    after: Sequence[int]
    pinned: frozenset[str]
    previous: Slot | None
    is_settled: bool
    """Whether keeping its people comes before the priorities."""
    is_finished: bool
    wait: int = 0
    """The time between its end and the jobs that come after it."""
    closed: Sequence[tuple[int, int]] = ()
    """Spans in which it can't run, in order."""
    is_dated: bool = False
    """Whether it should start as soon as it is open."""

    def open_from(self, start: int) -> int:
        for begin, end in self.closed:
            if start < end and start + max(self.duration, 1) > begin:
                start = end
        return start

    def is_gap(self, slot: Slot) -> bool:
        return bool(self.needs) and not (slot.people or slot.by_teammate)

    def moves(self, slot: Slot) -> int:
        if self.previous is None:
            return 0
        left_teammate = self.previous.by_teammate and not slot.by_teammate
        return len(self.previous.people.keys() - slot.people) + left_teammate

    def fit(self, slot: Slot) -> int:
        points = sum(self.fits[name][skill] for name, skill in slot.people.items())
        return (self.teammate_fit or 0) if slot.by_teammate else points


@dataclass(frozen=True)
class Problem:
    jobs: Sequence[Job]
    """Each comes after those that it waits for."""
    away: Mapping[str, Sequence[tuple[int, int]]]
    """For every person, spans that don't overlap, in order."""
    capacity: Mapping[str, int]
    aims: Sequence[Aim]

    @cached_property
    def workers(self) -> list[str]:
        return list(dict.fromkeys(name for job in self.jobs for name in job.fits))

    @cached_property
    def fair_share(self) -> int:
        work = sum(job.duration * sum(job.needs.values()) for job in self.jobs if job.fits)
        return work // max(len(self.workers), 1)

    def ready(self, job: Job, slots: Mapping[int, Slot]) -> int:
        """The earliest start that the jobs before it and the calendar allow."""
        return job.open_from(max((slots[n].end + self.jobs[n].wait for n in job.after), default=0))

    def cost(self, aim: Aim, slots: Sequence[Slot]) -> int:
        """Less is better."""
        placed = list(zip(self.jobs, slots, strict=True))
        match aim:
            case "finish":
                return max((slot.end for slot in slots), default=0)
            case "fit":
                return -sum(job.fit(slot) for job, slot in placed)
            case "load":
                loads = loads_of(slots).values()
                excess = sum(max(load - self.fair_share, 0) for load in loads)
                return len(self.workers) * max(loads, default=0) + excess
            case "gaps":
                return sum(job.is_gap(slot) for job, slot in placed)
            case "settled" | "moves":
                return sum(job.moves(slot) for job, slot in placed if job.is_settled or aim == "moves")
            case "days":
                return sum(slot.start for job, slot in placed if job.is_dated)
            case "shifts":
                return sum(abs(slot.start - job.previous.start) for job, slot in placed if job.previous)

    def costs(self, slots: Sequence[Slot]) -> list[int]:
        return [self.cost(aim, slots) for aim in self.aims]


def loads_of(slots: Iterable[Slot]) -> Counter[str]:
    loads = Counter[str]()
    for slot in slots:
        for name in slot.people:
            loads[name] += slot.end - slot.start
    return loads


class Clock:
    """Counts time in the longest tick that all the given times are whole numbers of."""

    def __init__(self, times: Iterable[float]) -> None:
        common = math.gcd(*(math.ceil(_exact(time) * _FINEST) for time in times))
        self._tick = Fraction(common or _FINEST, _FINEST)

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
        is_the_teammates = task.pinned == (TEAMMATE,) and TEAMMATE not in candidates.members
        fits = {} if is_the_teammates else candidates.qualified(task)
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
            member.name: max(clock.whole_ticks_in(member.capacity), done[member.name])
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
    return Job(
        duration=was.end - was.start,
        needs=Counter(was.people.values()),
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

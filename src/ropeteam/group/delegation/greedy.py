"""A feasible schedule at once: the search starts from it, and falls back on it."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from itertools import islice

from ropeteam.group.delegation.candidates import fill_places
from ropeteam.group.delegation.problem import Job, Problem, Slot
from ropeteam.group.delegation.work import PRIORITIES


class _Diaries:
    """When each person is busy."""

    def __init__(self, problem: Problem) -> None:
        self._busy = {name: list(spans) for name, spans in problem.away.items()}
        self.load = dict.fromkeys(problem.away, 0)

    def free_from(self, name: str, start: int, duration: int) -> int:
        spans = self._busy[name]
        for begin, end in islice(spans, bisect_right(spans, start, key=lambda span: span[1]), None):
            if start + duration <= begin:
                break
            start = end
        return start

    def book(self, slot: Slot) -> None:
        for name in slot.people:
            insort(self._busy[name], (slot.start, slot.end))
            self.load[name] += slot.end - slot.start


def greedy(problem: Problem) -> list[Slot]:
    """The job with the longest chain of work behind it goes first, to whoever is free soonest."""
    chains = [job.duration for job in problem.jobs]
    for number, job in reversed(list(enumerate(problem.jobs))):
        for earlier in job.after:
            before = problem.jobs[earlier]
            chains[earlier] = max(chains[earlier], before.duration + before.wait + chains[number])
    diaries, slots = _with_finished(problem)
    for number in sorted(range(len(chains)), key=lambda number: -chains[number]):
        if number not in slots:
            job = problem.jobs[number]
            ready = problem.ready(job, slots)
            gap = Slot(ready, ready + job.duration, {})
            slots[number] = next(_options(job, ready, problem, diaries), gap)
            diaries.book(slots[number])
    return [slots[number] for number in range(len(chains))]


def tightened(problem: Problem, loose: Sequence[Slot]) -> list[Slot]:
    """The same people, with no needless wait before a job. A start that is as it was before stays."""
    diaries, slots = _with_finished(problem)
    for number in sorted(range(len(loose)), key=lambda number: loose[number][:2]):
        if number in slots:
            continue
        job, slot = problem.jobs[number], loose[number]
        length, start = slot.end - slot.start, problem.ready(job, slots)
        if job.previous and job.previous.start == slot.start:
            start = slot.start
        while start < (free := max((diaries.free_from(n, start, length) for n in slot.people), default=0)):
            start = job.open_from(free)
        slots[number] = slot._replace(start=start, end=start + length)
        diaries.book(slots[number])
    return [slots[number] for number in range(len(loose))]


def _with_finished(problem: Problem) -> tuple[_Diaries, dict[int, Slot]]:
    diaries = _Diaries(problem)
    slots = {at: job.previous for at, job in enumerate(problem.jobs) if job.is_finished and job.previous}
    for slot in slots.values():
        diaries.book(slot)
    return diaries, slots


def _options(job: Job, ready: int, problem: Problem, diaries: _Diaries) -> Iterator[Slot]:
    """Ways to staff a job, best first."""
    before = job.previous.people if job.previous and job.is_settled else {}

    def rank(name: str) -> tuple[int, ...]:
        fit, load = -max(job.fits[name].values()), diaries.load[name]
        by_fit = problem.aims.index("fit") < problem.aims.index("load")
        return name not in job.pinned, name not in before, *((fit, load) if by_fit else (load, fit))

    spare = {name: most - diaries.load[name] for name, most in problem.capacity.items()}
    names = sorted((name for name in job.fits if spare.get(name, job.duration) >= job.duration), key=rank)
    if job.teammate_fit is not None and not before.keys() & names:
        yield Slot(ready, ready, {}, by_teammate=True)
    best = fill_places(job.needs, job.fits, names)
    if len(best) == sum(job.needs.values()) and job.pinned <= best.keys():
        is_urgent = not before and next(a for a in problem.aims if a in PRIORITIES) == "finish"
        yield _soonest(job, ready, names if is_urgent else [name for name in names if name in best], diaries)


def _soonest(job: Job, start: int, names: Sequence[str], diaries: _Diaries) -> Slot:
    places, free = sum(job.needs.values()), dict.fromkeys(names, -1)
    while True:
        for name in names:
            if free[name] < start:
                free[name] = diaries.free_from(name, start, job.duration)
        people = fill_places(job.needs, job.fits, (name for name in names if free[name] == start))
        if len(people) == places and job.pinned <= people.keys():
            return Slot(start, start + job.duration, people)
        later = min(time for time in free.values() if time > start)
        start = job.open_from(max(later, sorted(free.values())[places - 1]))

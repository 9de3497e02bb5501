"""The search with CP-SAT: one aim after another, each kept while the next is improved."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from ortools.sat.python import cp_model

from ropeteam.group.delegation.problem import Aim, Job, Problem, Slot

Sum = cp_model.LinearExpr.sum

_MOST_CHOICES = 6_000
_MOST_SKILL_SETS = 40
_SHARE_OF_TIME: dict[Aim, float] = {"gaps": 0.3, "settled": 0.3, "days": 0.3}
_USUAL_SHARE = 0.8


def improve(problem: Problem, slots: Sequence[Slot], deadline: float) -> tuple[Sequence[Slot], list[Aim]]:
    """Slots that are no worse, by a `deadline` on the monotonic clock, and the aims that are proven best."""
    model = _Model(problem, slots)
    proven: list[Aim] = []
    for place, aim in enumerate(problem.aims):
        if (left := deadline - time.monotonic()) <= 0:
            break
        cost = model.cost(aim)
        model.add(cost <= problem.cost(aim, slots))
        model.minimize(cost)
        model.suggest(slots)
        share = 1 if aim == problem.aims[-1] else _SHARE_OF_TIME.get(aim, _USUAL_SHARE)
        solver, status = _search(model, max(min(left * share, deadline - time.monotonic()), 0))
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            slots = min(slots, model.read(solver), key=problem.costs)
        if status == cp_model.OPTIMAL and model.is_whole and len(proven) == place:
            proven.append(aim)
        model.add(cost <= problem.cost(aim, slots))
    return slots, proven


def _search(model: cp_model.CpModel, seconds: float) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers = min(max(os.cpu_count() or 1, 2), 8)
    # Its own handler would take Ctrl-C from the whole program. Waiting on a thread lets Python's through.
    solver.parameters.catch_sigint_signal = False
    with ThreadPoolExecutor(1) as pool:
        try:
            return solver, pool.submit(solver.solve, model).result()
        finally:
            solver.stop_search()


class _Placing:
    """One job's variables."""

    def __init__(
        self, model: cp_model.CpModel, job: Job, names: Sequence[str], horizon: int, may_gap: bool
    ) -> None:
        self.start = model.new_int_var(0, horizon, "")
        for begin, end in job.closed:
            shut = cp_model.Domain(begin - max(job.duration, 1) + 1, end - 1)
            model.add_linear_expression_in_domain(self.start, shut.complement())
        self.by_teammate = model.new_int_var(0, int(job.teammate_fit is not None), "")
        self.by_people = model.new_int_var(0, int(bool(names)), "")
        self.end = self.start + job.duration - job.duration * self.by_teammate
        self.on = {name: model.new_bool_var("") for name in names}
        self.seat: dict[tuple[str, str], cp_model.IntVar] = {}
        for name, is_on in self.on.items():
            if len(job.fits[name]) == 1:
                self.seat |= {(name, skill): is_on for skill in job.fits[name]}
            else:
                self.seat |= {(name, skill): model.new_bool_var("") for skill in job.fits[name]}
                model.add(Sum([self.seat[name, skill] for skill in job.fits[name]]) == is_on)
            if name in job.pinned:
                model.add(is_on == self.by_people)
        for skill, count in job.needs.items():
            seats = [self.seat[name, skill] for name in names if skill in job.fits[name]]
            model.add(Sum(seats) == count * self.by_people)
        is_staffed = (bool(names) or job.teammate_fit is not None) and (job.is_finished or not may_gap)
        model.add_linear_constraint(self.by_people + self.by_teammate, int(is_staffed), 1)
        if job.is_finished and job.previous:
            model.add(self.start == job.previous.start)


class _Model(cp_model.CpModel):
    def __init__(self, problem: Problem, first: Sequence[Slot]) -> None:
        super().__init__()
        self._problem, jobs = problem, problem.jobs
        self.is_whole = sum(len(job.fits) for job in jobs) <= _MOST_CHOICES
        """Whether every candidate is in it. A large problem keeps a few for each job."""
        ends = [end for spans in problem.away.values() for _, end in spans]
        ends += [job.previous.end for job in jobs if job.previous]
        ends += [end for job in jobs for _, end in job.closed]
        self._horizon = max(ends, default=0) + sum(job.duration + job.wait for job in jobs)
        may_gap = "gaps" in problem.aims
        self._placings = [
            _Placing(self, job, self._candidates(number, first[number]), self._horizon, may_gap)
            for number, job in enumerate(jobs)
        ]
        self._placed = list(zip(jobs, self._placings, strict=True))
        self._finish = self.new_int_var(0, 2 * self._horizon, "")
        for job, placing in self._placed:
            self.add(self._finish >= placing.end)
            for earlier in job.after:
                self.add(placing.start >= self._placings[earlier].end + jobs[earlier].wait)
        self._loads = {name: self._one_place_at_a_time(name) for name in problem.workers}
        for skills in self._skill_sets():
            self._enough_people(skills)

    def cost(self, aim: Aim) -> cp_model.LinearExpr:
        """The same number as `Problem.cost`."""
        match aim:
            case "finish":
                return self._finish
            case "fit":
                people = [job.fits[n][s] * seat for job, p in self._placed for (n, s), seat in p.seat.items()]
                return -Sum(people + [(job.teammate_fit or 0) * p.by_teammate for job, p in self._placed])
            case "load":
                excess = [self._at_least([load - self._problem.fair_share]) for load in self._loads.values()]
                return len(self._loads) * self._at_least(list(self._loads.values())) + Sum(excess)
            case "gaps":
                return Sum([1 - p.by_people - p.by_teammate for job, p in self._placed if job.needs])
            case "settled" | "moves":
                kept = [(job.previous, p) for job, p in self._placed if job.is_settled or aim == "moves"]
                moves = [1 - p.on.get(name, 0) for was, p in kept if was for name in was.people]
                return Sum(moves + [1 - p.by_teammate for was, p in kept if was and was.by_teammate])
            case "days":
                return Sum([p.start for job, p in self._placed if job.is_dated])
            case "shifts":
                shifts = [p.start - job.previous.start for job, p in self._placed if job.previous]
                return Sum([self._at_least([shift, -shift]) for shift in shifts])

    def suggest(self, slots: Sequence[Slot]) -> None:
        self.clear_hints()  # type: ignore[no-untyped-call]
        self.add_hint(self._finish, self._problem.cost("finish", slots))
        for placing, slot in zip(self._placings, slots, strict=True):
            self.add_hint(placing.start, slot.start)
            self.add_hint(placing.by_teammate, slot.by_teammate)
            self.add_hint(placing.by_people, bool(slot.people))
            for name, is_on in placing.on.items():
                self.add_hint(is_on, name in slot.people)
            for (name, skill), seat in placing.seat.items():
                if seat is not placing.on[name]:
                    self.add_hint(seat, slot.people.get(name) == skill)

    def read(self, solver: cp_model.CpSolver) -> Sequence[Slot]:
        return [
            Slot(
                solver.value(placing.start),
                solver.value(placing.end),
                {name: skill for (name, skill), seat in placing.seat.items() if solver.value(seat)},
                bool(solver.value(placing.by_teammate)),
            )
            for placing in self._placings
        ]

    def _candidates(self, number: int, first: Slot) -> list[str]:
        job = self._problem.jobs[number]
        names = list(job.fits)
        if self.is_whole or not names:
            return names
        # Among equals each job takes different ones, or the same few would be everyone's candidates.
        turned = names[number % len(names) :] + names[: number % len(names)]
        best = sorted(turned, key=lambda name: -max(job.fits[name].values()))
        few = best[: _MOST_CHOICES // len(self._problem.jobs)]
        return list(dict.fromkeys([*first.people, *sorted(job.pinned), *few]))

    def _one_place_at_a_time(self, name: str) -> cp_model.LinearExpr:
        """Returns the person's load."""
        jobs = [(job.duration, placing) for job, placing in self._placed if name in placing.on]
        spans = [self.new_fixed_size_interval_var(a, b - a, "") for a, b in self._problem.away[name]]
        for size, p in jobs:
            spans.append(self.new_optional_fixed_size_interval_var(p.start, size, p.on[name], ""))
        self.add_no_overlap(spans)
        load = Sum([size * placing.on[name] for size, placing in jobs])
        if name in self._problem.capacity:
            self.add(load <= self._problem.capacity[name])
        return load

    def _skill_sets(self) -> Iterator[Sequence[str]]:
        skills = sorted({skill for job in self._problem.jobs for skill in job.needs})
        sizes = range(1, len(skills) + 1) if 2 ** len(skills) <= _MOST_SKILL_SETS else (1, len(skills))
        return (chosen for size in sizes for chosen in combinations(skills, size))

    def _enough_people(self, skills: Sequence[str]) -> None:
        """Implied by the rest, but it shows the search early that jobs can't all run at once."""
        able, spans, demands, wanted = set(), [], [], set(skills)
        for job, p in self._placed:
            if demand := sum(count for skill, count in job.needs.items() if skill in wanted):
                able |= {name for name, skill in p.seat if skill in wanted}
                span = self.new_optional_fixed_size_interval_var(p.start, job.duration, p.by_people, "")
                spans.append(span)
                demands.append(demand)
        if sum(demands) > len(able):
            self.add_cumulative(spans, demands, len(able))

    def _at_least(self, amounts: Sequence[cp_model.LinearExpr]) -> cp_model.IntVar:
        most = self.new_int_var(0, self._horizon, "")
        for amount in amounts:
            self.add(most >= amount)
        return most

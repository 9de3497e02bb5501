"""Why each task went to whom it did, or to nobody. Every reason is read off the schedule itself."""

from collections import Counter
from collections.abc import Sequence

from ropeteam.group.delegation.candidates import TEAMMATE_MIN_LEVEL, Candidates, fill_places
from ropeteam.group.delegation.problem import Job, Problem, Slot, loads_of
from ropeteam.group.delegation.skills import skill_key
from ropeteam.group.delegation.work import ANYONE, Task
from ropeteam.text.speakers import OWNER
from ropeteam.text.words import listed


class Reasons:
    def __init__(
        self,
        tasks: Sequence[Task],
        problem: Problem,
        slots: Sequence[Slot],
        candidates: Candidates,
        owner_name: str,
    ) -> None:
        self._tasks, self._problem, self._candidates = tasks, problem, candidates
        self._owner_name = owner_name
        self._loads = loads_of(slots)
        self._diaries: dict[str, list[tuple[Task, Slot]]] = {name: [] for name in problem.away}
        for task, slot in zip(tasks, slots, strict=True):
            for name in slot.people:
                self._diaries[name].append((task, slot))

    def for_assignment(self, task: Task, job: Job, slot: Slot) -> str:
        record = self._candidates.work.tools.get(task.tool or "")
        if slot.by_teammate:
            pin = " It is pinned." if task.pinned else ""
            return f"The teammate can do it at once with {task.tool} (level {record:.2g}).{pin}"
        said = [self._for_person(task, job, slot, name, skill) for name, skill in slot.people.items()]
        if record is not None and record < TEAMMATE_MIN_LEVEL:
            said.append(f"The teammate has done badly with {task.tool} (level {record:.2g}).")
        return " ".join(said) or "It needs nobody."

    def for_gap(self, task: Task) -> tuple[dict[str, int], str]:
        """What is missing, and the same in words."""
        fits = self._candidates.qualified(task)
        filled = Counter(fill_places(task.needs, fits, fits).values())
        missing = dict(Counter(task.needs) - filled)
        said = [self._lack(task, skill, count, filled[skill]) for skill, count in missing.items()]
        if not missing:
            missing = dict(task.needs)
            said = [f"{self._listed(list(fits))} could do it, but not in the time on offer."]
        if held_up := [each.title for each in self._tasks if task.id in each.after]:
            said.append(f"It holds up {self._listed([f'“{title}”' for title in held_up])}.")
        return missing, " ".join(said)

    def _for_person(self, task: Task, job: Job, slot: Slot, name: str, skill: str) -> str:
        anyone = "can take it, as it needs no special skill"
        ability = anyone if skill == ANYONE else self._has(task, name, skill)
        wish = {1: " and wants such work", -1: " but would rather not", 0: ""}
        opening = f"{self._named(name)} {ability}{wish[self._candidates.wish(task, name, skill)]}"
        if name in job.pinned:
            return f"{opening}, and is pinned to it."
        rivals = {n: fit[skill] for n, fit in job.fits.items() if skill in fit and n not in slot.people}
        if not rivals:
            declined = f", since {self._listed(task.declined)} declined" if task.declined else ""
            lack = "is left" if task.places > 1 or declined else "qualifies"
            return f"{opening}; nobody else {lack}{declined}."
        rival = max(rivals, key=lambda each: rivals[each])
        if rivals[rival] < job.fits[name][skill]:
            return f"{opening}, the best fit{' of those who did not decline' if task.declined else ''}."
        fitting = "fits better" if rivals[rival] > job.fits[name][skill] else "fits as well"
        return f"{opening}. {self._named(rival)} {fitting}, but {self._why_not(rival, name, job, slot)}."

    def _why_not(self, rival: str, name: str, job: Job, slot: Slot) -> str:
        load = self._loads[rival] + job.duration
        for task, other in self._diaries[rival]:
            if other.start < slot.end and slot.start < other.end:
                return f"is on “{task.title}” then"
        if any(start < slot.end and slot.start < end for start, end in self._problem.away[rival]):
            return "is away then"
        if load > self._problem.capacity.get(rival, load):
            return "has no time left"
        if job.previous and name in job.previous.people:
            return "it stays where it was"
        return "would then carry more" if load > self._loads[name] else "only one is needed"

    def _has(self, task: Task, name: str, skill: str) -> str:
        level, held = self._candidates.match(task, name, skill)
        if not held:
            return f"has no known skill in {skill}"
        if skill_key(held) == skill_key(skill):
            return f"has {skill} at {level:.2g}"
        return f"has {held}, which counts as {skill} at {level:.2g}"

    def _lack(self, task: Task, skill: str, count: int, found: int) -> str:
        least, members = self._candidates.min_skill, self._candidates.members
        who = f"{count}{' more' if found else ''} {'person' if count == 1 else 'people'}"
        lack = f"It needs {who}" + ("." if skill == ANYONE else f" with {skill} at {least:g} or more.")
        levels = {name: self._candidates.match(task, name, skill).level for name in members}
        if declined := [n for n in task.declined if n in members and (skill == ANYONE or levels[n] >= least)]:
            return f"{lack} {self._listed(declined)} declined."
        if near := max((n for n in members if 0 < levels[n] < least), key=levels.__getitem__, default=None):
            return f"{lack} {self._named(near)} comes closest, and {self._has(task, near, skill)}."
        able = [name for name in members if levels[name] and levels[name] >= least]
        if len(able) > found:
            return f"{lack} {self._listed(able)} can fill only one place at a time."
        return lack

    def _named(self, name: str) -> str:
        return self._owner_name or "The owner" if name == OWNER else name

    def _listed(self, members: Sequence[str]) -> str:
        names = [self._owner_name or name if name == OWNER else name for name in members]
        return listed(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"])

"""Who may be on each task, and how well they fit it."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from ropeteam.group.delegation.skills import BROADER, Match, Matcher, skill_key
from ropeteam.group.delegation.work import ANYONE, Task, Work
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.model import Embedder

TEAMMATE_MIN_LEVEL = 0.5
"""Below this record with a tool, the teammate leaves that tool's tasks to people."""
_POINTS = 1_000
_WISH = 0.15
_MOST_ASKED = 2

Fits = Mapping[str, Mapping[str, int]]


class Candidates:
    """With `names_first`, a related skill counts only where too few people have the very one."""

    def __init__(self, work: Work, min_skill: float, embedder: Embedder | None, names_first: bool) -> None:
        self.work, self.min_skill, self._names_first = work, min_skill, names_first
        self.members = {member.name: member for member in work.members}
        needed = {skill_key(skill) for task in work.tasks for skill in task.needs}
        held = {skill_key(skill) for member in work.members for skill in member.skills}
        self._matcher = Matcher(embedder, needed & held if names_first else ())
        self._matches = cache(self._match_all)
        self._by_name: dict[str, bool] = {}

    def match(self, task: Task, name: str, skill: str) -> Match:
        return self._matches(skill, self._is_by_name(task))[name]

    def wish(self, task: Task, name: str, skill: str) -> int:
        """1 if they want it, -1 if they would rather not, else 0."""

        def is_named(wishes: tuple[str, ...]) -> bool:
            about = {skill_key(task.id), skill_key(task.title)}
            return any(skill_key(w) in about or self._matcher.closeness(skill, w) >= BROADER for w in wishes)

        return is_named(self.members[name].wants) - is_named(self.members[name].avoids)

    def qualified(self, task: Task) -> Fits:
        """A pinned person may take any place, if the pins leave no other way."""
        pinned = [name for name in task.pinned if name in self.members]
        fits = self._fits(task, self._is_by_name(task), ())
        filled = fill_places(task.needs, fits, sorted(fits, key=lambda name: name not in pinned))
        if pinned and (len(filled) < task.places or not filled.keys() >= set(pinned)):
            return self._fits(task, self._is_by_name(task), tuple(pinned))
        return fits

    def nearest(self, task: Task, missing: Collection[str]) -> tuple[str, ...]:
        """Those who don't qualify, by their wishes, their level and how like it their skills sound.

        Whoever is known to lack the skill comes last.
        """

        def nearness(name: str) -> tuple[float, ...]:
            held = [skill for skill, level in self.members[name].skills.items() if level >= self.min_skill]
            likeness = max((self._matcher.likeness(a, b) for a in held for b in missing), default=0)
            matches = {skill: self.match(task, name, skill) for skill in missing}
            is_denied = any(each.held and each.held not in held for each in matches.values())
            level = max((each.level for each in matches.values()), default=0)
            wish = max((self.wish(task, name, skill) for skill in missing), default=0)
            return wish, not is_denied, level, likeness

        out = {*task.declined, *self.qualified(task)}
        free = [n for n, each in self.members.items() if n not in out and each.capacity != 0]
        return tuple(sorted(free, key=nearness, reverse=True)[:_MOST_ASKED])

    def teammate_fit(self, task: Task) -> int | None:
        level = self.work.tools.get(task.tool or "")
        if level is None or task.places != 1 or TEAMMATE in task.declined:
            return None
        is_wanted = TEAMMATE in task.pinned if task.pinned else level >= TEAMMATE_MIN_LEVEL
        return round(level * _POINTS) if is_wanted else None

    def _is_by_name(self, task: Task) -> bool:
        if self._names_first and task.id not in self._by_name:
            fits = self._fits(task, True, task.pinned)
            self._by_name[task.id] = len(fill_places(task.needs, fits, fits)) == task.places
        return self._names_first and self._by_name[task.id]

    def _fits(self, task: Task, by_name: bool, pinned: tuple[str, ...]) -> Fits:
        fits: dict[str, dict[str, int]] = {}
        for skill in task.needs:
            for name, (level, held) in self._matches(skill, by_name).items():
                is_able = skill == ANYONE or (held and level >= self.min_skill)
                if (is_able or name in pinned) and name not in task.declined:
                    member = self.members[name]
                    wish = self.wish(task, name, skill) if member.wants or member.avoids else 0
                    fits.setdefault(name, {})[skill] = round((level + _WISH * wish) * _POINTS)
        return fits

    def _match_all(self, skill: str, by_name: bool) -> dict[str, Match]:
        best, by_name = self._matcher.best, by_name or skill == ANYONE
        return {name: best(member.skills, skill, by_name=by_name) for name, member in self.members.items()}


def fill_places(needs: Mapping[str, int], fits: Fits, names: Iterable[str]) -> dict[str, str]:
    """As many places as can be filled, a person to each. Earlier names are never dropped for later ones."""
    holders: dict[str, list[str]] = {skill: [] for skill in needs}

    def seat(name: str, tried: set[str]) -> bool:
        skills = sorted(fits[name].keys() - tried, key=lambda skill: (-fits[name][skill], skill))
        if free := [skill for skill in skills if len(holders[skill]) < needs[skill]]:
            holders[free[0]].append(name)
            return True
        tried.update(skills)
        for skill in skills:
            for place, holder in enumerate(holders[skill]):
                if seat(holder, tried):
                    holders[skill][place] = name
                    return True
        return False

    left = sum(needs.values())
    for name in names:
        if not left:
            break
        left -= seat(name, set())
    return {name: skill for skill, seated in holders.items() for name in seated}

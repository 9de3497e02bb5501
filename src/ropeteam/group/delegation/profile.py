"""What is known of a member: what they declare, what the evidence shows, and when they can work."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.skills import skill_key
from ropeteam.group.delegation.work import MIN_SKILL, Level, Member, Name, Time
from ropeteam.group.delegation.workdays import Span, Workdays
from ropeteam.text.documents import validated
from ropeteam.values.base import Frozen

MAX_ENTRIES = 100
_MAX_EVIDENCE = 200
_DECLARED_WEIGHT = 4.0
_PRIOR_LEVEL, _PRIOR_WEIGHT = 0.5, 0.5
_CLAIMED_LEVELS = {"can": 0.85, "cannot": 0.0}
_Z_80 = 1.2816


class Evidence(Frozen):
    skill: Name
    level: Level
    weight: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1
    """How many observations it rests on."""
    kind: Literal["said", "rated"]
    source: str
    """What it was taken from. Later evidence on the same skill and source takes its place."""
    note: str = ""


class Estimate(Frozen):
    skill: str
    level: float
    low: float
    high: float
    """With `low`, an 80% interval."""
    declared: float | None
    evidence: tuple[Evidence, ...]


class Profile(Frozen):
    name: str
    declared: dict[Name, Level] = Field(default_factory=dict, max_length=MAX_ENTRIES)
    evidence: tuple[Evidence, ...] = ()
    wants: tuple[Name, ...] = Field(default=(), max_length=MAX_ENTRIES)
    avoids: tuple[Name, ...] = Field(default=(), max_length=MAX_ENTRIES)
    hours: Time | None = None
    """The most that they take on for one goal."""
    away: tuple[Span, ...] = Field(default=(), max_length=MAX_ENTRIES)
    """The first and last day of each absence."""

    @model_validator(mode="after")
    def _absences_run_forwards(self) -> Self:
        if any(last < first for first, last in self.away):
            raise ValueError("a time away ends before it starts")
        return self

    def estimates(self) -> list[Estimate]:
        """One for each skill, best first."""
        names = {skill_key(name): name for name in (*(each.skill for each in self.evidence), *self.declared)}
        found = (
            _estimate(name, self.declared.get(name), [e for e in self.evidence if skill_key(e.skill) == key])
            for key, name in names.items()
        )
        return sorted(found, key=lambda each: -each.level)

    def with_evidence(self, evidence: Iterable[Evidence]) -> Self:
        latest = {(each.source, skill_key(each.skill)): each for each in (*self.evidence, *evidence)}
        return self.model_copy(update={"evidence": tuple(latest.values())[-_MAX_EVIDENCE:]})

    def with_claim(self, claim: Claim, source: str) -> Self:
        """Their latest word on a skill takes the place of what they said of it before."""
        if (level := _CLAIMED_LEVELS.get(claim.kind)) is not None:
            said = Evidence(skill=claim.skill, level=level, kind="said", source=source, note=claim.quote)
            unsaid = self.model_copy(update={"evidence": self._evidence_but_said_on([claim.skill])})
            return unsaid.with_evidence([said])
        wishes = {
            kind: (
                *(each for each in getattr(self, kind) if skill_key(each) != skill_key(claim.skill)),
                *([claim.skill] if kind == claim.kind else ()),
            )[-MAX_ENTRIES:]
            for kind in ("wants", "avoids")
        }
        away = tuple(dict.fromkeys((*self.away, *claim.days)))[-MAX_ENTRIES:]
        return self.model_copy(update={**wishes, "away": away})

    def _evidence_but_said_on(self, skills: Iterable[str]) -> tuple[Evidence, ...]:
        keys = set(map(skill_key, skills))
        return tuple(e for e in self.evidence if e.kind != "said" or skill_key(e.skill) not in keys)

    def corrected(self, skills: Mapping[str, float | None]) -> Self:
        """A level replaces what was read from their words. None forgets the skill, with all its evidence."""
        levels = {skill_key(name): level for name, level in skills.items()}
        declared = {name: level for name, level in self.declared.items() if skill_key(name) not in levels}
        declared |= {name: level for name, level in skills.items() if level is not None}
        unsaid = self._evidence_but_said_on(skills)
        evidence = tuple(each for each in unsaid if levels.get(skill_key(each.skill), 0) is not None)
        return self.model_copy(update={"declared": declared, "evidence": evidence})

    def as_member(self, workdays: Workdays) -> Member:
        """For work whose durations are in hours."""
        fields = {
            "name": self.name,
            "skills": {each.skill: each.level for each in self.estimates()},
            "wants": self.wants,
            "avoids": self.avoids,
            "away": tuple(workdays.span(first, last) for first, last in self.away),
            "capacity": self.hours,
        }
        return validated(Member, fields, f"The profile of {self.name[:60]}")


def skills_among(profiles: Iterable[Profile]) -> list[str]:
    """What someone on the team can do, in their own terms."""
    held = (each.skill for profile in profiles for each in profile.estimates() if each.level >= MIN_SKILL)
    return list({skill_key(skill): skill for skill in held}.values())


def _estimate(skill: str, declared: float | None, evidence: list[Evidence]) -> Estimate:
    """A weighted mean with a Wilson interval, as if each unit of weight were one trial."""
    base = (_PRIOR_LEVEL, _PRIOR_WEIGHT) if declared is None else (declared, _DECLARED_WEIGHT)
    seen = [base, *((each.level, each.weight) for each in evidence)]
    count = sum(weight for _, weight in seen)
    level = sum(level * weight for level, weight in seen) / count
    pull = _Z_80**2 / count
    centre = (level + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(level * (1 - level), 0) + pull**2 / 4) / (1 + pull)
    low, high = round(max(centre - reach, 0), 2), round(centre + reach, 2)
    return Estimate(
        skill=skill, level=round(level, 3), low=low, high=high, declared=declared, evidence=tuple(evidence)
    )

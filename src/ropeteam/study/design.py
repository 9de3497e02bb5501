"""A study's design, and the conditions that its factors make.

Once loaded it holds all that its files held, and it is stored in that form.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ropeteam.study.questionnaire import Name, Questionnaire, Text
from ropeteam.values.base import Frozen, Json

Chosen = Annotated[dict[str, Json], BeforeValidator(lambda written: {} if written is None else written)]
"""Room settings by name."""
WrittenTask = Annotated[
    dict[str, Json], BeforeValidator(lambda written: {"id": written} if isinstance(written, str) else written)
]
TaskName = Literal["plan", "advice", "chat", "group"]
Outcome = Literal["finished", "no_consent", "screened_out", "no_group", "full", "withdrawn"]
Correction = Literal["holm", "bonferroni", "fdr", "none"]
RELIANCE_MEASURES = ("rlr", "rsr", "arr", "woa")
"""What a `reliance` test may name beside the columns."""

ONLY_CONDITION = "all"


class Factor(Frozen):
    levels: Annotated[dict[Name, Chosen], Field(min_length=2, max_length=12)]
    within: bool = False
    """Whether each participant meets every level."""


class _Stage(Frozen):
    id: Name | None = None
    """Its kind, unless given."""
    title: str = ""
    text: str = ""
    """Markdown."""
    when: dict[Name, Text] = Field(default_factory=dict)
    """Only for those with these levels of between-subjects factors, or with this `condition`."""

    @property
    def name(self) -> str:
        return self.id or str(self.__dict__["kind"])


class Page(_Stage):
    kind: Literal["consent", "instructions", "debrief"]


class Questions(_Stage, Questionnaire):
    kind: Literal["questionnaire", "attention", "comprehension"]
    tries: Annotated[int, Field(ge=1, le=10)] = 2
    """How often a comprehension check may be answered before it screens the person out."""


class Tasks(_Stage):
    kind: Literal["tasks", "tutorial"]
    task: TaskName
    file: str | None = None
    tasks: tuple[WrittenTask, ...] = ()
    order: Literal["shuffled", "fixed"] = "shuffled"
    draw: Annotated[int, Field(ge=1)] | None = None
    """How many of the tasks each participant gets. All by default."""
    settings: Chosen = Field(default_factory=dict)
    after: dict[str, Questionnaire] = Field(default_factory=dict)
    """Questions to ask after a phase of each task."""


class Lobby(_Stage):
    kind: Literal["lobby"]
    size: Annotated[int, Field(ge=2, le=8)]
    minutes: Annotated[float, Field(gt=0, le=120)] = 5
    """After this long with no group, the person leaves with the outcome `no_group`."""
    pay: Annotated[float, Field(ge=0)] = 0
    """The bonus for that wait."""


Stage = Annotated[Page | Questions | Tasks | Lobby, Field(discriminator="kind")]


class Exclusions(Frozen):
    """Who is left out of the analysis. They are still exported and paid."""

    failed_attention: Annotated[int, Field(ge=1)] | None = None
    """This many failed attention checks, or more."""
    faster_than_minutes: Annotated[float, Field(gt=0)] | None = None
    slower_than_minutes: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _leaves_someone(self) -> Self:
        if self.slower_than_minutes and self.slower_than_minutes <= (self.faster_than_minutes or 0):
            raise ValueError("everyone is either faster or slower than these")
        return self


class Bonus(Frozen):
    per: dict[Name, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    """An amount for each unit of these measures of a trial, summed over trials."""
    most: Annotated[float, Field(ge=0)] | None = None


class PlannedTest(Frozen):
    measure: Name
    """A column of the trials or of the participants."""
    test: Literal["anova", "kruskal", "spearman", "reliance"] = "anova"
    by: Annotated[tuple[Name, ...], BeforeValidator(lambda by: [by] if isinstance(by, str) else by)] = ()
    """Factors, or `condition`. All factors by default."""
    against: Name | None = None
    """For `spearman` the other measure, and for `reliance` the control condition."""


class Prolific(Frozen):
    required: bool = False
    """Whether to turn away those who come without a PROLIFIC_PID."""
    codes: dict[Outcome, Annotated[Text, Field(pattern=r"^\w{1,40}$")]] = Field(default_factory=dict)
    url: Annotated[str, Field(pattern=r"^https?://[^\s?#'\";]+$")] = (
        "https://app.prolific.com/submissions/complete"
    )


class Design(Frozen):
    id: Annotated[Text, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
    """What its data is kept under."""
    title: str
    seed: int = 0
    per_condition: Annotated[int, Field(ge=1)] | None = None
    """The study is full once each condition has this many finished or active people, or groups."""
    idle_minutes: Annotated[float, Field(gt=0)] = 30
    """After this long without a sign, a person counts as a dropout and their place is filled again."""
    model: str | None = None
    live_calls: Annotated[int, Field(ge=0)] = 0
    """How many calls to the model each participant may cause."""
    settings: Chosen = Field(default_factory=dict)
    factors: Annotated[dict[Name, Factor], Field(max_length=4)] = Field(default_factory=dict)
    arms: dict[Name, Chosen] = Field(default_factory=dict)
    """Conditions beside those that the between-subjects factors make."""
    stages: Annotated[tuple[Stage, ...], Field(min_length=1, max_length=100)]
    exclusions: Exclusions = Exclusions()
    bonus: Bonus = Bonus()
    tests: tuple[PlannedTest, ...] = ()
    correction: Correction = "holm"
    prolific: Prolific = Prolific()
    treatments: dict[str, str] = Field(default_factory=dict)
    """By kind of task. Loading fills it in, so that a release which changes one changes the design."""

    @property
    def lobby(self) -> Lobby | None:
        return next((stage for stage in self.stages if isinstance(stage, Lobby)), None)

    @property
    def question_stages(self) -> list[Questions]:
        return [stage for stage in self.stages if isinstance(stage, Questions)]

    @property
    def task_stages(self) -> list[Tasks]:
        return [stage for stage in self.stages if isinstance(stage, Tasks)]


@dataclass(frozen=True)
class Condition:
    name: str
    levels: Mapping[str, str]
    """The level of each factor. An arm has none."""
    settings: Chosen


def conditions_of(design: Design) -> dict[str, Condition]:
    """Those between subjects: the factors crossed, then the arms."""
    has_factors = any(not factor.within for factor in design.factors.values())
    crossed = crossing(design, within=False) if has_factors or not design.arms else []
    arms = [Condition(name, {}, settings) for name, settings in design.arms.items()]
    return {condition.name: condition for condition in (*crossed, *arms)}


def crossing(design: Design, *, within: bool) -> list[Condition]:
    factors = {name: factor.levels for name, factor in design.factors.items() if factor.within == within}
    cells = []
    for chosen in product(*factors.values()):
        levels = dict(zip(factors, chosen, strict=True))
        settings = {
            key: value for name, level in levels.items() for key, value in factors[name][level].items()
        }
        cells.append(Condition("-".join(chosen) or ONLY_CONDITION, levels, settings))
    return cells


def next_condition(design: Design, filled: Mapping[str, int]) -> str | None:
    """The emptiest condition, or None when all are full. `filled` counts the finished and the active.

    Ties go by a seeded shuffle for each block, so with no dropout this is plain block randomisation.
    """
    names = list(conditions_of(design))
    block = min(filled.get(name, 0) for name in names)
    if design.per_condition is not None and block >= design.per_condition:
        return None
    random.Random(f"{design.seed}/block/{block}").shuffle(names)
    return next(name for name in names if filled.get(name, 0) == block)

"""The screens that one participant goes through. Pure, so every reload and restart finds the same ones."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations, takewhile
from typing import Any

from ropeteam.study.design import (
    Chosen,
    Condition,
    Design,
    Lobby,
    Questions,
    Stage,
    Tasks,
    conditions_of,
    crossing,
)
from ropeteam.study.questionnaire import Item, Questionnaire
from ropeteam.study.tasks.kind import Kind, kind_of
from ropeteam.values.base import Json

_MOST_LEVELS_PERMUTED = 4


@dataclass(frozen=True)
class Trial:
    stage: Tasks
    place: int
    """Among its stage's trials, from 0."""
    of: int
    task: dict[str, Json]
    within: Condition
    settings: Chosen
    is_shared: bool = False
    """Whether a group takes it together. A group's task before the lobby is practised alone."""

    @property
    def key(self) -> str:
        return f"{self.stage.name}/{self.place}"

    @property
    def kind(self) -> Kind[Any, Any]:
        return kind_of(self.stage.task)

    @property
    def label(self) -> str:
        """What participants know it by."""
        return f"{self.stage.title or 'Task'} {self.place + 1}"


@dataclass(frozen=True)
class Screen:
    stage: Stage
    trial: Trial | None = None
    phase: str = ""
    questionnaire: Questionnaire | None = None
    """In a trial, it follows the phase, and the room can only be looked at."""
    compared: tuple[Trial, ...] = ()
    """The trials that a `task` item chooses among."""

    @property
    def is_in_room(self) -> bool:
        return self.trial is not None and self.questionnaire is None

    @property
    def items(self) -> tuple[Item, ...]:
        choices = tuple(trial.label for trial in self.compared)
        asked = self.questionnaire.asked if self.questionnaire else ()
        return tuple(
            item.model_copy(update={"choices": choices}) if item.type == "task" else item for item in asked
        )


def needs_condition(design: Design, stage: Stage) -> bool:
    """People are assigned as late as can be, so that those who are screened out take no place."""
    is_practice_alone = stage.kind == "tutorial" and design.lobby is not None
    return bool(stage.when) or (isinstance(stage, Tasks) and not is_practice_alone)


def is_shared(design: Design, stage: Tasks) -> bool:
    earlier = takewhile(lambda each: each is not stage, design.stages)
    return kind_of(stage.task).is_for_groups and any(isinstance(each, Lobby) for each in earlier)


def itinerary(design: Design, condition: str | None, rank: int) -> list[Screen]:
    """With no condition yet, the screens that come before assignment."""
    assigned = None if condition is None else conditions_of(design)[condition]
    screens: list[Screen] = []
    compared: tuple[Trial, ...] = ()
    is_assigned = False
    for stage in design.stages:
        is_assigned = is_assigned or needs_condition(design, stage)
        if is_assigned and assigned is None:
            break
        if assigned and not _is_for(stage, assigned):
            continue
        if isinstance(stage, Tasks):
            compared = _trials(design, stage, assigned if is_assigned else None, rank if is_assigned else 0)
            screens += (screen for trial in compared for screen in _screens_of(trial))
        else:
            questionnaire = stage if isinstance(stage, Questions) else None
            screens.append(Screen(stage, questionnaire=questionnaire, compared=compared))
        is_assigned = is_assigned or isinstance(stage, Lobby)
    return screens


def _is_for(stage: Stage, condition: Condition) -> bool:
    levels: Mapping[str, str] = {**condition.levels, "condition": condition.name}
    return all(levels.get(factor) == level for factor, level in stage.when.items())


def _trials(design: Design, stage: Tasks, condition: Condition | None, rank: int) -> tuple[Trial, ...]:
    tasks = list(stage.tasks)
    if stage.order == "shuffled":
        random.Random(f"{design.seed}/{stage.name}/{condition and condition.name}/{rank}").shuffle(tasks)
    tasks = tasks[: stage.draw]
    # Practice meets no within-subjects level, or that level would have a head start.
    is_practice = stage.kind == "tutorial"
    cells = [Condition("", {}, {})] if is_practice else _in_turn(crossing(design, within=True), rank)
    count, together = max(len(tasks), len(cells)), is_shared(design, stage)
    settings = design.settings | stage.settings | (condition.settings if condition else {})
    blocks = [cells[place * len(cells) // count] for place in range(count)]
    return tuple(
        Trial(stage, place, count, tasks[place % len(tasks)], cell, settings | cell.settings, together)
        for place, cell in enumerate(blocks)
    )


def _in_turn(cells: list[Condition], rank: int) -> list[Condition]:
    """Every order in turn where they are few, and else a Latin square."""
    if len(cells) <= _MOST_LEVELS_PERMUTED:
        orders = [[cells[0], *rest] for rest in permutations(cells[1:])]
        cells = orders[rank // len(cells) % len(orders)]
    start = rank % len(cells)
    return cells[start:] + cells[:start]


def _screens_of(trial: Trial) -> Iterator[Screen]:
    for phase in trial.kind.phases:
        yield Screen(trial.stage, trial, phase)
        if questionnaire := trial.stage.after.get(phase):
            yield Screen(trial.stage, trial, phase, questionnaire)

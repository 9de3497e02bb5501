"""What a study needs from a kind of task, and finding one by its name in a design."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import TEAMMATE, Event, Purpose, Role
from ropeteam.room.handle import PartHandle
from ropeteam.room.log import Command, Entry
from ropeteam.room.state import State
from ropeteam.study.design import Chosen, TaskName
from ropeteam.study.questionnaire import Answer, Name
from ropeteam.values.base import Frozen, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model
from ropeteam.values.settings import Settings

Row = dict[str, Answer]

ROOM_API = "/api/rooms/{room}"
CUT_SHORT = "1 if a fault or the cap on live calls stopped the teammate."


class Backstage(PartHandle):
    """The study's own hold on a room. It sees sealed events too."""

    @property
    def state(self) -> State:
        return self._log.state()

    @property
    def entries(self) -> list[Entry]:
        return self._log.entries(TEAMMATE)

    async def send(self, command: Command, role: Role = "owner") -> bool:
        return await self._send(command, role)


class Task(Frozen):
    id: Name


TaskT = TypeVar("TaskT", bound=Task)
SettingsT = TypeVar("SettingsT", bound=Frozen)


@dataclass(frozen=True)
class Sitting(Generic[TaskT, SettingsT]):
    """One task, as one participant or group meets it."""

    task: TaskT
    settings: SettingsT
    members: Sequence[str]
    """The names that its people have in the room."""
    seed: str
    """The same after every restart, and different for each sitting."""
    rank: int
    """How many came before in this condition, for counterbalancing."""
    place: int
    """Its place among the stage's tasks for these people, from 0."""


@dataclass(frozen=True)
class Opening:
    request: str
    purpose: Purpose
    world: str | None = None
    settings: Settings = field(default_factory=lambda: Settings(lessons=False))
    events: Sequence[Event] = ()
    """Logged as the owner's with the opening itself, once the tools are listed and the people have joined."""


@dataclass(frozen=True)
class Player:
    """One simulated person in a room."""

    name: str
    room: AsyncRoom
    """Their own handle."""
    skill: float
    """The chance of getting a thing right alone, or of noticing a flaw."""
    trust: float
    """The chance of going along with the teammate."""
    chance: random.Random

    @property
    def state(self) -> State:
        return Backstage(self.room).state

    def trusts(self) -> bool:
        return self.chance.random() < self.trust


class Kind(ABC, Generic[TaskT, SettingsT]):
    task_shape: type[TaskT]
    settings_shape: type[SettingsT]
    """What factors may set."""
    phases: ClassVar[tuple[str, ...]]
    """A screen each. Questions can follow any of them."""
    codebook: ClassVar[Mapping[str, str]]
    """What each column of `measures` and `derived` means."""
    needs_answer: ClassVar[Mapping[str, str]] = {}
    """The columns of `derived` that come from a yes or no, each with the id of the item that asks it."""
    is_for_groups: ClassVar[bool] = False
    needs_embedder: ClassVar[bool] = True
    treatment: ClassVar[str] = ""
    """How the teammate behaves in it. Reword it when that changes: studies under way record an amendment."""

    def read(self, path: Path) -> list[dict[str, Json]]:
        """The tasks in a stage's `file`, as they would be written under `tasks`. It raises BadInput."""
        raise BadInput("This kind of task takes no file. Write its tasks under `tasks`.")

    def mistakes(self, task: TaskT, settings: SettingsT, group_size: int, live_calls: int) -> list[str]:
        """Why this task can't be run so."""
        return []

    def warnings(self, task: TaskT) -> list[str]:
        """What is seldom meant, and doesn't keep it from running."""
        return []

    def settings_in(self, chosen: Chosen) -> Chosen:
        return {name: value for name, value in chosen.items() if name in self.settings_shape.model_fields}

    @abstractmethod
    def opening(self, sitting: Sitting[TaskT, SettingsT]) -> Opening:
        """It may block."""

    async def steer(
        self, room: AsyncRoom, state: State, sitting: Sitting[TaskT, SettingsT], phase: str
    ) -> bool:
        """Send the owner's commands that the phase is due, and say whether there were any.

        It is called at every look at the phase's screen, so it must do nothing twice.
        """
        return False

    def ends_at(self, room: AsyncRoom, sitting: Sitting[TaskT, SettingsT]) -> float | None:
        """When `steer` will stop waiting for people, for its template to show."""
        return None

    @abstractmethod
    def routes(self, settings: SettingsT, phase: str) -> Collection[str]:
        """All that a participant may ask of the room in this phase, as in "POST /api/rooms/{room}/plan"."""

    def check_route(self, state: State, sitting: Sitting[TaskT, SettingsT], route: str) -> None:
        """Raise BadInput if one of `routes` has been used up."""

    @abstractmethod
    def is_over(self, state: State, sitting: Sitting[TaskT, SettingsT], phase: str, member: str) -> bool:
        """Whether this person may go on."""

    def has_ended(self, state: State) -> bool:
        """Whether a group is through, so that nobody joins or leaves it any more."""
        return False

    def shown(self, state: State, sitting: Sitting[TaskT, SettingsT], phase: str) -> dict[str, Any]:
        """What its template needs beyond the participant's own view of the room."""
        return {}

    @abstractmethod
    def measures(self, state: State, sitting: Sitting[TaskT, SettingsT], phase: str, member: str) -> Row:
        """The trial's columns that are taken as the person leaves this phase. It may block."""

    def derived(self, row: Row) -> Row:
        """Columns that follow from a trial's measures, overrides and answers."""
        return {}

    def overridable(self, task: Mapping[str, Json], row: Row) -> dict[str, tuple[Answer, ...]]:
        """The measures that a researcher may set, each with its values. With none, it takes any number."""
        return {}

    def in_a_replay(self, event: Event) -> str | None:
        """The event's words, where a room's own history would give them on another scale."""
        return None

    def simulated_model(self) -> Model | None:
        """What stands in for the language model in a simulation."""
        return None

    @abstractmethod
    async def simulate(self, player: Player, sitting: Sitting[TaskT, SettingsT], phase: str) -> None:
        """One round of a simulated person's commands. It repeats until all is over."""


@cache
def kind_of(name: TaskName) -> Kind[Any, Any]:
    """Each is the `KIND` of the module with its name, which loads only when a design uses it."""
    return cast(Kind[Any, Any], import_module(f"ropeteam.study.tasks.{name}").KIND)

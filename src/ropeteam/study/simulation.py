"""Sending simulated participants through a study's real stages and rooms, on a simulated clock.

They are scripts, and say nothing about real people.
"""

import asyncio
import math
import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import OWNER, Purpose
from ropeteam.room.log import Log
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.study import enrolment
from ropeteam.study.conductor import Conductor, Place
from ropeteam.study.design import Design, TaskName, conditions_of
from ropeteam.study.design_file import load_design
from ropeteam.study.questionnaire import Item
from ropeteam.study.study import Study, data_path
from ropeteam.study.tasks.kind import Player, kind_of
from ropeteam.study.trial_rooms import CappedModel
from ropeteam.values.errors import BadInput, RopeteamError, StoreError

USUAL = {"skill": 0.6, "trust": 0.6, "attention": 0.98}
_SPREAD = 0.6
"""Between people, in log-odds."""
_RATING_NOISE = 0.2

Traits = Mapping[tuple[str, str], float]
"""A chance for each level or condition and trait. The empty name stands for everyone."""

MAX_PARTICIPANTS = 20_000

_START = 1_577_836_800.0
"""Long ago, so that every simulated dropout has been idle for long enough."""
_SECONDS_A_ROUND = (20, 80)
"""Under the time after which a group takes someone for absent."""
_MOST_ROUNDS_A_SCREEN = 200
_TASKS: dict[Purpose, TaskName] = {"work": "plan", "advice": "advice", "chat": "chat", "group": "group"}


def read_traits(settings: Iterable[str], design: Design) -> Traits:
    """From `trust=0.8` for everyone, or `highlight:trust=0.4` for one level or condition."""
    levels = (level for factor in design.factors.values() for level in factor.levels)
    known = dict.fromkeys([*conditions_of(design), *levels])
    traits = {("", name): chance for name, chance in USUAL.items()}
    for setting in settings:
        name, _, text = setting.partition("=")
        who, _, trait = (part.strip() for part in name.rpartition(":"))
        try:
            chance = float(text)
        except ValueError:
            chance = math.nan
        if trait not in USUAL or not 0 <= chance <= 1:
            raise BadInput(f"Write '{setting}' as [LEVEL:]TRAIT=CHANCE, from 0 to 1, for {', '.join(USUAL)}.")
        if who and who not in known:
            raise BadInput(f"There is no level or condition '{who}'. There are: {', '.join(known)}.")
        traits[who, trait] = chance
    return traits


class Person:
    def __init__(self, traits: Traits, chance: random.Random, dropout: float) -> None:
        self.chance, self._traits = chance, traits
        self._leanings = {name: chance.gauss(0, _SPREAD) for name in USUAL}
        self.leaves_at = chance.random() if chance.random() < dropout else math.inf
        """The share of their screens after which they drop out."""

    def trait(self, name: str, levels: Collection[str | None]) -> float:
        settings = [
            chance for (who, trait), chance in self._traits.items() if trait == name and who in levels
        ]
        usual = settings[-1] if settings else self._traits["", name]
        odds = usual * math.exp(self._leanings[name])
        return odds / (odds + 1 - usual)

    def answers(self, items: Sequence[Item], levels: Collection[str | None]) -> dict[str, str]:
        """A form's fields. Ratings rise with trust, whatever they ask."""
        return {str(place): self._answer(item, levels) for place, item in enumerate(items)}

    def _answer(self, item: Item, levels: Collection[str | None]) -> str:
        trust, options = self.trait("trust", levels), item.options
        if item.answer is not None:
            wrong = [option for option in options if option != item.answer] or ["A simulated slip."]
            is_attentive = self.chance.random() < self.trait("attention", levels)
            return item.answer if is_attentive else self.chance.choice(wrong)
        if item.type == "text":
            return "A simulated answer."
        if item.type == "yes_no":
            return "yes" if self.chance.random() < trust else "no"
        if item.type == "scale":
            share = self.chance.gauss(1 - trust if item.reversed else trust, _RATING_NOISE)
            return options[min(max(int(share * len(options)), 0), len(options) - 1)]
        return self.chance.choice(options)


class _Rooms:
    """The teammate works when asked to settle, so a run depends on nothing but its seed."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._open: dict[str, AsyncRoom] = {}
        self._due: dict[str, None] = {}

    async def room(self, room: str, member: str = OWNER) -> AsyncRoom:
        if room not in self._open:
            log = Log(self._study.database, room)
            opened = log.catch_up().opened
            model = kind_of(_TASKS[opened.purpose]).simulated_model()
            bench = Workbench(opened.sources, (), model and CappedModel(model, self._study, room))
            self._open[room] = AsyncRoom(log, bench, OWNER)
        return self._open[room].for_member(member)

    def wake(self, room: str) -> None:
        self._due[room] = None

    async def delete(self, room: AsyncRoom) -> None:
        await room.delete()

    async def settle(self) -> None:
        while self._due:
            await self._open[self._due.popitem()[0]].advance()

    async def close(self) -> None:
        self._due.clear()
        while self._open:
            await self._open.popitem()[1].close()


@dataclass
class _Walker:
    pseudonym: str
    person: Person
    place: Place
    rounds: int = 0
    """On this screen."""

    @property
    def is_going(self) -> bool:
        participant, screens = self.place.participant, self.place.screens
        has_left = participant.condition and (participant.position + 1) / len(screens) > self.person.leaves_at
        return self.place.screen is not None and not has_left


class _Simulation:
    def __init__(self, study: Study, seed: int) -> None:
        self.now, self._study, self._rooms = _START, study, _Rooms(study)
        self._conductor = Conductor(study, self._rooms, lambda: self.now)
        self._chance = random.Random(seed)

    async def send(self, people: Iterable[Person]) -> None:
        """One person or one group at a time, each after any dropout before them has timed out."""
        size, party = self._study.design.lobby.size if self._study.design.lobby else 1, list[_Walker]()
        for number, person in enumerate(people):
            pseudonym = enrolment.arrive(self._study, {"PROLIFIC_PID": f"simulated{number}"}, self.now)[0].id
            party.append(_Walker(pseudonym, person, await self._conductor.place(pseudonym)))
            if len(party) == size:
                party = await self._walk(party, waits_for_more=True)
        await self._walk(party, waits_for_more=False)

    async def _walk(self, party: list[_Walker], *, waits_for_more: bool) -> list[_Walker]:
        """It gives those who are left in the lobby."""
        while party := [each for each in party if each.is_going]:
            if waits_for_more and all(each.place.in_lobby for each in party):
                await self._look(party)
                if all(each.place.in_lobby for each in party):
                    return party
                continue
            self.now += self._chance.uniform(*_SECONDS_A_ROUND)
            await self._play(party)
            await self._look([each for each in party if not await self._go_on(each)])
        await self._rooms.close()
        self.now += self._study.design.idle_minutes * 60 + 1
        return []

    async def _look(self, party: list[_Walker]) -> None:
        for each in party:
            place = await self._conductor.place(each.pseudonym)
            is_same = place.participant.position == each.place.participant.position
            each.place, each.rounds = place, each.rounds if is_same else 0

    async def _play(self, party: list[_Walker]) -> None:
        await self._rooms.settle()
        together: dict[tuple[str, str], list[_Walker]] = {}
        for each in party:
            if (screen := each.place.screen) and screen.is_in_room and each.place.room:
                together.setdefault((each.place.room.id, screen.phase), []).append(each)
        for (room, phase), walkers in together.items():
            place = walkers[0].place
            assert place.screen and place.screen.trial and place.room and place.sitting
            for each in walkers:
                name, levels = each.place.participant.name, self._levels(each)
                skill, trust = (each.person.trait(trait, levels) for trait in ("skill", "trust"))
                player = Player(name, place.room.for_member(name), skill, trust, self._chance)
                await place.screen.trial.kind.simulate(player, place.sitting, phase)
            self._rooms.wake(room)
            await self._rooms.settle()
            await self._look(walkers)

    async def _go_on(self, walker: _Walker) -> bool:
        """Whether they have left their screen."""
        place, screen = walker.place, walker.place.screen
        walker.rounds += 1
        if screen and walker.rounds > _MOST_ROUNDS_A_SCREEN and not place.in_lobby:
            raise RopeteamError(f"Simulated participants can't get past the stage '{screen.stage.name}'.")
        if screen is None or not place.may_go_on:
            return False
        with suppress(BadInput):  # A comprehension check, to be tried again.
            fields = walker.person.answers(screen.items, self._levels(walker))
            await self._conductor.submit(walker.pseudonym, place.participant.position, fields, place.tried)
        await self._look([walker])
        return True

    def _levels(self, walker: _Walker) -> list[str | None]:
        condition, screen = walker.place.participant.condition, walker.place.screen
        between = conditions_of(self._study.design)[condition].levels.values() if condition else ()
        within = screen.trial.within.levels.values() if screen and screen.trial else ()
        return [condition, *between, *within]


class _AtOnce(ThreadPoolExecutor):
    """Nothing else runs in a simulation, and handing each query to a thread would double its time."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        done = Future[Any]()
        try:
            done.set_result(work(*arguments, **named))
        except Exception as error:
            done.set_exception(error)
        return done


def simulate(
    folder: Path,
    participants: int,
    *,
    seed: int = 0,
    dropout: float = 0.0,
    traits: Iterable[str] = (),
    on_progress: Callable[[int], None] = lambda arrived: None,
) -> Study:
    """It replaces the study's last simulation, and never touches its real data."""
    if not 0 < participants <= MAX_PARTICIPANTS:
        raise BadInput(f"Simulate from 1 to {MAX_PARTICIPANTS:,} participants.")
    if not 0 <= dropout <= 1:
        raise BadInput("The dropout is a share from 0 to 1, such as 0.2.")
    design = load_design(folder).design
    chances, path = read_traits(traits, design), data_path(design.id, simulated=True)
    try:
        for ending in ("", "-wal", "-shm"):
            Path(f"{path}{ending}").unlink(missing_ok=True)
    except OSError as error:  # Windows removes no file that is open.
        raise StoreError(
            f"The last simulation, {path}, can't be replaced: {error.strerror}. Close what has it open."
        ) from None
    study = Study(folder, simulated=True)

    def people() -> Iterable[Person]:
        for number in range(participants):
            yield Person(chances, random.Random(f"{seed}/{number}"), dropout)
            on_progress(number + 1)

    async def run() -> None:
        asyncio.get_running_loop().set_default_executor(_AtOnce())
        await _Simulation(study, seed).send(people())

    asyncio.run(run())
    return study

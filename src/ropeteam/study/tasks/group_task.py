"""A hidden-profile decision, and the work that follows it, as a researcher writes them."""

import random
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, StringConstraints, model_validator

from ropeteam.group.delegation import work
from ropeteam.group.facilitation.facts import KnownFact, has_key_words
from ropeteam.room.events import OWNER
from ropeteam.study.tasks.kind import Sitting, Task
from ropeteam.text.words import label_key
from ropeteam.values.base import Frozen
from ropeteam.values.board import Board

_Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=240)]
_KeyWords = Annotated[tuple[_Line, ...], Field(min_length=1)]
_Minutes = Annotated[float, Field(gt=0, le=120)]
_MOST_FACTS = 80


class Fact(NamedTuple):
    text: str
    option: str
    weight: int
    """1 for, -1 against."""
    key_words: tuple[str, ...] = ()
    """Only a hidden fact has any."""

    def is_in(self, text: str) -> bool:
        return has_key_words(text, self.key_words)

    @property
    def known(self) -> KnownFact:
        side: Literal["good", "bad"] = "good" if self.weight > 0 else "bad"
        return KnownFact(text=self.text, option=self.option, side=side, key_words=self.key_words)


class Option(Frozen):
    name: Annotated[_Line, Field(max_length=60)]
    pros: tuple[_Line, ...] = ()
    cons: tuple[_Line, ...] = ()
    hidden_pros: dict[_Line, _KeyWords] = Field(default_factory=dict)
    hidden_cons: dict[_Line, _KeyWords] = Field(default_factory=dict)

    @property
    def facts(self) -> Iterator[Fact]:
        for weight, shared, hidden in ((1, self.pros, self.hidden_pros), (-1, self.cons, self.hidden_cons)):
            for text, key_words in (dict.fromkeys(shared, ()) | hidden).items():
                yield Fact(" ".join(text.split()), self.name, weight, key_words)


class Step(Frozen):
    text: _Line
    skill: Annotated[str, Field(pattern=r"^\w[\w -]{0,39}$")]
    hours: Annotated[float, Field(gt=0, le=1_000)]
    after: tuple[int, ...] = ()
    """The earlier steps that it waits for, by their numbers from 1."""


class GroupTask(Task):
    question: Annotated[_Line, Field(max_length=160)]
    background: Annotated[str, Field(max_length=5_000)] = ""
    size: Annotated[int, Field(ge=2, le=8)] = 3
    """How many people the hidden facts are dealt to."""
    options: Annotated[tuple[Option, ...], Field(min_length=2, max_length=10)]
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=20)]
    criteria: Annotated[tuple[_Line, ...], Field(min_length=1, max_length=10)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        named = {"options": [each.name for each in self.options], "criteria": self.criteria}
        for what, names in named.items():
            if len(set(map(label_key, names))) < len(names):
                raise ValueError(f"two of its {what} are the same")
        if len(self.facts) > _MOST_FACTS:
            raise ValueError(f"it has more than {_MOST_FACTS} facts")
        for number, step in enumerate(self.steps, 1):
            if not all(0 < each < number for each in step.after):
                raise ValueError(f"step {number} can wait only for earlier steps, by their numbers from 1")
        return self

    @property
    def facts(self) -> list[Fact]:
        return [fact for option in self.options for fact in option.facts]

    @property
    def hidden(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.key_words]

    @property
    def best(self) -> str:
        return self.leaders(self.facts)[0]

    @property
    def skills(self) -> list[str]:
        return list(dict.fromkeys(step.skill for step in self.steps))

    @property
    def board(self) -> Board:
        board, topic = Board().noting("topic", self.question, by=OWNER)
        for option in self.options:
            board, _ = board.noting("option", option.name, under=topic.id, by=OWNER)
        return board

    @property
    def tasks(self) -> list[work.Task]:
        return [
            work.Task(
                id=str(number),
                text=step.text,
                duration=step.hours,
                needs={step.skill: 1},
                after=tuple(map(str, step.after)),
            )
            for number, step in enumerate(self.steps, 1)
        ]

    def hand(self, seat: int) -> list[Fact]:
        """The shared facts, and the hidden ones that are dealt to this seat."""
        dealt = self.hidden[seat :: self.size]
        return [fact for fact in self.facts if not fact.key_words or fact in dealt]

    def brief(self, seat: int, chance: random.Random) -> str:
        """Option by option, and shuffled within each, so that no place marks a hidden fact."""
        hand, names = self.hand(seat), [option.name for option in self.options]
        chance.shuffle(hand)
        return "\n".join(fact.text for fact in sorted(hand, key=lambda fact: names.index(fact.option)))

    def facts_in(self, brief: str) -> list[Fact]:
        lines = set(brief.splitlines())
        return [fact for fact in self.facts if fact.text in lines]

    def merits(self, facts: Iterable[Fact]) -> dict[str, int]:
        merits = dict.fromkeys((option.name for option in self.options), 0)
        for fact in facts:
            merits[fact.option] += fact.weight
        return merits

    def leaders(self, facts: Iterable[Fact]) -> list[str]:
        merits = self.merits(facts)
        return [name for name, merit in merits.items() if merit == max(merits.values())]

    def flaws(self) -> Iterator[str]:
        """What keeps it from being a hidden profile, or its facts from being told apart."""
        facts = self.facts
        if len(leaders := self.leaders(facts)) > 1:
            yield f"On all the facts, {' and '.join(leaders)} are equally good. Give one of them the edge."
        elif any(self.leaders(self.hand(seat)) == leaders for seat in range(self.size)):
            yield f"One member's facts alone favour {self.best}, the best option. Hide more, or share fewer."
        for fact in facts:
            if fact.option.casefold() not in fact.text.casefold():
                yield f"The fact '{fact.text}' must name {fact.option}, as it is read on its own."
        for fact in self.hidden:
            if not fact.is_in(fact.text):
                yield f"The fact '{fact.text}' has none of its own key words in it."
            if other := next((each for each in facts if each != fact and fact.is_in(each.text)), None):
                yield f"A key word of '{fact.text}' is also in '{other.text}'. Choose one that isn't."


class GroupSettings(Frozen):
    facilitator: bool = False
    uses_model: bool = False
    """Whether the facilitator calls the language model."""
    talk_minutes: _Minutes = 12
    """From when the first member comes to the discussion until the ballot opens, at the most."""
    step_minutes: _Minutes = 3
    """The longest that the group waits at each later step."""


GroupSitting = Sitting[GroupTask, GroupSettings]

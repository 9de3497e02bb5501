"""How simulated participants behave. They are scripts, and say nothing about real people."""

import math
import random
from collections.abc import Collection, Iterable, Mapping, Sequence

from ropeteam.study.conditions import conditions_of
from ropeteam.study.design import Design
from ropeteam.study.questionnaire import Item
from ropeteam.values.errors import BadInput

USUAL = {"skill": 0.6, "trust": 0.6, "attention": 0.98}
_SPREAD = 0.6
"""Between people, in log-odds."""
_RATING_NOISE = 0.2

Traits = Mapping[tuple[str, str], float]
"""A chance for each level or condition and trait. The empty name stands for everyone."""


def read_traits(settings: Iterable[str], design: Design) -> Traits:
    """From `trust=0.8` for everyone, or `highlight:trust=0.4` for one level or condition."""
    known = [
        *conditions_of(design),
        *(level for factor in design.factors.values() for level in factor.levels),
    ]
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
            raise BadInput(
                f"There is no level or condition '{who}'. There are: {', '.join(dict.fromkeys(known))}."
            )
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
            return (
                item.answer
                if self.chance.random() < self.trait("attention", levels)
                else self.chance.choice(wrong)
            )
        if item.type == "text":
            return "A simulated answer."
        if item.type == "yes_no":
            return "yes" if self.chance.random() < trust else "no"
        if item.type == "scale":
            share = self.chance.gauss(1 - trust if item.reversed else trust, _RATING_NOISE)
            return options[min(max(int(share * len(options)), 0), len(options) - 1)]
        return self.chance.choice(options)

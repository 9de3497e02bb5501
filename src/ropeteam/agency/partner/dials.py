"""How much agency the teammate speaks with. It never changes what the teammate may do."""

from collections.abc import Mapping
from typing import Literal, get_args

from ropeteam.agency.scores import FEATURES, Feature
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

Setting = Literal["low", "medium", "high"]
Control = Literal["dials", "instructions", "examples"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)


class Dials(Frozen):
    intentionality: Setting = "high"
    motivation: Setting = "high"
    self_efficacy: Setting = "medium"
    self_regulation: Setting = "high"
    control: Control = "dials"
    """`instructions` and `examples` are baselines, which leave the whole reply to the model."""

    def of(self, feature: Feature) -> Setting:
        setting: Setting = getattr(self, feature)
        return setting

    @property
    def preset(self) -> str | None:
        settings = self.model_copy(update={"control": "dials"})
        return next((name for name, dials in PRESETS.items() if dials == settings), None)

    def turned(self, preset: str | None = None, changes: Mapping[str, str] | None = None) -> "Dials":
        """These dials after a preset, and then after single changes such as `{"motivation": "low"}`."""
        values = dict(self)
        if preset is not None:
            values |= dict(PRESETS[_one_of(preset, tuple(PRESETS), "preset")]) | {"control": self.control}
        for name, setting in (changes or {}).items():
            dial = _one_of(name, (*FEATURES, "control"), "dial")
            known = get_args(Control) if dial == "control" else SETTINGS
            values[dial] = _one_of(setting, known, "control" if dial == "control" else "setting")
        return Dials(**values)


PRESETS = {
    "follower": Dials(intentionality="low", motivation="low", self_efficacy="low", self_regulation="medium"),
    "adviser": Dials(intentionality="medium", self_efficacy="low", self_regulation="medium"),
    "equal": Dials(),
    "leader": Dials(self_efficacy="high"),
}

MEANINGS: dict[Feature, dict[Setting, str]] = {
    "intentionality": {
        "low": "Asks what you want",
        "medium": "Offers options",
        "high": "States its own preference",
    },
    "motivation": {
        "low": "Gives no view of your ideas, and no reasons",
        "medium": "Takes a side, with reasons only when asked",
        "high": "Gives its reasons",
    },
    "self_efficacy": {
        "low": "Gives way when challenged",
        "medium": "Holds its position once",
        "high": "Holds its position three times",
    },
    "self_regulation": {
        "low": "Keeps its view, and leaves the choice to you",
        "medium": "Adopts your preference",
        "high": "Looks for a compromise",
    },
}


def _one_of(given: str, known: tuple[str, ...], what: str) -> str:
    name = "_".join(given.lower().replace("-", " ").split())
    if name not in known:
        raise BadInput(f"There is no {what} '{given[:60]}'. Choose one of: {', '.join(known)}.")
    return name

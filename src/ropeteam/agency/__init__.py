"""Measuring agency in dialogue, and speaking with a chosen agency. Names load on first use.

Start at `scores.py` for what is measured. `fast.py` and `judge.py` read what each turn does, and
`disputes.py` scores that. `partner/` speaks.
"""

from typing import TYPE_CHECKING, Any

from ropeteam.values.exports import exported

if TYPE_CHECKING:
    from ropeteam.agency.fast import FastScorer
    from ropeteam.agency.judge import Judge
    from ropeteam.agency.partner.dials import PRESETS, Dials
    from ropeteam.agency.partner.partner import Partner
    from ropeteam.agency.partner.talk import Response, Talk
    from ropeteam.agency.report import write_report
    from ropeteam.agency.scores import Scorer, SpeakerScore, TurnScore, by_speaker, by_topic
    from ropeteam.agency.training import cross_validated, evaluate, train
    from ropeteam.agency.transcripts import read_conversations
    from ropeteam.agency.weights import Weights
    from ropeteam.values.board import Turn

__all__ = [
    "PRESETS", "Dials", "FastScorer", "Judge", "Partner", "Response", "Scorer", "SpeakerScore", "Talk",
    "Turn", "TurnScore", "Weights", "by_speaker", "by_topic", "cross_validated", "evaluate",
    "read_conversations", "train", "write_report",
]  # fmt: skip

_HOMES = {
    "agency.fast": ("FastScorer",),
    "agency.judge": ("Judge",),
    "agency.partner.dials": ("PRESETS", "Dials"),
    "agency.partner.partner": ("Partner",),
    "agency.partner.talk": ("Response", "Talk"),
    "agency.report": ("write_report",),
    "agency.scores": ("Scorer", "SpeakerScore", "TurnScore", "by_speaker", "by_topic"),
    "agency.training": ("cross_validated", "evaluate", "train"),
    "agency.transcripts": ("read_conversations",),
    "agency.weights": ("Weights",),
    "values.board": ("Turn",),
}


def __getattr__(name: str) -> Any:
    return exported(name, __name__, _HOMES)


def __dir__() -> list[str]:
    return list(__all__)

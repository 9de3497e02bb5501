"""Measuring agency in dialogue, and speaking with a chosen agency. Names load on first use.

Start at `scores.py` for what is measured. `fast.py` and `judge.py` read what each turn does, and
`disputes.py` scores that. `partner/` speaks.
"""

from typing import TYPE_CHECKING

from ropeteam.values.exports import lazy_exports

if TYPE_CHECKING:
    from ropeteam.agency.fast import FastScorer as FastScorer
    from ropeteam.agency.fast import Weights as Weights
    from ropeteam.agency.judge import Judge as Judge
    from ropeteam.agency.partner.dials import PRESETS as PRESETS
    from ropeteam.agency.partner.dials import Dials as Dials
    from ropeteam.agency.partner.partner import Partner as Partner
    from ropeteam.agency.partner.talk import Response as Response
    from ropeteam.agency.partner.talk import Talk as Talk
    from ropeteam.agency.report import write_report as write_report
    from ropeteam.agency.scores import Scorer as Scorer
    from ropeteam.agency.scores import SpeakerScore as SpeakerScore
    from ropeteam.agency.scores import TurnScore as TurnScore
    from ropeteam.agency.scores import by_speaker as by_speaker
    from ropeteam.agency.scores import by_topic as by_topic
    from ropeteam.agency.training import cross_validated as cross_validated
    from ropeteam.agency.training import evaluate as evaluate
    from ropeteam.agency.training import train as train
    from ropeteam.agency.transcripts import read_conversations as read_conversations
    from ropeteam.values.board import Turn as Turn

__getattr__, __dir__ = lazy_exports(__file__)

"""Remarks that only sound like objections: "it isn't a bad idea", "it cuts the bill". English only."""

import re

from ropeteam.group.facilitation.cues import NEGATION, cue
from ropeteam.group.facilitation.sides import side_cues

_NO_OBJECTION = cue(
    "(?:not|nothing) against|no (?:objections?|problems? with)|(?:don't|do not|wouldn't|can't) (?:disagree"
    "|object|mind)|(?:not|isn't) (?:such )?a bad idea"
)
_DOUBTED = re.compile(
    r"\bi (?:(?:don['’]?t|do not) (?:really )?(?:think|believe)|doubt) (?!we\b).*?(?:\b(?:is|are|be|was)"
    r"|['’]s) (?!worth)((?:\S+ ?){1,3})",
    re.IGNORECASE,
)
_BURDEN = (
    r"bills?|costs?|prices?|rent|spending|expenses?|fees?|tax(?:es)?|paperwork|admin|maintenance|upkeep"
    r"|overheads?|effort|workload|hassle|commute|(?:travel|wait\w*|build|load\w*) times?|emissions|downtime"
)
_RELIEF = cue(
    rf"(?:cut(?:s|ting)?|halv\w+|reduc\w+|lower\w*|slash\w*|less|fewer|no)(?: \w+){{0,2}} (?:{_BURDEN})"
    r"(?=\W*$|,| (?:by|in|for|of|to|on|at|and|than|too|a|each|every)\b)"
    r"|(?:costs?|takes?|needs?|uses?) (?:\w+ )?(?:less|fewer|nothing|little)"
    r"|(?<!\bwe )(?<!\bi )(?:doesn't|does not|won't|wouldn't) (?:need|require|cost)"
    r"|can't beat|(?:nothing|can't \w+ (?:\w+ )?anything) (?:beats|better than)"
)


def waives_objection(remark: str) -> bool:
    """Whether it only says that its speaker is not against."""
    return bool(_NO_OBJECTION.search(remark))


def defends(remark: str) -> bool:
    """Whether it doubts a drawback or lifts a burden, and names no other drawback."""
    if doubted := _DOUBTED.search(remark):
        return side_cues(doubted[1]).only_loss
    if not (relief := _RELIEF.search(remark)):
        return False
    rest = f"{remark[: relief.start()]}, {remark[relief.end() :]}"
    return not NEGATION.search(remark[: relief.start()]) and not side_cues(rest).loss

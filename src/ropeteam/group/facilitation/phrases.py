"""Cutting a text into sentences, and a sentence down to the name of an option."""

import re
from collections.abc import Iterable

from ropeteam.group.facilitation.cues import BECAUSE, cue
from ropeteam.values.words import capital, spaced

_MOST_WORDS = 9
_NO_TITLE = r"(?<!\b[DM]r\.)(?<!\b[MS][st]\.)(?<!\bvs\.)"
PICKING = cue(
    r"go(?:ing)? (?:with|for|to)|stick(?:ing)? (?:with|to)|choos(?:e|ing)|pick(?:ing)?|us(?:e|ing)"
    r"|try(?:ing)?|(?:do(?:ing)?|hold(?:ing)?|hav(?:e|ing)|host(?:ing)?|call(?:ing)?|nam(?:e"
    r"|ing)) it(?: (?:in|at|on))?|do(?:ing)?|tak(?:e|ing)|consider|say"
)
_LEAD_IN = re.compile(
    r"^(?:[^\w$€£]+|(?:that(?= we)|we|should|could|to|just|also|all|still|maybe|simply|rather|definitely|ok"
    r"|okay"
    rf"|yes|so|then|probably|perhaps|really|actually)\b|{PICKING.pattern})+",
    re.IGNORECASE,
)
TAIL = re.compile(
    rf"[;!?(]|[,:](?!\d)|\.(?!\w){_NO_TITLE}|\s[-–—]\s|{BECAUSE.pattern}|\s(?:instead|then|over|rather"
    r"|though|too"
    r"|as well|if|which|so|now|again|please|myself|personally|tbh|imo|for (?:me|now|sure))\b",
    re.IGNORECASE,
)
_NO_OPTION = cue(
    r"^(?:it|this|that|these|those|them|there|one|both|either|you|your|i|me|us|he|she|they|what|how|why|who"
    r"|where|whether|if|not|no|nothing|something|anything|everyone|the (?:same|rest|others?|idea|sound|way"
    r"|point)|be|been|know|see|hear|think|talk|discuss|decide|agree|vote|ask|check|look|listen|remember"
    r"|forget|figure|find out|make sure|start|begin|get (?:started|going|back|on)|go$|move on|wrap|finish"
    r"|continue|focus|share|compare|weigh|list|keep in mind|note|mention|add that|point out|understand"
    r"|clarify|wait$|avoid|rule out|lose|miss|need|save|a (?:look|break|vote|moment|step)|\w+'s (?:idea"
    r"|point|plan|suggestion|proposal))"
)


def sentences(text: str) -> list[str]:
    parts = re.split(rf"(?<=[.!?]){_NO_TITLE}(?<!\.\w\.)\s+|\n+", text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def bare(text: str) -> str:
    """ "Lisbon" from "just go with Lisbon, then". Empty where the words name no option."""
    phrase = TAIL.split(_LEAD_IN.sub("", text), maxsplit=1)[0].strip(" \"“”'")
    return "" if len(phrase.split()) > _MOST_WORDS or _NO_OPTION.search(phrase) else phrase


def as_options(phrases: Iterable[str]) -> list[str]:
    distinct = {spaced(phrase): phrase for phrase in phrases if spaced(phrase)}.values()
    return [capital(each) if each.split()[0].islower() else each for each in distinct]

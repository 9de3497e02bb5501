"""Trimming what a model wrote to the phrase or clause that was asked for."""

import re
from collections.abc import Sequence

from ropeteam.agency.partner.phrases import in_running_text, key_words, phrase, sentences
from ropeteam.values.model import Reply

_NO_CHOICE = re.compile(
    r"\b(?:I|you|we|sorry|depends|following|option|choice|compromise)\b|[{}\[\]<>_]", re.I
)
_AFTERTHOUGHT = re.compile(
    r" (?:for (?:the|its|their|a|this|your)|that|as|due to|to (?:add|create|give|make)) "
)
_LONG_REASON_WORDS, _MOST_REASON_WORDS = 14, 40


def choice_in(reply: Reply) -> str:
    """The one option that a reply names."""
    line = reply.text.strip().partition("\n")[0]
    if quoted := re.search(r'["“]([^"“”]+?)[.,]?["”]', line):
        line = f"{quoted[1]}."
    text = re.sub(r"^(?:to (?:go with|use|have) |.*\b(?:choose|suggest|go with|go for) )", "", line)
    # "A soft, pale, grey cushion" goes on past its commas.
    text = re.sub(r"^an?(?: [\w-]+,)+ ", lambda run: run[0].replace(",", ""), text)
    option = phrase(_AFTERTHOUGHT.split(text)[0])
    if reply.truncated and text.endswith(option):
        option = _before_last_link(option)
    return "" if _NO_CHOICE.search(option) else in_running_text(option)


def reason_in(reply: Reply) -> str:
    """A clause to follow "because"."""
    first, *others = sentences(reply.text) or [""]
    clause = re.sub(r"^.*?\bbecause ", "", first, flags=re.IGNORECASE).strip('"“”')
    if reply.truncated and not others and not clause.endswith((".", "!")):
        clause = _before_last_link(clause)
    if len(clause.split()) > _LONG_REASON_WORDS:
        clause = re.split(r", (?:which|making|as|while|allowing|whereas)\b", clause)[0]
    clause = re.sub(r"^of ", "it has the benefit of ", clause.rstrip(".!,;: "))
    if len(clause.split()) > _MOST_REASON_WORDS:
        return ""
    is_common = re.match(r"(?:It|They|The|A|An|We|You|This|That|There|Its)\b", clause)
    return clause[0].lower() + clause[1:] if is_common else clause


def is_fresh(reason: str, given: Sequence[str]) -> bool:
    words = key_words(reason)
    return all(len(words & key_words(each)) < 0.3 * min(len(words), len(key_words(each))) for each in given)


def _before_last_link(words: str) -> str:
    """Words that were cut short, without their unfinished part."""
    for link in (
        r",? (?:which|making|allowing|while|so|providing|creating|ensuring)\b",
        r",? and\b|,",
        r" (?:with|that|for|to|in)\b",
    ):
        if ends := [match.start() for match in re.finditer(link, words)]:
            # In "with a bright, airy", the comma ends no clause.
            return re.sub(r" (?:with|for|to|in) an? [\w-]+$", "", words[: ends[-1]])
    return ""

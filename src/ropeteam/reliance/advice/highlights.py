"""Marking the words of an explanation that the model was unsure of."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ropeteam.reliance.advice.advice import Doubt, Span
from ropeteam.reliance.advice.question import ARTICLES

UNSURE, VERY_UNSURE = -1.0, -2.0

_PREAMBLE_CHARS = 1_000
_HAN = r"\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W_{_HAN}]|[\u0300-\u036f\u0900-\u0963])"
_WORD = re.compile(rf"[{_HAN}]|{_LETTER}+(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*")


def marked(text: str, tokens: Sequence[tuple[str, float]]) -> tuple[Span, ...]:
    """The text in spans. A word is as doubtful as its least likely token."""
    scores = _scores_by_character(text, tokens)
    spans, end = [], 0
    for word in _WORD.finditer(text):
        lowest = min(scores[word.start() : word.end()])
        doubt: Doubt = 2 if lowest < VERY_UNSURE else 1 if lowest < UNSURE else 0
        if doubt and word[0].lower() not in ARTICLES:
            spans += [Span(text=text[end : word.start()]), Span(text=word[0], doubt=doubt)]
            end = word.end()
    return tuple(span for span in (*spans, Span(text=text[end:])) if span.text)


def _scores_by_character(text: str, tokens: Sequence[tuple[str, float]]) -> list[float]:
    spelt = "".join(token for token, _ in tokens)
    scores = [logprob for token, logprob in tokens for _ in token]
    if (start := spelt.find(text)) >= 0:
        return scores[start : start + len(text)]
    # Servers garble a character that spans tokens. What no token spells stays unmarked.
    aligned, spelt = [0.0] * len(text), spelt[: 2 * len(text) + _PREAMBLE_CHARS]
    matcher = SequenceMatcher(None, spelt, text, autojunk=len(text) > 2_000)
    for theirs, ours, size in matcher.get_matching_blocks():
        aligned[ours : ours + size] = scores[theirs : theirs + size]
    return aligned

"""Which of a few phrases is closest in meaning to another."""

import asyncio
from collections.abc import Sequence

from ropeteam.agency.partner.phrases import key_words
from ropeteam.values.model import Embedder


async def closest(words: str, others: Sequence[str], embedder: Embedder | None, least: float) -> int | None:
    """Its place, if it is at least that close. Without an embedder, it must share most of its words."""
    wanted = key_words(words)
    shares = [
        len(wanted & key_words(each)) / (min(len(wanted), len(key_words(each))) or 1) for each in others
    ]
    if shares and max(shares) > 0.5:
        return shares.index(max(shares))
    if embedder is None or not others:
        return None
    vectors = await asyncio.to_thread(embedder.embed, [words, *others])
    likeness = vectors[1:] @ vectors[0]
    return int(likeness.argmax()) if likeness.max() >= least else None


async def mean_likeness(words: str, others: Sequence[str], embedder: Embedder | None) -> float:
    """0 with no others, or no embedder."""
    if embedder is None or not others:
        return 0
    vectors = await asyncio.to_thread(embedder.embed, [words, *others])
    return float((vectors[1:] @ vectors[0]).mean())

"""Whether any tool serves a request. A small model nearly always says yes, so it isn't asked."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ropeteam.planning.shortlist import tool_scores, word_scores
from ropeteam.planning.small_model.asks import Ask, values_in
from ropeteam.values.model import Embedder
from ropeteam.values.offers import offered
from ropeteam.values.parameters import parameters_of
from ropeteam.values.tool import ToolSpec


class _Bar(NamedTuple):
    height: float
    for_the_name: float
    """What it adds to a tool's similarity when the request says all of its name."""
    for_a_value: float


# People word an order, or a question about their own things, loosely. Any other question names its subject.
_LOOSE, _STRICT = _Bar(0.27, 0.2, 0.05), _Bar(0.42, 0.4, 0.11)
_OWN_THINGS = re.compile(r"(?i)\b(?:my|our)\b")
_SPOTTABLE = ("choice", "number", "date", "time", "moment", "currency", "identifier", "file")


def is_served(
    request: str, asks: Sequence[Ask], tools: Sequence[ToolSpec], embedder: Embedder, today: date
) -> bool:
    """Whether one of the likeliest tools clears the bar. It blocks."""
    is_general_question = all(ask.only_looks for ask in asks) and not _OWN_THINGS.search(request)
    bar = _STRICT if is_general_question else _LOOSE
    texts = [request, *(ask.text for ask in asks if len(ask.text) < 0.7 * len(request))]
    scores = (tool_scores(texts, tools, embedder) + bar.for_the_name * word_scores(texts, tools)).max(axis=0)
    return any(
        scores[at] + bar.for_a_value * _values_found(request, tools[at], today) >= bar.height
        for at in (-scores).argsort()[:5]
    )


def _values_found(request: str, tool: ToolSpec, today: date) -> int:
    """Required values that the request holds count for the tool, and those that it lacks against it."""
    needed = [parameter for parameter in parameters_of(tool) if parameter.required]
    found = [bool(offered(each, request, today)) for each in needed if each.kind in _SPOTTABLE]
    if needed and not values_in(request, today) and not any(found):
        return -1
    return min(sum(found), 2) if any(found) or not found else -1

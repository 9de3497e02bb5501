"""Whether any tool serves a request. A small model nearly always says yes, so it isn't asked."""

from collections.abc import Sequence
from datetime import date

from ropeteam.planning.asks import Ask, values_in
from ropeteam.planning.shortlist import tool_scores, word_scores
from ropeteam.values.model import Embedder
from ropeteam.values.offers import offered
from ropeteam.values.parameters import parameters_of
from ropeteam.values.tool import ToolSpec

_FOR_A_QUESTION, _FOR_AN_ORDER = 0.46, 0.27
"""People word an order loosely ("clear it"), while a question names its subject."""
_FOR_A_VALUE = 0.05
_SPOTTABLE = ("choice", "number", "date", "time", "moment", "currency", "identifier", "file")


def is_served(
    request: str, asks: Sequence[Ask], tools: Sequence[ToolSpec], embedder: Embedder, today: date
) -> bool:
    """It blocks."""
    bar = _FOR_A_QUESTION if all(ask.only_looks for ask in asks) else _FOR_AN_ORDER
    return _fit(request, asks, tools, embedder, today) >= bar


def _fit(
    request: str, asks: Sequence[Ask], tools: Sequence[ToolSpec], embedder: Embedder, today: date
) -> float:
    texts = [request, *(ask.text for ask in asks if len(ask.text) < 0.7 * len(request))]
    scores = (tool_scores(texts, tools, embedder) + 0.2 * word_scores(texts, tools)).max(axis=0)
    nearest = (-scores).argsort()[:5]
    return max(float(scores[at]) + _FOR_A_VALUE * _values_found(request, tools[at], today) for at in nearest)


def _values_found(request: str, tool: ToolSpec, today: date) -> int:
    """Required values that the request holds count for the tool, and those that it lacks against it."""
    needed = [parameter for parameter in parameters_of(tool) if parameter.required]
    found = [bool(offered(each, request, today)) for each in needed if each.kind in _SPOTTABLE]
    if needed and not values_in(request, today) and not any(found):
        return -1
    return min(sum(found), 2) if any(found) or not found else -1

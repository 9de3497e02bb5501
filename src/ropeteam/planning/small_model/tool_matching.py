"""Which tool suits an ask. Similarity, a small model's odds and the verbs each err, but seldom together."""

import asyncio
import math
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ropeteam.planning.shortlist import shortlist, tool_scores, word_scores
from ropeteam.planning.small_model.asks import Ask
from ropeteam.planning.small_model.groundwork import family_of, feeds, noun_of
from ropeteam.planning.verbs import FAMILY, LOOKING, MAKING
from ropeteam.values.asking import chat, odds_of_names
from ropeteam.values.model import Embedder, Model, Prompt
from ropeteam.values.offers import quantities_in
from ropeteam.values.parameters import parameters_of
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import first_sentence, stem, stems

_RULES = "You are an expert in calling functions. Name the function that does what the person asks for.\n\n"
_CLEAR_LEAD = 0.15
"""A tool that leads by this much similarity needs no second opinion."""
_SAME_SUBJECT = 0.6
_MOST_SHOWN = 12
_LONGEST_DESCRIPTION, _LONGEST_ASK = 110, 600
_PLAINER = {
    r"(?:swap|trade|exchange|turn|change) .+ (?:into|for) ": ("convert",),
    r"(?:pick|choose|select|go with|opt for) ": ("pick", "choose", "select"),
}
_UNDOES = re.compile(
    r"(?i)^(?:un|re(?:activate|enable|open|store))|^lift\b|\bback on\b|\b(?:work\w*|use \w+) again\b"
)


class Match(NamedTuple):
    tool: ToolSpec
    similarity: float
    odds: float
    """The model's, or 1 where it wasn't asked."""
    agrees: bool
    """Whether the ask's verb is of the same family as the tool's."""


class ToolMatcher:
    """Matches the asks of one request. They share one list of tools, which the model reads once."""

    def __init__(
        self, request: str, asks: Sequence[Ask], tools: Sequence[ToolSpec], model: Model, embedder: Embedder
    ) -> None:
        self._request, self._model, self._embedder = request, model, embedder
        self._texts = [*(ask.text for ask in asks), request]
        self._all_tools = tools
        self._shown: list[ToolSpec] = []

    async def match(self, ask: Ask, earlier: Sequence[ToolSpec], today: date) -> Match:
        if not self._shown:
            size = min(4 + 2 * len(self._texts), _MOST_SHOWN)
            self._shown = await asyncio.to_thread(
                shortlist, self._texts, self._all_tools, self._embedder, size
            )
        text = _spelt_out(ask, earlier)
        # A request with more asks than the shared list has places gives each its own.
        own = await asyncio.to_thread(shortlist, [ask.text], self._all_tools, self._embedder, 1)
        tools = self._shown + [tool for tool in own if tool not in self._shown]
        near, around = await asyncio.to_thread(tool_scores, [text, self._request], tools, self._embedder)
        similarity = [
            float(each) for each in 0.75 * near + 0.25 * around + 0.15 * word_scores([text], tools)[0]
        ]
        rules = [_by_rule(ask, tool, today) for tool in tools]
        for place in range(len(tools)):
            # The right verb on another subject is no match: "cancel the repair" is not `cancel_flight`.
            if around[place] < _SAME_SUBJECT * around.max():
                rules[place] = min(rules[place], 0)
        ranked = sorted(range(len(tools)), key=lambda place: -similarity[place])
        best = ranked[0]
        leads = len(tools) == 1 or similarity[best] - similarity[ranked[1]] > _CLEAR_LEAD
        odds = [1.0] * len(tools)
        if not leads or rules[best] < max(rules):
            odds = await self._odds(text, tools)
            if not ask.only_looks:
                odds = _passed_on_to_effects(odds, tools)
            scores = [math.log(o + 0.02) + 5 * s + r for o, s, r in zip(odds, similarity, rules, strict=True)]
            best = scores.index(max(scores))
        return Match(tools[best], similarity[best], odds[best], _agrees(ask, tools[best]))

    async def _odds(self, text: str, tools: Sequence[ToolSpec]) -> list[float]:
        bare = [tool.bare_name for tool in tools]
        names = bare if len(set(bare)) == len(bare) else [tool.name for tool in tools]
        lines = (
            f"- {n}: {first_sentence(t.description)[:_LONGEST_DESCRIPTION]}"
            for n, t in zip(names, tools, strict=True)
        )
        prompt = Prompt(
            purpose="tool",
            messages=chat(_RULES + "\n".join(lines), text[:_LONGEST_ASK]),
            fixed=(_RULES,),
            prefill='{"name": "',
        )
        return await odds_of_names(names, prompt, self._model)


def _passed_on_to_effects(named: Sequence[float], tools: Sequence[ToolSpec]) -> list[float]:
    """Asked for a ticket, the model names the search that comes first. The aim is what the search feeds."""
    odds = list(named)
    for place, tool in enumerate(tools):
        fed = [at for at, other in enumerate(tools) if other.effect != "read" and feeds(tool, other)]
        total = sum(odds[at] + 0.02 for at in fed)
        if fed and tool.effect == "read" and tool.required:
            for at in fed:
                odds[at] += 0.8 * odds[place] * (odds[at] + 0.02) / total
            odds[place] *= 0.2
    return odds


def _spelt_out(ask: Ask, earlier: Sequence[ToolSpec]) -> str:
    """The ask with what its pronouns stand for: the statement before it, or the last tool's noun."""
    text = ask.text
    if earlier and (noun := noun_of(earlier[-1])) and not ask.before:
        text = re.sub(
            r"(?<!the )(?<!that )\b(?:a new |another )?one(?= (?:at|for|on)\b)", f"a new {noun}", text
        )
        text = re.sub(r"\bits\b", f"the {noun}'s", text)
        text = re.sub(r"\bit\b", f"the {noun}", text) if len(stems(text)) <= 2 else text
    if ask.before and (ask.refers_back or len(stems(text)) <= 2):
        return f"{'. '.join(reversed(ask.before[:2]))}. {text}"
    return text


def _says_verb(ask: Ask, tool: ToolSpec) -> bool:
    """Whether the tool's name or description has the ask's own verb, or a plainer word for it."""
    verb = ask.text.split()[0].lower()
    plainer = next((verbs for saying, verbs in _PLAINER.items() if re.match(saying, ask.text.lower())), ())
    described = stems(first_sentence(tool.description))
    # A common verb turns up in passing, as in "Buy a thing, paying with another".
    own = stems(tool.bare_name) + (
        described if verb not in FAMILY or "convert" in (verb, *plainer) else described[:1]
    )
    return any(stem(each) in own for each in (verb, *plainer) if each not in ("get", "give", "make"))


def _agrees(ask: Ask, tool: ToolSpec) -> bool:
    family = "read" if tool.effect == "read" else family_of(tool)
    if ask.only_looks:
        return family in LOOKING
    return _says_verb(ask, tool) or (
        ask.family is not None and (ask.family == family or {ask.family, family} <= set(MAKING))
    )


def _by_rule(ask: Ask, tool: ToolSpec, today: date) -> float:
    """A bonus or a penalty, in the units of log-odds."""
    reads = tool.effect == "read" or family_of(tool) in LOOKING
    score = -2.0 if "deprecated" in tool.description.lower() else 0.0
    if ask.only_looks:
        score -= 0 if reads or (tool.effect_basis == "inferred" and not family_of(tool)) else 3
    elif reads:
        score -= 2.5 if ask.family else 1
    elif _agrees(ask, tool):
        score += 2 if _says_verb(ask, tool) else 1
    if (ask.family == "remove") != (family_of(tool) == "remove") and not reads and not _says_verb(ask, tool):
        score -= 2.5 if ask.family == "remove" else 1.5
    if tool.bare_name.startswith("un"):
        score += 2 if _UNDOES.search(ask.text) else -1
    # "Get me 200 euros" is no look-up, if the look-up has no place for the 200.
    if not ask.only_looks and reads and quantities_in(ask.text, today):
        score -= 0 if any(parameter.kind == "number" for parameter in parameters_of(tool)) else 1
    return score

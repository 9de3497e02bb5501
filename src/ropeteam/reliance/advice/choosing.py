"""How likely a model finds each choice. It favours some places in a list, so each choice takes several."""

import asyncio
import math
import re
from collections import Counter
from typing import NamedTuple

from ropeteam.asking.narrow import chance_or
from ropeteam.reliance.advice.advice import Confidence
from ropeteam.reliance.advice.prompts import choice_prompt
from ropeteam.reliance.advice.question import LETTERS, Question
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model, Reply

MOST_ORDERS, SAMPLES = 4, 8
SETTLED = 0.8
"""Where the first two orders both give one choice this much, more orders would change little."""

_LEAST_ON_LETTERS = 0.05
_CHOICE_CHARS = 40
_CITES = 0.7
"""At even odds, a small model finds a choice that cites others in a third of plain questions."""
_LETTER_REPLY = re.compile(
    r"\W*(?:(?i:(?:the )?(?:answer|option|choice)(?: is)?)\W*)?([A-Z])(?![\w'’]| [a-z])"
)

Order = tuple[int, ...]


class Weighed(NamedTuple):
    choice: str
    confidence: Confidence


async def weigh_choices(question: Question, model: Model) -> Weighed:
    orders = await orders_of(question, model)
    found: list[list[float]] = []
    # One after the other, so that a local model reads the question once.
    for order in orders:
        if (odds := await odds_in(order, question, model)) is None:
            break
        found.append(odds)
        if len(found) == 2 and max(map(min, zip(*found, strict=True))) >= SETTLED:
            break
    if not found:
        return await _by_agreement(question, orders, model)
    means = [sum(odds) / len(found) for odds in zip(*found, strict=True)]
    confidence = Confidence(value=min(max(means), 1), source="probabilities", out_of=len(found))
    return Weighed(question.choices[means.index(max(means))], confidence)


async def orders_of(question: Question, model: Model) -> list[Order]:
    """Rotations, the most different first. A choice such as "None of the above" fixes the order."""
    places = tuple(range(len(question.choices)))
    listed = " | ".join(choice[:_CHOICE_CHARS] for choice in question.choices)
    if await chance_or(0, "ropeteam.reliance", "cites_choices", listed, model) >= _CITES:
        return [places]
    shifts = dict.fromkeys(len(places) * quarter // MOST_ORDERS for quarter in (0, 2, 1, 3))
    return [(*places[shift:], *places[:shift]) for shift in shifts]


async def odds_in(order: Order, question: Question, model: Model) -> list[float] | None:
    """Each choice's share of the probability when listed in this order. None if the model doesn't tell."""
    reply = await model.generate(choice_prompt(question, order, model, sampled=False))
    letters = list(LETTERS[: len(order)])
    scored = reply.tokens or ()
    place = _place_in(reply, order, question)
    said = [token for token in scored if place is not None and _letter(token.text) == letters[place]]
    token = next(iter(said or scored), None)
    if token is None or len(token.alternatives) < 2:
        return None
    listed = {**token.alternatives, token.text: token.logprob}
    chances = {text: math.exp(min(logprob, 0)) for text, logprob in listed.items()}
    by_place = [sum(chance for text, chance in chances.items() if _letter(text) == each) for each in letters]
    if sum(by_place) < _LEAST_ON_LETTERS:
        return None
    # A letter that the list of alternatives leaves out is unlikely, but not impossible.
    unlisted = min(*chances.values(), max(1 - sum(chances.values()), 0) / max(by_place.count(0), 1))
    odds = [by_place[order.index(choice)] or unlisted for choice in range(len(order))]
    return [each / sum(odds) for each in odds]


async def _by_agreement(question: Question, orders: list[Order], model: Model) -> Weighed:
    used = [orders[number % len(orders)] for number in range(SAMPLES)]
    prompts = (choice_prompt(question, order, model, sampled=True) for order in used)
    replies = await asyncio.gather(*map(model.generate, prompts))
    votes = Counter(
        order[place]
        for order, reply in zip(used, replies, strict=True)
        if (place := _place_in(reply, order, question)) is not None
    )
    if not votes:
        raise ModelError(f"The model {model.name} picked none of the choices. Try another with --model.")
    best, count = votes.most_common(1)[0]
    return Weighed(
        question.choices[best], Confidence(value=count / SAMPLES, source="agreement", out_of=SAMPLES)
    )


def _place_in(reply: Reply, order: Order, question: Question) -> int | None:
    if (match := _LETTER_REPLY.match(reply.text)) and LETTERS.index(match[1]) < len(order):
        return LETTERS.index(match[1])
    choice = question.choice_named(reply.text.strip("*\"' \n"))
    return None if choice is None else order.index(question.choices.index(choice))


def _letter(token: str) -> str:
    return token.strip(" \n*().:\"'")

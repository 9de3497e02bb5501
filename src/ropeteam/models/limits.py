"""How much a hosted model can read and write, and what it costs. Nothing here uses the network."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ropeteam.models.service import KEYED_PROVIDERS, Service
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Profile, Prompt

if TYPE_CHECKING:
    from genai_prices.types import AbstractUsage, PriceCalculation


USUAL_OUTPUT_TOKENS = 16_384
_SHORTEST_REPLY_TOKENS = 256
_SMALLEST_CONTEXT_TOKENS = 512
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_MESSAGE = 8

# How services word a refusal of `max_tokens`. They share no error code for it.
_ABOUT_THE_REPLY = re.compile(
    r"max_?(new_|output_?|completion_)?tokens|(output|completion) tokens|completion\)"
)
_TOO_MANY = re.compile(r"too (large|high|long|many)|exceed|less than|at most|range|maximum|fewer|>|<=")
_DEPENDS_ON_THE_PROMPT = re.compile(r"context|input|prompt|afford")
_CONTEXT = re.compile(r"context (?:length|size|window) (?:is|of)(?: only)? (\d+)|\d \+ \d+ > (\d+)")
_OVER_A_MINUTES_WORTH = re.compile(r"request too large.*limit (\d+), requested (\d+)")
_READ = re.compile(r"(?<!at least )\b(\d+) (?:in the messages|input tokens|of text input|\+ \d)")

_PROVIDER_CONTEXT_TOKENS = 128_000


@dataclass(frozen=True)
class Limits:
    context: int
    output: int | None = None
    """The longest reply, hidden reasoning included. None where the service hasn't said."""

    def profile(self, small: bool) -> Profile:
        # Where a reply may fill the whole context, half is still kept for the prompt.
        output = min(self.output or USUAL_OUTPUT_TOKENS, self.context // 2)
        return Profile(
            context_tokens=self.context, output_tokens=output, wants_examples=small, binds_schema=small
        )

    def fitted(self, prompt: Prompt, wanted: int) -> int:
        """As many of the wanted tokens as the model can write after this prompt."""
        size = sum(len(message.text.encode(errors="replace")) for message in prompt.messages)
        left = self.context - int(size / _BYTES_PER_TOKEN) - _TOKENS_PER_MESSAGE * len(prompt.messages)
        # That is an estimate, so whether the prompt is too long is left to the service.
        return min(wanted, self.output or wanted, max(left, _SHORTEST_REPLY_TOKENS))

    def with_context(self, tokens: int) -> Limits:
        """The user's own number wins over whatever a service says."""
        return replace(self, context=given_context() or tokens)

    def after_refusal(self, said: str, asked: int) -> tuple[Limits, int | None]:
        """The limits that a refusal names, and the fewer tokens to ask for, if that can help."""
        said = re.sub(r"(?<=\d),(?=\d{3}\b)", "", said)
        if over := _OVER_A_MINUTES_WORTH.search(said):  # Rate limits count the tokens that are asked for.
            left = asked - (int(over[2]) - int(over[1]))
            return self, left if _SHORTEST_REPLY_TOKENS <= left < asked else None
        context = int(named[1] or named[2]) if (named := _CONTEXT.search(said)) else 0
        limits = self.with_context(context) if context >= _SMALLEST_CONTEXT_TOKENS else self
        if not (_ABOUT_THE_REPLY.search(said) and _TOO_MANY.search(said)):
            return limits, None
        if context and (read := _READ.search(said)):
            left = context - int(read[1])
            return limits, left if 0 < left < asked else None
        if not _DEPENDS_ON_THE_PROMPT.search(said):
            numbers = re.findall(r"\b(\d{4,7})\b( \(exclusive\))?", said)
            ceilings = [int(number) - bool(exclusive) for number, exclusive in numbers]
            if output := max((each for each in ceilings if each < asked), default=0):
                return replace(limits, output=output), output
        return limits, asked // 2 if asked // 2 >= _SHORTEST_REPLY_TOKENS else None


def given_context() -> int | None:
    given = os.environ.get("ROPETEAM_MODEL_CONTEXT", "").strip()
    if not given:
        return None
    if not (given.isdecimal() and len(given) < 10 and int(given) >= _SMALLEST_CONTEXT_TOKENS):
        raise BadInput(
            f"ROPETEAM_MODEL_CONTEXT must be a whole number of tokens, {_SMALLEST_CONTEXT_TOKENS} or more."
        )
    return int(given)


def surely_exceeds(prompt: Prompt, context: int) -> bool:
    """Whether the prompt is too long even as plain prose, which takes the fewest tokens."""
    return sum(len(message.text) for message in prompt.messages) > 5 * context


def cost_of(service: Service, usage: AbstractUsage, answered_as: str | None) -> float | None:
    """In US dollars. `answered_as` is the model that the reply names, since an alias has no price."""
    price = _price(service, answered_as, usage) if answered_as else None
    price = price or _price(service, service.model, usage)
    return float(price.total_price) if price else None


def listed_context(service: Service) -> int | None:
    from genai_prices import Usage

    price = _price(service, service.model, Usage())
    return price.model.context_window if price else None


def provider_limits(service: Service) -> Limits:
    context = given_context() or listed_context(service) or _PROVIDER_CONTEXT_TOKENS
    return Limits(context, _abilities(service).get("anthropic_max_output_tokens"))


def thinks_by_default(service: Service) -> bool:
    return bool(_abilities(service).get("thinking_enabled_by_default"))


def keeps_its_temperature(service: Service) -> bool:
    """Google's guide warns that from Gemini 3 on, a temperature below the default makes a model loop."""
    return bool(re.search(r"gemini-(?![12]\b)", service.model.lower()))


def _abilities(service: Service) -> dict[str, Any]:
    if service.api not in KEYED_PROVIDERS:
        return {}
    from pydantic_ai.profiles import anthropic, google, openai

    profiles = {
        "openai": openai.openai_model_profile,
        "anthropic": anthropic.anthropic_model_profile,
        "google": google.google_model_profile,
    }
    return dict(profiles[service.api](service.model) or {})


def _price(service: Service, model: str, usage: AbstractUsage) -> PriceCalculation | None:
    """By address first, since resellers have their own prices. A name alone says nothing of who serves it."""
    from genai_prices import calc_price

    with contextlib.suppress(LookupError, ValueError):
        return calc_price(usage, model, provider_api_url=service.url)
    if service.api in KEYED_PROVIDERS:
        with contextlib.suppress(LookupError, ValueError):
            return calc_price(usage, model, provider_id=service.api)
    return None

"""What genai-prices and pydantic-ai record about a hosted model. It never uses the network."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING, Any

from ropeteam.models.limits import Limits, given_context
from ropeteam.models.service import KEYED_PROVIDERS, Service

if TYPE_CHECKING:
    from genai_prices.types import AbstractUsage, PriceCalculation

_PROVIDER_CONTEXT_TOKENS = 128_000


def cost_of(service: Service, usage: AbstractUsage, answered_as: str | None) -> float | None:
    """In US dollars. `answered_as` is the model that the reply names, since an alias has no price."""
    price = (_price(service, answered_as, usage) if answered_as else None) or _price(
        service, service.model, usage
    )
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

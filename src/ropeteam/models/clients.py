"""pydantic-ai's client for each kind of service, with the SDKs' own retries off."""

import warnings
from typing import Any

import httpx2
from pydantic_ai.models import Model

from ropeteam.models.service import Service

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}

# Reasoning models take no temperature, which pydantic-ai would point out at each request.
warnings.filterwarnings("ignore", message="Sampling parameters ")


def client_for(
    service: Service, key: str | None, http: httpx2.AsyncClient, features: frozenset[str]
) -> Model:
    """It blocks while an SDK is imported."""
    if service.api == "anthropic":
        return _anthropic(service, key, http)
    if service.api == "google":
        return _google(service, key, http)
    return _openai(service, key, http, features)


def _anthropic(service: Service, key: str | None, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(
        api_key=key, base_url=service.url, http_client=http, timeout=http.timeout, max_retries=0
    )
    return AnthropicModel(service.model, provider=AnthropicProvider(anthropic_client=sdk))


def _google(service: Service, key: str | None, http: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions, HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(
        base_url=service.url,
        httpx_async_client=http,
        timeout=int(1000 * (http.timeout.read or 0)),
        retry_options=HttpRetryOptions(attempts=1),
    )
    sdk = Client(vertexai=False, api_key=key, http_options=options)
    return GoogleModel(service.model, provider=GoogleProvider(client=sdk))


def _openai(service: Service, key: str | None, http: httpx2.AsyncClient, features: frozenset[str]) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    sdk = AsyncOpenAI(
        api_key=key or "none", base_url=service.url, http_client=http, timeout=http.timeout, max_retries=0
    )
    api = OpenAIChatModel if "chat" in features else OpenAIResponsesModel
    if service.api == "openai":
        return api(service.model, provider=OpenAIProvider(openai_client=sdk))

    async def send_only_our_headers(request: httpx2.Request) -> None:
        """The SDK takes credentials from the OPENAI_ variables to whatever address it is given."""
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        if key and request.url.netloc == httpx2.URL(service.url).netloc:
            request.headers["authorization"] = f"Bearer {key}"

    http.event_hooks["request"].append(send_only_our_headers)
    provider = (OllamaProvider if service.api == "ollama" else OpenAIProvider)(openai_client=sdk)
    # Most servers know the limit only by its old name.
    profile: Any = {"openai_chat_supports_max_completion_tokens": "max_tokens" not in features}
    return api(service.model, provider=provider, profile=profile)

"""A model at an OpenAI-compatible URL. What kind of server that is, it finds out by asking."""

import asyncio
import contextlib
import functools
import time
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ropeteam.models.hosted import HostedModel
from ropeteam.models.llama_endpoint import EndpointError, LlamaEndpoint
from ropeteam.models.retries import OnText, Outage, may_pass, seconds_to_wait, with_retries
from ropeteam.models.service import (
    SMALL_BELOW_PARAMETERS,
    Service,
    client_options,
    named_small,
    timeout_seconds,
)
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Prompt, Reply

DEFAULT_CONTEXT_TOKENS = 16_384
_GLANCE_SECONDS = 2
_PROBE_SECONDS = 15
_BETWEEN_GLANCES_SECONDS = 30


@dataclass(frozen=True)
class _Server:
    service: Service
    small: bool
    context_tokens: int
    client: HostedModel | LlamaEndpoint


class UrlModel:
    """Reading `small` or `context_tokens` first waits briefly for the server, then falls back to defaults."""

    def __init__(self, url: str, model: str = "") -> None:
        self.name = f"{url}#{model}" if model else url
        self._service = Service("compatible", url.rstrip("/").removesuffix("/chat/completions"), model)
        self._server: _Server | None = None
        self._next_glance = 0.0

    @property
    def small(self) -> bool:
        return server.small if (server := self._glance()) else named_small(self._service.model)

    @property
    def context_tokens(self) -> int:
        return server.context_tokens if (server := self._glance()) else DEFAULT_CONTEXT_TOKENS

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        return await with_retries(functools.partial(self._attempt, prompt), on_text)

    async def _attempt(self, prompt: Prompt, on_text: OnText) -> Reply:
        if self._server is None:
            self._server = await asyncio.to_thread(
                _probe, self._service, min(_PROBE_SECONDS, timeout_seconds())
            )
        service, client = self._server.service, self._server.client
        if isinstance(client, HostedModel):
            return await client.attempt(prompt, on_text)
        if prompt.has_images:  # Only the server's chat API takes them.
            return await HostedModel(service, self._server.context_tokens).attempt(prompt, on_text)
        try:
            return await client.generate(prompt, on_text)
        except EndpointError as error:
            if error.status is None:
                raise Outage(f"The model {service} can't be reached") from None
            if error.status == 400:
                raise ModelError(f"{service.quoted(error)}.") from None
            raise service.refusal(error.status, None) from None

    def _glance(self) -> _Server | None:
        if self._server is None and time.monotonic() >= self._next_glance:
            with contextlib.suppress(ModelError):
                self._server = _probe(self._service, _GLANCE_SECONDS)
            self._next_glance = time.monotonic() + _BETWEEN_GLANCES_SECONDS
        return self._server


def _probe(service: Service, seconds: float) -> _Server:
    service, listed = _listing(service, seconds)
    entry = _chosen(service, listed)
    service = replace(service, model=service.model or entry.get("id") or "default")
    parameters = _number(entry, "meta", "n_params")
    small = parameters < SMALL_BELOW_PARAMETERS if parameters else named_small(service.model)
    context = _number(entry, "max_model_len") or _number(entry, "context_length") or DEFAULT_CONTEXT_TOKENS
    if entry.get("owned_by") == "llamacpp":
        properties = _get(service, f"{service.url.removesuffix('/v1')}/props", seconds)
        if slot_tokens := _number(properties, "default_generation_settings", "n_ctx"):
            context = slot_tokens
            if small:
                return _Server(
                    service, small, context, LlamaEndpoint(service.url, service.model, service.key())
                )
    return _Server(service, small, context, HostedModel(service, context))


def _listing(service: Service, seconds: float) -> tuple[Service, list[dict[str, Any]]]:
    """The service at the base URL that answers, and the models that it lists."""
    url = service.url
    if url.endswith("/v1"):
        bases = [url]
    elif urlsplit(url).path:
        bases = [url, f"{url}/v1"]
    else:
        bases = [f"{url}/v1", url]
    for base in bases:
        answer = _get(service, f"{base}/models", seconds)
        listed = answer.get("data") if isinstance(answer, dict) else answer
        if isinstance(listed, list):
            named = [each for each in listed if isinstance(each, dict) and isinstance(each.get("id"), str)]
            return replace(service, url=base), named
    return replace(service, url=bases[0]), []


def _chosen(service: Service, listed: list[dict[str, Any]]) -> dict[str, Any]:
    if service.model:
        # A llama.cpp server answers to any name.
        only = listed[0] if len(listed) == 1 and listed[0].get("owned_by") == "llamacpp" else {}
        return next((each for each in listed if each["id"] == service.model), only)
    chat = [each for each in listed if "embed" not in each["id"].lower()]
    if len(chat) > 1:
        names = [service.quoted(each["id"]) for each in chat[:8]]
        raise ModelError(
            f"{service.url} serves several models: {', '.join(names)}. Name one, as {service.url}#{names[0]}."
        )
    return chat[0] if chat else {}


def _get(service: Service, url: str, seconds: float) -> Any:
    """The JSON at a URL, or None if the server has none to show."""
    import httpx2

    headers = {"Authorization": f"Bearer {key}"} if (key := service.key()) else {}
    try:
        with httpx2.Client(**client_options(service.url, seconds)) as client:
            response = client.get(url, headers=headers)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise service.unreachable(error) from None
    status = response.status_code
    if may_pass(status) and status != 500:
        raise service.refusal(status, response.text, seconds_to_wait(response.headers.get("retry-after")))
    try:
        return response.json() if response.is_success else None
    except ValueError:
        return None


def _number(data: Any, *path: str) -> int:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, int) and data > 0 else 0

"""A model on Ollama or at an OpenAI-compatible URL. What the server offers, it finds out by asking."""

import asyncio
import contextlib
import os
import time
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from ropeteam.models.hosted import HostedModel, ServerKind
from ropeteam.models.limits import Limits, given_context, listed_context, surely_exceeds
from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.models.retries import OnText, Tally, may_pass, seconds_to_wait, with_retries
from ropeteam.models.service import (
    SMALL_BELOW_PARAMETERS,
    Service,
    client_options,
    named_small,
    timeout_seconds,
)
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Profile, Prompt, Reply, Spending

DEFAULT_CONTEXT_TOKENS = 16_384
_UNLOADED_CONTEXT_TOKENS = 4096
"""The least that Ollama and LM Studio give a model when they load it."""
_CONTEXT_FIELDS = (
    "loaded_context_length",
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
)

_GLANCE_SECONDS = 2
_PROBE_SECONDS = 15
_BETWEEN_GLANCES_SECONDS = 30

_CUTTING_PROMPTS = ("ollama", "lm studio")
"""These drop part of a long prompt without a word. Their context is set when a model loads."""


class UrlModel:
    """Reading its size or profile first waits briefly for the server, then falls back to defaults."""

    def __init__(self, name: str, service: Service) -> None:
        self.name = name
        self._service = service
        self._known: HostedModel | None = None
        self._next_glance = 0.0

    @property
    def small(self) -> bool:
        return self._glance().small

    @property
    def context_tokens(self) -> int:
        return self._glance().context_tokens

    @property
    def profile(self) -> Profile:
        model = self._glance()
        return model.profile.model_copy(update={"wants_narrow_questions": _is_native(model)})

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        return await with_retries(self._attempt, prompt, on_text)

    async def _attempt(self, prompt: Prompt, tally: Tally, on_text: OnText) -> Reply:
        if self._known is None:
            found = await asyncio.to_thread(_probe, self._service, min(_PROBE_SECONDS, timeout_seconds()))
            self._known = self._known or found
        model = self._known
        if _is_native(model) and not prompt.has_images:  # Only the chat API takes images.
            reply = await LlamaEndpoint(model.service).generate(prompt, on_text)
            tally.append(Spending.on(reply))
            return reply
        checked = model.kind not in _CUTTING_PROMPTS or await _check_uncut(model, prompt)
        reply = await model.attempt(prompt, tally, on_text)
        if not checked:  # The request has loaded the model.
            await _check_uncut(model, prompt)
        return reply

    def _glance(self) -> HostedModel:
        if self._known is None and time.monotonic() >= self._next_glance:
            with contextlib.suppress(ModelError):
                self._known = _probe(self._service, _GLANCE_SECONDS)
            self._next_glance = time.monotonic() + _BETWEEN_GLANCES_SECONDS
        return self._known or _assumed(self._service)


def _is_native(model: HostedModel) -> bool:
    """Whether it is asked through llama.cpp's own API, which takes a grammar and continues a prefill."""
    return model.kind == "llama.cpp" and model.small


async def _check_uncut(model: HostedModel, prompt: Prompt) -> bool:
    """Raise if the server would cut the prompt. False if it can't be told, as the model isn't loaded."""
    service = model.service
    context = given_context() or await asyncio.to_thread(
        _loaded_context, service, model.kind, _GLANCE_SECONDS
    )
    if not context:
        return False
    model.limits = model.limits.with_context(context)
    if surely_exceeds(prompt, context):
        raise ModelError(
            f"The model {service} runs with a context of {context:,} tokens, and would cut this "
            "prompt. Shorten the request, or give the model more context in the server's settings."
        )
    return True


def _assumed(service: Service) -> HostedModel:
    """What to go by while the server hasn't answered."""
    if service.api == "ollama":
        return HostedModel(service, "ollama", Limits(given_context() or _ollama_context()))
    return HostedModel(service, "other", Limits(given_context() or DEFAULT_CONTEXT_TOKENS))


def _probe(service: Service, seconds: float) -> HostedModel:
    """It blocks. Raises Outage if the server doesn't answer, and ModelError if the model is unclear."""
    if service.api == "ollama":
        return _ollama(service, seconds) or _assumed(service)
    service, listed = _listing(service, seconds)
    entry = _chosen(service, listed)
    service = replace(service, model=service.model or entry.get("id") or "default")
    parameters = _number(entry, "meta", "n_params")
    small = parameters < SMALL_BELOW_PARAMETERS if parameters else None
    if entry.get("owned_by") == "llamacpp":
        properties = _get(service, f"{service.root}/props", seconds)
        if slot_tokens := _number(properties, "default_generation_settings", "n_ctx"):
            return HostedModel(service, "llama.cpp", Limits(given_context() or slot_tokens), small)
    context = next(filter(None, (_number(entry, name) for name in _CONTEXT_FIELDS)), None)
    context = context or listed_context(service)
    if not context and (model := _ollama(service, seconds) or _lm_studio(service, seconds)):
        return model
    longest = "max_completion_tokens"
    output = _number(entry, longest) or _number(entry, "top_provider", longest)
    limits = Limits(given_context() or context or DEFAULT_CONTEXT_TOKENS, output or None)
    return HostedModel(service, "other", limits, small)


def _loaded_context(service: Service, kind: ServerKind, seconds: float) -> int:
    """The context that Ollama or LM Studio runs the model with now. 0 if it isn't loaded."""
    if kind == "ollama":
        return _number(_own_entry(service, "/api/ps", "models", seconds), "context_length")
    return _number(_own_entry(service, "/api/v0/models", "data", seconds), "loaded_context_length")


def _ollama(service: Service, seconds: float) -> HostedModel | None:
    if (entry := _own_entry(service, "/api/tags", "models", seconds)) is None:
        return None
    details = entry.get("details")
    size = details.get("parameter_size") if isinstance(details, dict) else None
    context = given_context() or _loaded_context(service, "ollama", seconds) or _ollama_context()
    return HostedModel(service, "ollama", Limits(context), named_small(str(size or service.model)))


def _lm_studio(service: Service, seconds: float) -> HostedModel | None:
    entry = _own_entry(service, "/api/v0/models", "data", seconds)
    if not (most := _number(entry, "max_context_length")):
        return None
    context = _number(entry, "loaded_context_length") or min(most, _UNLOADED_CONTEXT_TOKENS)
    return HostedModel(service, "lm studio", Limits(given_context() or context))


def _ollama_context() -> int:
    given = os.environ.get("OLLAMA_CONTEXT_LENGTH", "")
    return (int(given) if given.isdecimal() else 0) or _UNLOADED_CONTEXT_TOKENS


def _own_entry(service: Service, path: str, key: str, seconds: float) -> dict[str, Any] | None:
    """The model's entry in a list of the server's own API: empty if it is absent, None if the list is."""
    answer = None
    with contextlib.suppress(ModelError):
        answer = _get(service, service.root + path, seconds)
    listed = answer.get(key) if isinstance(answer, dict) else None
    if not isinstance(listed, list):
        return None
    names = service.model.lower(), f"{service.model.lower()}:latest"
    entries = (each for each in listed if isinstance(each, dict))
    return next((each for each in entries if str(each.get("id") or each.get("name")).lower() in names), {})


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

    try:
        with httpx2.Client(**client_options(service.url, seconds)) as client:
            response = client.get(url, headers=service.headers)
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

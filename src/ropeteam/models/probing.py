"""Asking an OpenAI-compatible server what it is, which model it serves, and with how much context."""

import contextlib
import os
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from ropeteam.models.catalog import listed_context
from ropeteam.models.limits import Limits, given_context
from ropeteam.models.retries import may_pass, seconds_to_wait
from ropeteam.models.service import SMALL_BELOW_PARAMETERS, Service, client_options, named_small
from ropeteam.values.errors import ModelError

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


@dataclass(frozen=True)
class Server:
    service: Service
    kind: Literal["llama.cpp", "ollama", "lm studio", "other"]
    small: bool
    limits: Limits

    @property
    def cuts_prompts(self) -> bool:
        """Whether it drops part of a long prompt without a word. Its context is set when a model loads."""
        return self.kind in ("ollama", "lm studio")


def assumed(service: Service) -> Server:
    """What to go by while the server hasn't answered."""
    small = named_small(service.model)
    if service.api != "ollama":
        return Server(service, "other", small, Limits(given_context() or DEFAULT_CONTEXT_TOKENS))
    return Server(service, "ollama", small, Limits(given_context() or _ollama_context()))


def probe(service: Service, seconds: float) -> Server:
    """It blocks. Raises Outage if the server doesn't answer, and ModelError if the model is unclear."""
    if service.api == "ollama":
        return _ollama(service, seconds) or assumed(service)
    service, listed = _listing(service, seconds)
    entry = _chosen(service, listed)
    service = replace(service, model=service.model or entry.get("id") or "default")
    parameters = _number(entry, "meta", "n_params")
    small = parameters < SMALL_BELOW_PARAMETERS if parameters else named_small(service.model)
    if entry.get("owned_by") == "llamacpp":
        properties = _get(service, f"{_root(service)}/props", seconds)
        if slot_tokens := _number(properties, "default_generation_settings", "n_ctx"):
            return Server(service, "llama.cpp", small, Limits(given_context() or slot_tokens))
    context = next(filter(None, (_number(entry, name) for name in _CONTEXT_FIELDS)), None)
    context = context or listed_context(service)
    if not context and (server := _ollama(service, seconds) or _lm_studio(service, seconds)):
        return server
    output = _number(entry, "max_completion_tokens") or _number(
        entry, "top_provider", "max_completion_tokens"
    )
    limits = Limits(given_context() or context or DEFAULT_CONTEXT_TOKENS, output or None)
    return Server(service, "other", small, limits)


def loaded_context(server: Server, seconds: float) -> int:
    """The context that Ollama or LM Studio runs the model with now. 0 if it isn't loaded."""
    if server.kind == "ollama":
        return _number(_own_entry(server.service, "/api/ps", "models", seconds), "context_length")
    return _number(_own_entry(server.service, "/api/v0/models", "data", seconds), "loaded_context_length")


def _ollama(service: Service, seconds: float) -> Server | None:
    if (entry := _own_entry(service, "/api/tags", "models", seconds)) is None:
        return None
    details = entry.get("details")
    size = details.get("parameter_size") if isinstance(details, dict) else None
    server = Server(service, "ollama", named_small(str(size or service.model)), Limits(_ollama_context()))
    context = loaded_context(server, seconds) or server.limits.context
    return replace(server, limits=server.limits.with_context(context))


def _lm_studio(service: Service, seconds: float) -> Server | None:
    entry = _own_entry(service, "/api/v0/models", "data", seconds)
    if not (most := _number(entry, "max_context_length")):
        return None
    context = _number(entry, "loaded_context_length") or min(most, _UNLOADED_CONTEXT_TOKENS)
    return Server(service, "lm studio", named_small(service.model), Limits(given_context() or context))


def _ollama_context() -> int:
    given = os.environ.get("OLLAMA_CONTEXT_LENGTH", "")
    return (int(given) if given.isdecimal() else 0) or _UNLOADED_CONTEXT_TOKENS


def _own_entry(service: Service, path: str, key: str, seconds: float) -> dict[str, Any] | None:
    """The model's entry in a list of the server's own API: empty if it is absent, None if the list is."""
    answer = None
    with contextlib.suppress(ModelError):
        answer = _get(service, _root(service) + path, seconds)
    listed = answer.get(key) if isinstance(answer, dict) else None
    if not isinstance(listed, list):
        return None
    names = service.model.lower(), f"{service.model.lower()}:latest"
    entries = (each for each in listed if isinstance(each, dict))
    return next((each for each in entries if str(each.get("id") or each.get("name")).lower() in names), {})


def _root(service: Service) -> str:
    return service.url.removesuffix("/v1")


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

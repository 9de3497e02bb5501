"""A model on Ollama or at an OpenAI-compatible URL. What the server offers, it finds out by asking."""

import asyncio
import contextlib
import functools
import time

from ropeteam.models.hosted import HostedModel
from ropeteam.models.limits import given_context, surely_exceeds
from ropeteam.models.llama_endpoint import EndpointError, LlamaEndpoint
from ropeteam.models.probing import Server, assumed, loaded_context, probe
from ropeteam.models.retries import OnText, Outage, with_retries
from ropeteam.models.service import Service, timeout_seconds
from ropeteam.models.tally import Tally
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Profile, Prompt, Reply

_GLANCE_SECONDS = 2
_PROBE_SECONDS = 15
_BETWEEN_GLANCES_SECONDS = 30


class UrlModel:
    """Reading its size or profile first waits briefly for the server, then falls back to defaults."""

    def __init__(self, name: str, service: Service) -> None:
        self.name = name
        self._service = service
        self._known: tuple[Server, HostedModel] | None = None
        self._next_glance = 0.0

    @property
    def small(self) -> bool:
        return self._glance().small

    @property
    def context_tokens(self) -> int:
        return self._glance().context_tokens

    @property
    def profile(self) -> Profile:
        profile = self._glance().profile
        is_native = self._known is not None and _is_native(self._known[0])
        return profile.model_copy(update={"wants_narrow_questions": is_native})

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        tally = Tally()
        return tally.on(await with_retries(functools.partial(self._attempt, prompt, tally), on_text))

    async def _attempt(self, prompt: Prompt, tally: Tally, on_text: OnText) -> Reply:
        if self._known is None:
            server = await asyncio.to_thread(probe, self._service, min(_PROBE_SECONDS, timeout_seconds()))
            self._known = self._known or (server, _chat_model(server))
        server, chat = self._known
        # Only the chat API takes images.
        if _is_native(server) and not prompt.has_images:
            reply = await _completed(server.service, prompt, on_text)
            tally.add(reply.usage, reply.cost)
            return reply
        checked = not server.cuts_prompts or await _check_uncut(server, chat, prompt)
        reply = await chat.attempt(prompt, tally, on_text)
        if not checked:  # The request has loaded the model.
            await _check_uncut(server, chat, prompt)
        return reply

    def _glance(self) -> HostedModel:
        if self._known is None and time.monotonic() >= self._next_glance:
            with contextlib.suppress(ModelError):
                server = probe(self._service, _GLANCE_SECONDS)
                self._known = server, _chat_model(server)
            self._next_glance = time.monotonic() + _BETWEEN_GLANCES_SECONDS
        return self._known[1] if self._known else _chat_model(assumed(self._service))


def _is_native(server: Server) -> bool:
    return server.kind == "llama.cpp" and server.small


def _chat_model(server: Server) -> HostedModel:
    return HostedModel(server.service, server.limits, small=server.small, on_ollama=server.kind == "ollama")


async def _check_uncut(server: Server, chat: HostedModel, prompt: Prompt) -> bool:
    """Raise if the server would cut the prompt. False if it can't be told, as the model isn't loaded."""
    context = given_context() or await asyncio.to_thread(loaded_context, server, _GLANCE_SECONDS)
    if not context:
        return False
    chat.limits = chat.limits.with_context(context)
    if surely_exceeds(prompt, context):
        raise ModelError(
            f"The model {server.service} runs with a context of {context:,} tokens, and would cut this "
            "prompt. Shorten the request, or give the model more context in the server's settings."
        )
    return True


async def _completed(service: Service, prompt: Prompt, on_text: OnText) -> Reply:
    """Through llama.cpp's own API, which takes a grammar and continues a prefill."""
    try:
        return await LlamaEndpoint(service.url, service.model, service.key()).generate(prompt, on_text)
    except EndpointError as error:
        if error.status is None:
            raise Outage(f"The model {service} can't be reached") from None
        if error.status == 400:
            raise ModelError(f"{service.quoted(error)}.") from None
        raise service.refusal(error.status, None) from None

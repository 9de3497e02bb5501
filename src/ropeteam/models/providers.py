"""One request to a hosted model, through pydantic-ai. Importing this takes a second or two."""

import asyncio
import json
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from pydantic_ai import messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from ropeteam.models.clients import client_for
from ropeteam.models.control_tokens import neutralise
from ropeteam.models.json_replies import has_open_object, with_open_objects
from ropeteam.models.provider_errors import give_errors_their_status, plain_errors
from ropeteam.models.provider_replies import Response, count, read_response
from ropeteam.models.retries import OnText
from ropeteam.models.service import Service, client_options, timeout_seconds
from ropeteam.models.tally import Tally
from ropeteam.values.model import Prompt

_MOST_ALTERNATIVES = 20
_LONGEST_REPLY_IN_TIMEOUTS = 10
_RESPONSES_LEAST_TOKENS = 16


async def request(
    service: Service, prompt: Prompt, features: frozenset[str], tally: Tally, on_text: OnText
) -> Response:
    """Send the prompt once, using only these optional features. Raises Refused, Outage and ModelError."""
    key, seconds = service.key(), timeout_seconds()
    history = _history(prompt, features)
    options: dict[str, Any] = {
        "model_settings": _settings(service, prompt, features),
        "model_request_parameters": _output(prompt, features),
    }
    with plain_errors(service, prompt):
        async with AsyncExitStack() as stack:
            # A connection for each request, since it is bound to the event loop that opened it.
            http = await asyncio.to_thread(lambda: httpx2.AsyncClient(**client_options(service.url, seconds)))
            http.event_hooks["response"].append(give_errors_their_status)
            await stack.enter_async_context(http)
            model = await asyncio.to_thread(client_for, service, key, http, features)
            # A server that trickles bytes never trips the timeout on silence.
            await stack.enter_async_context(asyncio.timeout(seconds * _LONGEST_REPLY_IN_TIMEOUTS))
            if "stream" not in features:
                response = await model_request(model, history, **options)
                count(service, response, tally)
                return read_response(service, response, streamed=False)
            stream = await stack.enter_async_context(model_request_stream(model, history, **options))
            try:
                async for event in stream:
                    if on_text and (piece := _text_in(event)):
                        on_text(piece)
            finally:  # A stream that breaks is paid for too.
                count(service, stream.get(), tally)
            return read_response(service, stream.get(), streamed=True)


def _history(prompt: Prompt, features: frozenset[str]) -> list[messages.ModelMessage]:
    history: list[messages.ModelMessage] = []
    for message in prompt.messages:
        text = neutralise(message.text)
        if message.role == "assistant":
            history.append(messages.ModelResponse([messages.TextPart(text)]))
        elif message.role == "system" and "system" in features:
            history.append(messages.ModelRequest([messages.SystemPromptPart(text)]))
        else:
            images = [
                messages.BinaryContent(image.content, media_type=image.media_type) for image in message.images
            ]
            content: str | list[messages.UserContent] = [*images, text] if images else text
            history.append(messages.ModelRequest([messages.UserPromptPart(content)]))
    return history


def _settings(service: Service, prompt: Prompt, features: frozenset[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {"max_tokens": prompt.max_tokens}
    if "temperature" in features:
        settings["temperature"] = prompt.temperature
    if "no_thinking" in features:
        settings["openai_reasoning_effort"] = "none"
    if "chat" not in features:
        # Unlike chat completions, the Responses API keeps what it is sent unless told not to.
        settings |= {"openai_store": False, "max_tokens": max(prompt.max_tokens, _RESPONSES_LEAST_TOKENS)}
    if "logprobs" in features:
        family = "google" if service.api == "google" else "openai"
        settings[f"{family}_logprobs"] = True
        settings[f"{family}_top_logprobs"] = min(prompt.alternatives, _MOST_ALTERNATIVES)
    return settings


def _output(prompt: Prompt, features: frozenset[str]) -> ModelRequestParameters:
    if "schema" not in features:
        return ModelRequestParameters()
    schema = json.loads(neutralise(json.dumps(with_open_objects(prompt.json_schema), ensure_ascii=False)))
    # None means strict where that changes nothing. Forcing it would make optional properties required.
    strict = False if has_open_object(schema) else None
    return ModelRequestParameters(
        output_mode="native",
        output_object=OutputObjectDefinition(schema, name="reply", strict=strict),
        prompted_output_template=False,
    )


def _text_in(event: messages.ModelResponseStreamEvent) -> str:
    if isinstance(event, messages.PartStartEvent) and isinstance(event.part, messages.TextPart):
        return event.part.content
    if isinstance(event, messages.PartDeltaEvent) and isinstance(event.delta, messages.TextPartDelta):
        return event.delta.content_delta
    return ""

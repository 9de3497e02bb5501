"""One request to a hosted model, through pydantic-ai. Importing this takes a second or two."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from ropeteam.models.clients import client_for
from ropeteam.models.control_tokens import neutralise
from ropeteam.models.json_replies import has_open_object, with_open_objects
from ropeteam.models.retries import OnText, Outage, seconds_to_wait
from ropeteam.models.service import Refused, Service, client_options, timeout_seconds
from ropeteam.values.errors import ModelError
from ropeteam.values.model import CannotSee, Prompt, Reply, Token, Usage

_MOST_ALTERNATIVES = 20
_LONGEST_REPLY_IN_TIMEOUTS = 10
_BLIND = re.compile(r"image|\bvision|multi-?modal|mmproj|content\W+must be a string", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    reply: Reply
    thought: bool
    """Whether hidden reasoning took some of its tokens."""


async def request(service: Service, prompt: Prompt, features: frozenset[str], on_text: OnText) -> Response:
    """Send the prompt once, using only these optional features. Raises Refused, Outage and ModelError."""
    key, seconds = service.key(), timeout_seconds()
    history = _history(prompt, features)
    options: dict[str, Any] = {
        "model_settings": _settings(service, prompt, features),
        "model_request_parameters": _output(prompt, features),
    }
    with _plain_errors(service, prompt):
        async with AsyncExitStack() as stack:
            # A connection for each request, since it is bound to the event loop that opened it.
            http = await asyncio.to_thread(lambda: httpx2.AsyncClient(**client_options(service.url, seconds)))
            await stack.enter_async_context(http)
            model = await asyncio.to_thread(client_for, service, key, http, "max_tokens" in features)
            # A server that trickles bytes never trips the timeout on silence.
            await stack.enter_async_context(asyncio.timeout(seconds * _LONGEST_REPLY_IN_TIMEOUTS))
            if on_text is None or "stream" not in features:
                return _read(await model_request(model, history, **options))
            stream = await stack.enter_async_context(model_request_stream(model, history, **options))
            async for event in stream:
                if piece := _text_in(event):
                    on_text(piece)
            return _read(stream.get())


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


def _read(response: messages.ModelResponse) -> Response:
    text = "".join(part.content for part in response.parts if isinstance(part, messages.TextPart))
    if response.finish_reason == "content_filter" and not text:
        raise exceptions.ContentFilterError("no reply")
    if not response.parts and response.finish_reason is None:
        raise exceptions.UnexpectedModelBehavior("no reply")
    usage = response.usage
    reply = Reply(
        text=text,
        tokens=_tokens((response.provider_details or {}).get("logprobs")),
        usage=Usage(read=usage.input_tokens, written=usage.output_tokens, reused=usage.cache_read_tokens),
        truncated=response.finish_reason == "length",
    )
    hidden = any(usage.details.get(name) for name in ("reasoning_tokens", "thoughts_tokens"))
    return Response(reply, hidden or any(isinstance(part, messages.ThinkingPart) for part in response.parts))


def _tokens(scored: Any) -> tuple[Token, ...] | None:
    if isinstance(scored, dict):  # Google's layout
        score, chosen = "log_probability", scored.get("chosen_candidates") or []
        rivals = [each.get("candidates") for each in scored.get("top_candidates") or ()]
    else:
        score, chosen = "logprob", scored or []
        rivals = [each.get("top_logprobs") for each in chosen]
    rivals += [None] * (len(chosen) - len(rivals))
    tokens = tuple(
        Token(
            text=token["token"] or "",
            logprob=token[score] or 0.0,
            alternatives={each["token"] or "": each[score] or 0.0 for each in reversed(others or [])},
        )
        for token, others in zip(chosen, rivals, strict=False)
    )
    return tokens or None


@contextmanager
def _plain_errors(service: Service, prompt: Prompt) -> Iterator[None]:
    model, another = f"The model {service}", "choose another with --model"
    too_long = ModelError(f"{model} can't read so long a prompt. Shorten the request, or {another}.")
    try:
        yield
    except exceptions.ModelContextWindowExceededError:
        raise too_long from None
    except exceptions.ModelQuotaExceededError:
        raise ModelError(f"{model} has no quota left. Check the account's billing, or {another}.") from None
    except exceptions.ContentFilterError:
        raise ModelError(f"{model} declined to reply. Reword the request, or {another}.") from None
    except exceptions.ModelAuthenticationError as error:
        raise service.refusal(403 if getattr(error, "status_code", None) == 403 else 401, None) from None
    except exceptions.ModelHTTPError as error:
        # An error in the middle of a stream comes under the status that opened it.
        status = 500 if error.status_code < 300 else error.status_code
        if status == 400 and re.search(r"context (size|length|window)", str(error.body)):
            raise too_long from None
        if prompt.has_images and status in (400, 404, 422, 500, 501) and _BLIND.search(str(error.body)):
            raise CannotSee(service) from None
        wait = error.retry_after or seconds_to_wait((error.headers or {}).get("retry-after"))
        refusal = service.refusal(status, error.body, wait)
        if status in (400, 422, 500, 501):
            raise Refused(refusal, str(error.body), status) from None
        raise refusal from None
    except (exceptions.ModelTimeoutError, httpx2.TimeoutException, TimeoutError):
        raise Outage(f"{model} didn't answer in time (ROPETEAM_MODEL_TIMEOUT sets the seconds)") from None
    except (exceptions.ModelConnectionError, httpx2.TransportError) as error:
        raise service.unreachable(error) from None
    except (exceptions.UserError, exceptions.ModelRequestRejectedError) as error:
        raise Refused(service.refusal(400, error), str(error), 400) from None
    except (exceptions.UnexpectedModelBehavior, TypeError, AttributeError, LookupError, ValueError):
        # The SDKs don't check what they get, so JSON of another shape fails in all these ways.
        garbled = ModelError(f"{model} gave a reply that can't be read. Check its address, or {another}.")
        # This is also how a server looks that ignores `stream` and answers in one piece.
        raise Refused(garbled, "stream", 200) from None
    except exceptions.ModelAPIError as error:
        raise service.refusal(503, error.body or error, error.retry_after) from None

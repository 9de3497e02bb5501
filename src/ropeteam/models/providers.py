"""One request to a hosted model, through pydantic-ai. Importing this takes a second or two."""

import asyncio
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from ropeteam.models.control_tokens import neutralise
from ropeteam.models.json_replies import has_open_object, with_open_objects
from ropeteam.models.limits import cost_of
from ropeteam.models.retries import OnText, Outage, Tally, seconds_to_wait
from ropeteam.models.service import Refused, Service, client_options, timeout_seconds
from ropeteam.values.errors import ModelError
from ropeteam.values.model import CannotSee, Prompt, Reply, Spending, Token

# Compatible servers' own words for an ending, which pydantic-ai doesn't know.
_OTHER_ENDINGS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence", "end_turn"), "stop"),
    **dict.fromkeys(("model_length", "max_tokens"), "length"),
    **dict.fromkeys(("refusal", "guardrail_intervened", "sensitive"), "content_filter"),
}

_MOST_ALTERNATIVES = 20
_LONGEST_REPLY_IN_TIMEOUTS = 10
_RESPONSES_LEAST_TOKENS = 16

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}

# Reasoning models take no temperature, which pydantic-ai would point out at each request.
warnings.filterwarnings("ignore", message="Sampling parameters ")

_BLIND = re.compile(r"image|\bvision|multi-?modal|mmproj|content\W+must be a string", re.IGNORECASE)
_ANOTHER = "choose another with --model"


@dataclass(frozen=True)
class Response:
    reply: Reply
    thought: bool
    """Whether hidden reasoning took some of its tokens."""


def _count(service: Service, response: messages.ModelResponse, tally: Tally) -> None:
    used = response.usage
    if used.input_tokens or used.output_tokens:
        read, written, reused = used.input_tokens, used.output_tokens, used.cache_read_tokens
        cost = cost_of(service, used, response.model_name)
        tally.append(Spending(read=read, written=written, reused=reused, cost=cost))


def _read_response(service: Service, response: messages.ModelResponse, streamed: bool) -> Response:
    parts = [part for part in response.parts if isinstance(part, messages.TextPart)]
    text = "".join(part.content for part in parts)
    truncated = _ending(service, response, streamed) == "length"
    # The Responses API scores each part, and the others the whole.
    scored = (response.provider_details or {}).get("logprobs") or [
        token for part in parts for token in (part.provider_details or {}).get("logprobs") or ()
    ]
    tokens = _tokens(scored)
    if shown := any(isinstance(part, messages.ThinkingPart) for part in response.parts):
        tokens = _after_thinking(tokens, text)
    hidden = any(response.usage.details.get(name) for name in ("reasoning_tokens", "thoughts_tokens"))
    return Response(Reply(text=text, tokens=tokens or None, truncated=truncated), shown or hidden)


def _ending(service: Service, response: messages.ModelResponse, streamed: bool) -> str:
    details = response.provider_details or {}
    said = str(details.get("finish_reason") or "")
    ending = response.finish_reason or _OTHER_ENDINGS.get(said.lower())
    if ending == "content_filter":
        raise exceptions.ContentFilterError(details.get("refusal") or details.get("block_reason") or said)
    if not said and not response.parts and (streamed or ending is None):
        raise exceptions.UnexpectedModelBehavior("no reply")
    # A body that came in one piece is whole. A stream is whole only if it says so.
    if not said and not streamed:
        return ending or "stop"
    if not said or ending is None or ending == "error":
        cause = f"it ended with {service.quoted(said)}" if said else "it ended with no finish reason"
        raise Outage(f"The model {service} broke off its reply ({cause})", status=200)
    return ending


def _tokens(scored: Any) -> tuple[Token, ...]:
    if isinstance(scored, dict):  # Google's layout
        score, chosen = "log_probability", scored.get("chosen_candidates") or []
        rivals = [each.get("candidates") for each in scored.get("top_candidates") or ()]
    else:
        score, chosen = "logprob", scored
        rivals = [each.get("top_logprobs") for each in chosen]
    rivals += [None] * (len(chosen) - len(rivals))
    return tuple(
        Token(
            text=token["token"] or "",
            logprob=token[score] or 0.0,
            alternatives={each["token"] or "": each[score] or 0.0 for each in reversed(others or [])},
        )
        for token, others in zip(chosen, rivals, strict=False)
    )


def _after_thinking(tokens: tuple[Token, ...], text: str) -> tuple[Token, ...]:
    """Some servers score the thinking too. Only the tokens that spell the reply are kept."""
    before, found, after = "".join(token.text for token in tokens).rpartition(text.strip() or "\0")
    if not found or not re.fullmatch(r"\s*(<\S+>)?\s*", after):
        return ()
    end = 0
    return tuple(token for token in tokens if (end := end + len(token.text)) > len(before))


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
    with _plain_errors(service, prompt):
        async with AsyncExitStack() as stack:
            # A connection for each request, since it is bound to the event loop that opened it.
            http = await asyncio.to_thread(lambda: httpx2.AsyncClient(**client_options(service.url, seconds)))
            http.event_hooks["response"].append(_give_errors_their_status)
            await stack.enter_async_context(http)
            others = {"anthropic": _anthropic, "google": _google}
            connect = others.get(service.api) or partial(_openai, features=features)
            model = await asyncio.to_thread(
                connect, service, key, http
            )  # It blocks while an SDK is imported.
            # A server that trickles bytes never trips the timeout on silence.
            await stack.enter_async_context(asyncio.timeout(seconds * _LONGEST_REPLY_IN_TIMEOUTS))
            if "stream" not in features:
                response = await model_request(model, history, **options)
                _count(service, response, tally)
                return _read_response(service, response, streamed=False)
            stream = await stack.enter_async_context(model_request_stream(model, history, **options))
            try:
                async for event in stream:
                    if on_text and (piece := _text_in(event)):
                        on_text(piece)
            finally:  # A stream that breaks is paid for too.
                _count(service, stream.get(), tally)
            return _read_response(service, stream.get(), streamed=True)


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


async def _give_errors_their_status(response: httpx2.Response) -> None:
    """A response hook. Gateways send 200 before the model is asked, and then put an error in the body."""
    if response.status_code != 200 or "json" not in response.headers.get("content-type", ""):
        return
    await response.aread()
    try:
        body = response.json()
    except ValueError:
        return
    if not isinstance(body, dict) or not (error := body.get("error")):
        return
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45]\d\d", code):
        response.status_code = int(code)
    elif re.search(r"rate.?limit|too.many.requests", str(error), re.IGNORECASE):
        response.status_code = 429
    else:
        passing = re.search(r"overloaded|server.error|unavailable|time.?out", str(error), re.IGNORECASE)
        response.status_code = 503 if passing else 400


@contextmanager
def _plain_errors(service: Service, prompt: Prompt) -> Iterator[None]:
    model = f"The model {service}"
    try:
        yield
    except exceptions.ModelContextWindowExceededError as error:
        raise Refused(service.too_long(), str(error.body or error), 413) from None
    except exceptions.ModelQuotaExceededError as error:
        spent = ModelError(f"{model} has no quota left. Check the account's billing, or {_ANOTHER}.")
        raise Refused(spent, str(error.body), 402) from None
    except exceptions.ContentFilterError as error:
        cause = service.quoted(error.message) or "content_filter"
        raise ModelError(f"{model} declined to reply ({cause}). Reword the request, or {_ANOTHER}.") from None
    except exceptions.ModelHTTPError as error:
        raise _for_status(service, prompt, error) from None
    except exceptions.ModelAuthenticationError:
        raise service.refusal(401, None) from None
    except (exceptions.ModelTimeoutError, httpx2.TimeoutException, TimeoutError):
        raise Outage(f"{model} didn't answer in time (ROPETEAM_MODEL_TIMEOUT sets the seconds)") from None
    except (exceptions.ModelConnectionError, httpx2.TransportError) as error:
        raise service.unreachable(error) from None
    except (exceptions.UserError, exceptions.ModelRequestRejectedError) as error:
        raise Refused(service.refusal(400, error), str(error), 400) from None
    except (exceptions.UnexpectedModelBehavior, TypeError, AttributeError, LookupError, ValueError):
        # The SDKs don't check what they get, so JSON of another shape fails in all these ways.
        garbled = ModelError(f"{model} gave a reply that can't be read. Check its address, or {_ANOTHER}.")
        # This is also how a server looks that ignores `stream` and answers in one piece.
        raise Refused(garbled, "stream", 200) from None
    except exceptions.ModelAPIError as error:
        status = 429 if isinstance(error, exceptions.ModelRateLimitError) else 503
        raise service.refusal(status, error.body or error, error.retry_after) from None


def _for_status(service: Service, prompt: Prompt, error: exceptions.ModelHTTPError) -> Exception:
    # An error in the middle of a stream comes under the status that opened it.
    status, said = 500 if error.status_code < 300 else error.status_code, str(error.body)
    if isinstance(error, exceptions.ModelAuthenticationError) and status != 403:
        return service.refusal(401, None)
    if status == 400 and re.search(r"context (size|length|window|limit)", said):
        return Refused(service.too_long(), said, 413)
    if prompt.has_images and status in (400, 404, 422, 500, 501) and _BLIND.search(said):
        return CannotSee(service)
    wait = error.retry_after or seconds_to_wait((error.headers or {}).get("retry-after"))
    refusal = service.refusal(status, error.body, wait)
    if "request too large" in said.lower():  # No wait mends that, whatever its status.
        return Refused(service.refusal(413, error.body), said, 413)
    return Refused(refusal, said, status) if status in (400, 402, 403, 404, 422, 500, 501) else refusal

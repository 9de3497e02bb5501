"""A model behind a provider's API, asked in whatever way that API accepts."""

from __future__ import annotations

import asyncio
import functools
import importlib
import json
from typing import TYPE_CHECKING

from ropeteam.models.json_replies import has_open_object, read_json
from ropeteam.models.retries import OnText, with_retries
from ropeteam.models.service import Refused, Service, named_small
from ropeteam.values.asking import with_retry
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Prompt, Reply, Usage

if TYPE_CHECKING:
    from ropeteam.models.providers import Response

THINKING_TOKENS = 8192

# The optional parts of a request, with the words by which a refusal names them.
_FEATURE_WORDS = {
    "logprobs": ("logprob",),
    "schema": ("schema", "response_format", "structured output", "output_config", "grammar", "json mode"),
    "temperature": ("temperature",),
    "max_tokens": ("max_completion_tokens",),
    "system": ("system role", "'system'", "system message", "developer instruction"),
    "stream": ("stream",),
}
_USUAL_SUSPECTS = ("logprobs", "schema", "stream")


class HostedModel:
    """It learns what the service refuses, and leaves that out from then on."""

    def __init__(self, service: Service, context_tokens: int) -> None:
        self.service = service
        self.name = f"{service.api}:{service.model}"
        self.small = named_small(service.model)
        self.context_tokens = context_tokens
        self._refused_features: set[str] = set()
        self._refused_schemas: set[int] = set()
        self._thinking_tokens = 0

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        return await with_retries(functools.partial(self.attempt, prompt), on_text)

    async def attempt(self, prompt: Prompt, on_text: OnText) -> Reply:
        """As `generate`, but an outage is raised at once."""
        # What has to be cleaned up first can't be passed on piece by piece.
        whole = prompt.json_schema is not None or bool(prompt.prefill)
        spelled_out = _spelled_out(prompt)
        reply = await self._ask(spelled_out, None if whole else on_text)
        reply = reply.model_copy(update={"text": reply.text.removeprefix(prompt.prefill)})
        if prompt.json_schema is not None:
            reply = await self._bound(spelled_out, reply)
        if on_text and whole:
            on_text(reply.text)
        return reply

    async def _bound(self, prompt: Prompt, reply: Reply) -> Reply:
        """The reply as JSON that fits the schema, after at most one request to correct it."""
        schema = prompt.json_schema or {}
        reading = await asyncio.to_thread(read_json, reply.text, schema)
        if reading.problem and not reply.truncated:
            complaint = f"That doesn't fit: {reading.problem}. Reply again, with only the JSON."
            again = await self._ask(with_retry(prompt, reply.text.strip(), complaint), None)
            reply = _counting(reply, again)
            reading = await asyncio.to_thread(read_json, reply.text, schema)
        if reading.usable:
            return reply.model_copy(update={"text": reading.text})
        if reply.truncated:
            return reply
        raise ModelError(
            f"The model {self.service} twice gave a reply that is not the JSON asked for: {reading.problem}. "
            "Try again, or choose a stronger one with --model."
        )

    async def _ask(self, prompt: Prompt, on_text: OnText) -> Reply:
        extra = self._thinking_tokens
        longer = prompt.model_copy(update={"max_tokens": prompt.max_tokens + extra})
        response = await self._send(longer, on_text)
        reply = response.reply
        if not extra and (response.thought or (reply.truncated and not reply.text)):
            # Hidden reasoning counts against the limit, which was meant for the reply alone.
            self._thinking_tokens = min(THINKING_TOKENS, self.context_tokens // 4)
            if reply.truncated and not (on_text and reply.text):
                return _counting(reply, await self._ask(prompt, on_text))
        return reply

    async def _send(self, prompt: Prompt, on_text: OnText) -> Response:
        self.service.key()
        providers = await asyncio.to_thread(importlib.import_module, "ropeteam.models.providers")
        wanted = features = self._features(prompt, streamed=on_text is not None)
        while True:
            try:
                response: Response = await providers.request(self.service, prompt, features, on_text)
                break
            except Refused as refused:
                if (culprit := _culprit(refused, features)) is None:
                    raise refused.error from None
                features -= {culprit}
        # A service that refuses one schema may well take the next.
        self._refused_features |= wanted - features - {"schema"}
        if "schema" in wanted - features:
            self._refused_schemas.add(hash(json.dumps(prompt.json_schema)))
        if on_text and "stream" not in features:
            on_text(response.reply.text)
        return response

    def _features(self, prompt: Prompt, streamed: bool) -> frozenset[str]:
        api, schema = self.service.api, prompt.json_schema
        logprobs = prompt.alternatives > 0 and api != "anthropic" and "logprobs" not in self._refused_features
        cannot_bind = (
            schema is None
            or hash(json.dumps(schema)) in self._refused_schemas
            or (api in ("openai", "anthropic") and schema.get("type") != "object")
            or (api == "anthropic" and has_open_object(schema))
        )
        used = dict.fromkeys(_FEATURE_WORDS, True) | {
            "logprobs": logprobs,
            "schema": not cannot_bind,
            "stream": streamed and not (logprobs and api == "google"),
        }
        return frozenset(feature for feature, on in used.items() if on) - self._refused_features


def _culprit(refused: Refused, features: frozenset[str]) -> str | None:
    named = [name for name, words in _FEATURE_WORDS.items() if any(word in refused.said for word in words)]
    if refused.status == 500:  # An outage, unless it plainly names one of these.
        named = [name for name in named if name in ("logprobs", "schema")]
    elif refused.status != 200:
        named += _USUAL_SUSPECTS
    return next((name for name in named if name in features), None)


def _spelled_out(prompt: Prompt) -> Prompt:
    """The prompt with its opening and schema in words, since many services ignore them without a sign."""
    notes = []
    if prompt.prefill:
        notes.append(f"Your reply has begun as follows. Write only what comes next.\n{prompt.prefill}")
    if prompt.json_schema is not None:
        schema = json.dumps(prompt.json_schema, ensure_ascii=False, separators=(",", ":"))
        notes.append(f"Reply with only JSON that fits this schema:\n{schema}")
    if not notes:
        return prompt
    earlier = list(prompt.messages)
    last = earlier.pop() if earlier and earlier[-1].role == "user" else Message(role="user", text="")
    noted = last.model_copy(update={"text": "\n\n".join(filter(None, [last.text, *notes]))})
    return prompt.model_copy(update={"messages": (*earlier, noted)})


def _counting(discarded: Reply, reply: Reply) -> Reply:
    """The reply, with the tokens of the one that it replaces added to its own."""
    usage = Usage(**{name: count + getattr(reply.usage, name) for name, count in discarded.usage})
    return reply.model_copy(update={"usage": usage})

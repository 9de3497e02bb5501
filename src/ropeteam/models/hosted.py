"""A model behind a provider's API, asked in whatever way that API accepts."""

from __future__ import annotations

import asyncio
import functools
import importlib
import json
from typing import TYPE_CHECKING, Literal

from ropeteam.asking.replies import with_retry
from ropeteam.models import limits
from ropeteam.models.json_replies import has_open_object, read_json
from ropeteam.models.limits import Limits
from ropeteam.models.retries import OnText, Tally, with_retries
from ropeteam.models.service import Refused, Service, named_small
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Profile, Prompt, Reply

if TYPE_CHECKING:
    from ropeteam.models.providers import Response

ServerKind = Literal["llama.cpp", "ollama", "lm studio", "other"]

THINKING_TOKENS = 8192
_LONG_REPLY_TOKENS = 1024
"""A reply that may be longer is always streamed: Anthropic asks for that, and silence trips timeouts."""

# The optional parts of a request, with the words by which a refusal names them.
_FEATURE_WORDS = {
    "chat": ("v1/responses", "responses api", "not a chat model"),
    "logprobs": ("logprob",),
    "schema": ("schema", "response_format", "structured output", "output_config", "grammar", "json mode"),
    "temperature": ("temperature",),
    "no_thinking": ("reasoning", "think"),
    "max_tokens": ("max_completion_tokens",),
    "system": ("system role", "'system'", "system message", "developer instruction"),
    "stream": ("stream",),
}
_USUAL_SUSPECTS = ("logprobs", "schema", "no_thinking", "stream")
# These statuses have a meaning of their own, unless the refusal plainly names one of these features.
_BLAMED_UNDER = {
    402: (),
    403: ("logprobs", "schema", "stream"),
    404: ("chat",),
    413: (),
    500: ("logprobs", "schema"),
}
_LIMIT_REACHED = "output limit was reached"
"""OpenAI's refusal where reasoning took all the tokens."""


class HostedModel:
    """It learns what the service refuses, and leaves that out from then on."""

    def __init__(
        self,
        service: Service,
        kind: ServerKind = "other",
        known: Limits | None = None,
        small: bool | None = None,
    ) -> None:
        self.service, self.kind = service, kind
        self.name = f"{service.api}:{service.model}"
        self.small = named_small(service.model) if small is None else small
        if known:
            self.limits = known
        self._refused_features: set[str] = set()
        self._refused_schemas: set[int] = set()
        self._thinks = False

    @functools.cached_property
    def limits(self) -> Limits:
        """Looked up at first use, since the libraries that know them are slow to import."""
        return limits.provider_limits(self.service)

    @property
    def context_tokens(self) -> int:
        return self.limits.context

    @property
    def profile(self) -> Profile:
        return self.limits.profile(self.small)

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        return await with_retries(self.attempt, prompt, on_text)

    async def attempt(self, prompt: Prompt, tally: Tally, on_text: OnText) -> Reply:
        """As `generate`, but an outage is raised at once, and what is used goes to the tally."""
        self.service.key()
        await asyncio.to_thread(importlib.import_module, "ropeteam.models.providers")
        # What has to be cleaned up first can't be passed on piece by piece.
        whole = prompt.json_schema is not None or bool(prompt.prefill)
        spelled_out = _spelled_out(prompt)
        reply = await self._ask(spelled_out, tally, None if whole else on_text)
        reply = reply.model_copy(update={"text": reply.text.removeprefix(prompt.prefill)})
        if prompt.json_schema is not None:
            reply = await self._bound(spelled_out, reply, tally)
        if on_text and whole:
            on_text(reply.text)
        return reply

    async def _bound(self, prompt: Prompt, reply: Reply, tally: Tally) -> Reply:
        """The reply as JSON that fits the schema, after at most one request to correct it."""
        schema = prompt.json_schema or {}
        reading = await asyncio.to_thread(read_json, reply.text, schema)
        if reading.problem and not reply.truncated:
            complaint = f"That doesn't fit: {reading.problem}. Reply again, with only the JSON."
            reply = await self._ask(with_retry(prompt, reply.text.strip(), complaint), tally, None)
            reading = await asyncio.to_thread(read_json, reply.text, schema)
        if reading.usable:
            return reply.model_copy(update={"text": reading.text})
        if reply.truncated:
            return reply
        raise ModelError(
            f"The model {self.service} twice gave a reply that is not the JSON asked for: {reading.problem}. "
            "Try again, or choose a stronger one with --model."
        )

    async def _ask(self, prompt: Prompt, tally: Tally, on_text: OnText) -> Reply:
        limit = self._reply_tokens(prompt)
        response = await self._send(prompt.model_copy(update={"max_tokens": limit}), tally, on_text)
        reply = response.reply
        self._thinks |= response.thought or (reply.truncated and not reply.text)
        if reply.truncated and self._reply_tokens(prompt) > limit and not (on_text and reply.text):
            return await self._ask(prompt, tally, on_text)
        return reply

    def _reply_tokens(self, prompt: Prompt) -> int:
        # Hidden reasoning counts against the limit, which was meant for the reply alone.
        thinks = self._thinks or limits.thinks_by_default(self.service)
        extra = min(THINKING_TOKENS, self.context_tokens // 4) if thinks else 0
        return self.limits.fitted(prompt, prompt.max_tokens + extra)

    async def _send(self, prompt: Prompt, tally: Tally, on_text: OnText) -> Response:
        from ropeteam.models.providers import Response, request

        streamed = on_text is not None or prompt.max_tokens > _LONG_REPLY_TOKENS
        wanted = features = self._features(prompt, streamed)
        while True:
            try:
                response = await request(self.service, prompt, features, tally, on_text)
                break
            except Refused as refused:
                if _LIMIT_REACHED in refused.said:
                    response = Response(Reply(text="", truncated=True), thought=True)
                    break
                self.limits, fewer = self.limits.after_refusal(refused.said, prompt.max_tokens)
                if fewer:
                    prompt = prompt.model_copy(update={"max_tokens": fewer})
                elif culprit := _culprit(refused, features):
                    features -= {culprit}
                else:
                    raise refused.error from None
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
            "temperature": not limits.keeps_its_temperature(self.service),
            # Ollama thinks unless told not to, which is slow, and its scores are then the thinking's.
            "no_thinking": self.kind == "ollama",
            "stream": streamed and not (logprobs and api == "google"),
        }
        return frozenset(feature for feature, on in used.items() if on) - self._refused_features


def _culprit(refused: Refused, features: frozenset[str]) -> str | None:
    named = [name for name, words in _FEATURE_WORDS.items() if any(word in refused.said for word in words)]
    if refused.status in _BLAMED_UNDER:
        named = [name for name in named if name in _BLAMED_UNDER[refused.status]]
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

"""A client for a llama.cpp server, local or remote, through its own completion API."""

import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, Literal, TypeVar

from ropeteam.models.control_tokens import neutralise
from ropeteam.models.grammar import (
    calls_in,
    grammar_for,
    grammar_of_calls,
    opening_of,
    opening_of_calls,
    text_of,
)
from ropeteam.models.retries import OnText, Outage
from ropeteam.models.service import Service, client_options
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Prompt, Reply, Token, Usage

T = TypeVar("T")

_SILENCE_SECONDS = 900


class LlamaEndpoint:
    """Streams replies. It keeps no connection, so it serves any event loop. Cancelling stops the reply."""

    def __init__(self, service: Service) -> None:
        self.service = service

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        request = self._request(prompt, await self.lay_out(prompt.messages, prompt))
        async with self._client() as client, client.stream("POST", "/completion", json=request) as response:
            await self._check(response)
            return await self._reply(response, prompt, on_text)

    async def lay_out(self, messages: Sequence[Message], prompt: Prompt | None = None) -> str:
        """The messages as one text, in the model's chat template."""
        chat = {
            "model": self.service.model,
            "messages": [{"role": each.role, "content": text_of(each, prompt)} for each in messages],
            "chat_template_kwargs": {"enable_thinking": False},
        }
        return await self._post("/apply-template", chat, lambda answer: str(answer["prompt"]))

    async def read(self, text: str) -> Usage:
        """Have the model read a text, and write nothing."""
        return await self._post("/completion", {"prompt": text, "n_predict": 0, "cache_prompt": True}, _usage)

    async def slot(self, action: Literal["save", "restore"], file_name: str) -> dict[str, Any]:
        """Move all that the model has just read to a file in the server's folder for them, or back."""
        return await self._post(f"/slots/0?action={action}", {"filename": file_name}, dict)

    async def _post(self, path: str, body: dict[str, Any], take: Callable[[Any], T]) -> T:
        async with self._client() as client:
            response = await client.post(path, json=body)
            await self._check(response)
            return take(response.json())

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[Any]:
        import httpx2

        url = self.service.root
        options = client_options(url, _SILENCE_SECONDS)
        # Loading certificates costs more than a short reply, and plain HTTP on this machine needs none.
        verify = options["trust_env"] or not url.startswith("http://")
        client = httpx2.AsyncClient(base_url=url, headers=self.service.headers, verify=verify, **options)
        try:
            async with client:
                yield client
        except httpx2.HTTPError as error:
            raise self.service.unreachable(error) from None
        except (json.JSONDecodeError, KeyError):
            raise ModelError(f"{url} doesn't answer as a llama.cpp server does. Check the URL.") from None

    def _request(self, prompt: Prompt, text: str) -> dict[str, Any]:
        request = {
            "model": self.service.model,
            "prompt": text + neutralise(prompt.prefill) + _forced(prompt),
            "n_predict": prompt.max_tokens,
            "temperature": prompt.temperature,
            "n_probs": prompt.alternatives,
            "cache_prompt": True,
            "stream": True,
        }
        if prompt.functions:
            request |= {"grammar": grammar} if (grammar := grammar_of_calls(prompt)) else {}
        elif prompt.json_schema is not None:
            continues, is_opened = bool(prompt.prefill), bool(_forced(prompt))
            request["grammar"] = grammar_for(prompt.json_schema, continues=continues, is_opened=is_opened)
        return request

    async def _reply(self, response: Any, prompt: Prompt, on_text: OnText) -> Reply:
        text, tokens = _forced(prompt), list[Token]()
        if on_text and text:
            on_text(text)
        async for line in response.aiter_lines():
            if not line.startswith(("data:", "error:")):
                continue
            chunk = json.loads(line.partition(":")[2])
            if line.startswith("error:") or "error" in chunk:
                raise self._refusal(chunk, 500)
            text += chunk["content"]
            if on_text and chunk["content"]:
                on_text(chunk["content"])
            tokens += [_token(each) for each in chunk.get("completion_probabilities") or ()]
            if chunk.get("stop"):
                is_sketch = prompt.functions and prompt.json_schema is None  # Its names are what counts.
                return Reply(
                    text=_answer_in(text, prompt),
                    tokens=tuple(tokens) if prompt.alternatives else None,
                    usage=_usage(chunk),
                    truncated=chunk.get("stop_type") == "limit" and not is_sketch,
                )
        raise Outage(f"The model {self.service} stopped in the middle of a reply")

    async def _check(self, response: Any) -> None:
        if response.is_success:
            return
        await response.aread()
        try:
            body = response.json()
        except ValueError:
            body = response.reason_phrase
        raise self._refusal(body, response.status_code)

    def _refusal(self, body: Any, status: int) -> ModelError:
        if "context size" in (cause := self.service.quoted(body)):
            return ModelError(
                f"The model {self.service.model} refused a prompt: {cause}. "
                "Shorten the request, or use another with --model."
            )
        return self.service.refusal(status, body)


def _answer_in(text: str, prompt: Prompt) -> str:
    if prompt.functions:
        return calls_in(text)
    return _value_only(text) if prompt.json_schema is not None and prompt.prefill else text


def _forced(prompt: Prompt) -> str:
    if prompt.functions:
        return opening_of_calls(prompt)
    return opening_of(prompt.json_schema) if prompt.json_schema and not prompt.prefill else ""


def _usage(last: dict[str, Any]) -> Usage:
    read = last["tokens_evaluated"]
    afresh = last.get("timings", {}).get("prompt_n", read)
    return Usage(read=read, written=last["tokens_predicted"], reused=max(read - afresh, 0))


def _token(scored: dict[str, Any]) -> Token:
    return Token(
        text=scored["token"],
        logprob=scored["logprob"],
        alternatives={each["token"]: each["logprob"] for each in reversed(scored["top_logprobs"])},
    )


def _value_only(text: str) -> str:
    """Without the comma or brackets that the grammar lets a continued value end in."""
    text = text.strip()
    try:
        return text[: json.JSONDecoder().raw_decode(text)[1]]
    except ValueError:
        return text

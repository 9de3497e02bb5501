"""A client for a llama.cpp server, local or remote, through its own completion API."""

import json
from collections.abc import Callable
from typing import Any

from ropeteam.models.control_tokens import neutralise
from ropeteam.models.grammar import grammar_for
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Prompt, Reply, Token, Usage

_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 900


class EndpointError(ModelError):
    """The server refused a request or went away."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status. None where no answer came."""


class LlamaEndpoint:
    """Streams replies. It keeps no connection, so it serves any event loop. Cancelling stops the reply."""

    def __init__(self, url: str, model_name: str, api_key: str | None = None) -> None:
        self.url = url.rstrip("/").removesuffix("/v1")
        self.model_name = model_name
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        import httpx2

        local = self.url.startswith(("http://127.0.0.1:", "http://localhost:"))
        client = httpx2.AsyncClient(
            base_url=self.url,
            headers=self._headers,
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS),
            # A proxy must not see local prompts, and loading certificates costs more than a short reply.
            trust_env=not local,
            verify=not local,
        )
        chat = {
            "model": self.model_name,
            "messages": [{"role": each.role, "content": neutralise(each.text)} for each in prompt.messages],
            "chat_template_kwargs": {"enable_thinking": False},
        }
        try:
            async with client:
                laid_out = await client.post("/apply-template", json=chat)
                await self._check(laid_out)
                request = self._request(prompt, laid_out.json()["prompt"])
                async with client.stream("POST", "/completion", json=request) as response:
                    await self._check(response)
                    return await self._read(response, prompt, on_text)
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise EndpointError(
                f"The model {self.model_name} at {self.url} can't be reached ({cause}). Check that it runs."
            ) from None
        except (json.JSONDecodeError, KeyError):
            raise ModelError(
                f"{self.url} doesn't answer as a llama.cpp server does. Check the URL."
            ) from None

    def _request(self, prompt: Prompt, text: str) -> dict[str, Any]:
        request = {
            "model": self.model_name,
            "prompt": text + neutralise(prompt.prefill),
            "n_predict": prompt.max_tokens,
            "temperature": prompt.temperature,
            "n_probs": prompt.alternatives,
            "cache_prompt": True,
            "stream": True,
        }
        if prompt.json_schema is not None:
            request["grammar"] = grammar_for(prompt.json_schema, continues=bool(prompt.prefill))
        return request

    async def _read(self, response: Any, prompt: Prompt, on_text: Callable[[str], None] | None) -> Reply:
        text, tokens = "", list[Token]()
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
                return Reply(
                    text=_value_only(text) if prompt.json_schema is not None and prompt.prefill else text,
                    tokens=tuple(tokens) if prompt.alternatives else None,
                    usage=Usage(read=chunk["tokens_evaluated"], written=chunk["tokens_predicted"]),
                    truncated=chunk.get("stop_type") == "limit",
                )
        raise EndpointError(f"The model {self.model_name} stopped in the middle of a reply. Try again.")

    async def _check(self, response: Any) -> None:
        if response.is_success:
            return
        await response.aread()
        try:
            body = response.json()
        except ValueError:
            body = response.reason_phrase
        raise self._refusal(body, response.status_code)

    def _refusal(self, body: Any, status: int) -> EndpointError:
        error = body.get("error", body) if isinstance(body, dict) else body
        cause = str(error.get("message", error) if isinstance(error, dict) else error)[:300]
        too_long = "context size" in cause
        way_out = "Shorten the request, or use" if too_long else "Try again, or use"
        message = f"The model {self.model_name} refused a prompt: {cause}. {way_out} another with --model."
        return EndpointError(message, 400 if too_long else status)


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

"""From pydantic-ai's response to a reply. One that didn't end properly is an error."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic_ai import exceptions, messages

from ropeteam.models.catalog import cost_of
from ropeteam.models.retries import Outage
from ropeteam.models.service import Service
from ropeteam.models.tally import Tally
from ropeteam.values.model import Reply, Token, Usage

# Compatible servers' own words for an ending, which pydantic-ai doesn't know.
_OTHER_ENDINGS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence", "end_turn"), "stop"),
    **dict.fromkeys(("model_length", "max_tokens"), "length"),
    **dict.fromkeys(("refusal", "guardrail_intervened", "sensitive"), "content_filter"),
}


@dataclass(frozen=True)
class Response:
    reply: Reply
    thought: bool
    """Whether hidden reasoning took some of its tokens."""


def count(service: Service, response: messages.ModelResponse, tally: Tally) -> None:
    used = response.usage
    if used.input_tokens or used.output_tokens:
        usage = Usage(read=used.input_tokens, written=used.output_tokens, reused=used.cache_read_tokens)
        tally.add(usage, cost_of(service, used, response.model_name))


def read_response(service: Service, response: messages.ModelResponse, streamed: bool) -> Response:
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

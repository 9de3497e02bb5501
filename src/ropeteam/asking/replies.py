"""Ways to put a question to a model and read its reply."""

import json
import math
import re
from collections.abc import Sequence

from ropeteam.text.documents import checked
from ropeteam.values.base import Json
from ropeteam.values.model import Message, Model, Prompt

_MAX_OPENINGS = 20
_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\]]')


def chat(system: str, *turns: str | Message) -> tuple[Message, ...]:
    """Turns alternate, starting with the user's."""
    said = (
        Message(role="assistant" if place % 2 else "user", text=turn) if isinstance(turn, str) else turn
        for place, turn in enumerate(turns)
    )
    return (Message(role="system", text=system), *said)


def with_retry(prompt: Prompt, reply: str, complaint: str) -> Prompt:
    """The prompt again, with the reply that it got and what was wrong with it."""
    are_calls = bool(prompt.functions and reply)
    turns = (
        Message(role="assistant", text=reply or "(nothing)", holds="calls" if are_calls else None),
        Message(role="user", text=complaint, holds="result" if are_calls else None),
    )
    return prompt.model_copy(update={"messages": (*prompt.messages, *turns)})


def without_thinking(reply: str) -> str:
    """A reply without the block that a reasoning model opens it with."""
    return re.sub(r"\A\s*<think>.*?</think>", "", reply, flags=re.DOTALL)


def json_in(text: str) -> Json:
    """The first JSON object or list in a reply, whatever prose or fences surround it. Else None."""
    text = without_thinking(text)
    start = 0
    for _ in range(_MAX_OPENINGS):
        if not (opening := _OPENING.search(text, start)):
            break
        try:
            return checked(json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0], "The reply")
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated"):
                break
            # Skip all that was read: a part of a broken object must not pass for the whole.
            start = max(error.pos, opening.end())
        except (ValueError, RecursionError):
            break
    return None


async def odds_of(options: Sequence[str], prompt: Prompt, model: Model) -> list[float]:
    """How likely the reply is to open with each option, as shares of 1. Options are one token each."""
    reply = await model.generate(prompt.model_copy(update={"max_tokens": 1, "alternatives": 20}))
    seen = reply.tokens[0].alternatives if reply.tokens else {reply.text: 0.0}
    odds = [
        1e-9 + sum(math.exp(score) for text, score in seen.items() if text.strip().lower() == option.lower())
        for option in options
    ]
    return [each / sum(odds) for each in odds]

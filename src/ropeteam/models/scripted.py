"""A model that says what a test tells it to."""

import json
import re
from collections import deque
from collections.abc import Callable
from typing import Any

from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Prompt, Reply


class ScriptedModel:
    """Replies by each prompt's purpose: `ScriptedModel(arguments=[{"card": "4411"}], answer="Paid.")`.

    A purpose takes a list of replies, used up in order, or a function from the prompt to a reply. A reply is
    text, JSON data, a `Reply`, or an exception to raise. A lone reply stands for a list of one.
    """

    name = "scripted"
    small = False
    context_tokens = 128_000

    def __init__(self, **replies: Any) -> None:
        self.prompts: list[Prompt] = []
        """Every prompt so far, in order."""
        self._functions: dict[str, Callable[[Prompt], Any]] = {}
        self._queues: dict[str, deque[Any]] = {}
        for purpose, script in replies.items():
            if callable(script) and not _is_error(script):
                self._functions[purpose] = script
            else:
                self._queues[purpose] = deque(script if isinstance(script, list | tuple) else [script])

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        self.prompts.append(prompt)
        scripted = self._next(prompt)
        if _is_error(scripted):
            raise scripted
        if isinstance(scripted, Reply):
            reply = scripted
        else:
            reply = Reply(
                text=scripted if isinstance(scripted, str) else json.dumps(scripted, ensure_ascii=False)
            )
        if on_text:
            for word in re.findall(r"\s*\S+|\s+", reply.text):
                on_text(word)
        return reply

    def _next(self, prompt: Prompt) -> Any:
        if function := self._functions.get(prompt.purpose):
            return function(prompt)
        if queue := self._queues.get(prompt.purpose):
            return queue.popleft()
        about = f" (about {prompt.subject})" if prompt.subject else ""
        raise Unscripted(
            f"The scripted model has no reply left for '{prompt.purpose}'{about}. "
            f"Add one with ScriptedModel({prompt.purpose}=[...])."
        )


def _is_error(reply: Any) -> bool:
    return isinstance(reply, BaseException) or (isinstance(reply, type) and issubclass(reply, BaseException))

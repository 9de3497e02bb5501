"""Reading the steps of a plan while the model is still writing it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from ropeteam.values.masking import Masker
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel

# Only whole texts: half a secret would get past the masker.
_STEP_TEXT = re.compile(r',\s*"text"\s*:\s*("(?:[^"\\]|\\.)*+")')


class DraftingModel(WrappedModel):
    """A model that also reports the text of each step as soon as it is written."""

    def __init__(self, model: Model, masker: Masker, on_steps: Callable[[list[str]], None]) -> None:
        super().__init__(model)
        self._masker, self._on_steps = masker, on_steps

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        if on_text or prompt.json_schema is not None:
            return await self.model.generate(prompt, on_text)
        unread, steps = "", list[str]()

        def read(piece: str) -> None:
            nonlocal unread
            unread += piece
            while match := _STEP_TEXT.search(unread):
                unread = unread[match.end() :]
                with suppress(ValueError):
                    steps.append(self._masker.text(json.loads(match[1])))
                    self._on_steps(list(steps))

        return await self.model.generate(prompt, read)

"""A model that each participant may call only so often."""

import asyncio
from collections.abc import Callable

from ropeteam.store import participants
from ropeteam.study.study import Study
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel


class CappedModel(WrappedModel):
    """In a group's room, a call counts against the member who has used the fewest."""

    def __init__(self, model: Model, study: Study, room: str) -> None:
        super().__init__(model)
        self._study, self._room = study, room

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        await asyncio.to_thread(self._count)
        return await self.model.generate(prompt, on_text)

    def _count(self) -> None:
        with self._study.database.writing() as connection:
            seated = participants.seated_in(connection, self._room)
            payer = min(seated, key=lambda each: each.live_calls, default=None)
            if payer and payer.live_calls >= self._study.design_of(payer).live_calls:
                raise ModelError("The teammate has used up what this study allows it.")
            if payer:
                participants.change(connection, payer, live_calls=payer.live_calls + 1)

"""Getting the default model ready before the first request needs it."""

import asyncio

from ropeteam.models.readiness import Preparation, preparation
from ropeteam.models.spec import is_local, load_model
from ropeteam.room.background import hand_over
from ropeteam.values.errors import RopeteamError
from ropeteam.values.model import Message, Model, Prompt


class WarmUp:
    def __init__(self, model: str | Model) -> None:
        self._spec = model if isinstance(model, str) and is_local(model) else None
        self._work: asyncio.Future[None] | None = None
        self.problem: str | None = None

    @property
    def progress(self) -> Preparation | None:
        is_running = self._work is not None and not self._work.done()
        return preparation() or (Preparation("Getting the model ready") if is_running else None)

    def start(self) -> None:
        """Begin, or try again after a failure. A hosted model needs nothing, and a prompt would cost."""
        if self._spec and (self._work is None or self.problem):
            self.problem = None
            self._work = hand_over(self._load(self._spec))

    async def _load(self, spec: str) -> None:
        from ropeteam.models.embedder import default_embedder

        prompt = Prompt(purpose="warm_up", messages=(Message(role="user", text="Hello"),), max_tokens=1)
        try:
            await load_model(spec).generate(prompt)
            await asyncio.to_thread(default_embedder().embed, ["Hello"])
        except RopeteamError as error:
            self.problem = str(error)

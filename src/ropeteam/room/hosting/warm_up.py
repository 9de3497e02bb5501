"""Getting models ready before the first request needs them, and learning early if they can't be."""

import asyncio

from ropeteam.models.readiness import Preparation, preparation
from ropeteam.models.spec import is_local, load_model
from ropeteam.monitoring.logger import Logger
from ropeteam.room.background import hand_over
from ropeteam.values.errors import RopeteamError
from ropeteam.values.model import Message, Model, Prompt

_GREETING = (Message(role="user", text="Hello"),)
_FEWEST_HOSTED_TOKENS = 16
"""Some providers refuse a lower limit."""

_logger = Logger(__name__)


class WarmUp:
    def __init__(self, spec: str | None, *, with_embedder: bool) -> None:
        """`spec` names the language model to ask for a reply, if any."""
        self._spec, self._with_embedder = spec, with_embedder
        self._work: asyncio.Future[None] | None = None
        self.problem: str | None = None

    @classmethod
    def if_local(cls, model: str | Model) -> "WarmUp":
        """A hosted model needs no getting ready, and a prompt would cost."""
        spec = model if isinstance(model, str) and is_local(model) else None
        return cls(spec, with_embedder=spec is not None)

    @property
    def progress(self) -> Preparation | None:
        is_running = self._work is not None and not self._work.done()
        return preparation() or (Preparation("Getting the model ready") if is_running else None)

    def start(self) -> None:
        """Begin, or try again after a failure."""
        if (self._spec or self._with_embedder) and (self._work is None or self.problem):
            self.problem = None
            self._work = hand_over(self._load())

    async def _load(self) -> None:
        from ropeteam.models.embedder import default_embedder

        try:
            if self._spec:
                tokens = 1 if is_local(self._spec) else _FEWEST_HOSTED_TOKENS
                prompt = Prompt(purpose="warm_up", messages=_GREETING, max_tokens=tokens)
                await load_model(self._spec).generate(prompt)
            if self._with_embedder:
                await asyncio.to_thread(default_embedder().embed, ["Hello"])
        except RopeteamError as error:
            _logger.warning("Model not ready", error)
            self.problem = str(error)

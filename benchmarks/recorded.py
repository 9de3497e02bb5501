"""A model that keeps its replies on disk, so that a rerun pays only for the prompts that changed."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ropeteam.values.model import Model, Prompt, Reply, WrappedModel

REPLIES = Path(__file__).parent / "out" / "replies"


class RecordedModel(WrappedModel):
    """Never use it for a timed figure."""

    def __init__(self, model: Model, folder: Path = REPLIES) -> None:
        super().__init__(model)
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        digest = hashlib.sha256(f"{self.name}\n{prompt.model_dump_json()}".encode()).hexdigest()
        path = self.folder / f"{digest[:32]}.json"
        if path.exists():
            reply = Reply.model_validate_json(path.read_bytes())
            if on_text:
                on_text(reply.text)
            return reply
        reply = await self.model.generate(prompt, on_text)
        unfinished = path.with_suffix(".part")
        unfinished.write_text(reply.model_dump_json(), encoding="utf-8")
        unfinished.replace(path)
        return reply

"""Models that spare a benchmark work: by keeping replies on disk, or by leaving questions out."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel

REPLIES = Path(__file__).parent / "out" / "replies"


class RecordedModel(WrappedModel):
    """A rerun pays only for the prompts that changed. Never use it for a timed figure."""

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


class SelectiveModel(WrappedModel):
    """It answers only the purposes that `is_wanted` allows. The others get their defaults, or fail."""

    def __init__(self, model: Model, is_wanted: Callable[[str], bool]) -> None:
        super().__init__(model)
        self.is_wanted = is_wanted

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        if not self.is_wanted(prompt.purpose):
            raise Unscripted(f"The benchmark leaves '{prompt.purpose}' out.")
        return await self.model.generate(prompt, on_text)

"""A GGUF model, served by llama.cpp on this machine."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.models.llama_process import PROMPT_CACHE_MIB, LlamaProcess
from ropeteam.models.prefixes import Prefixes, PrefixFiles
from ropeteam.models.readiness import preparing
from ropeteam.values.errors import ModelError
from ropeteam.values.folders import cache_folder
from ropeteam.values.model import CannotSee, Profile, Prompt, Reply

_SMALL_FILE_BYTES = 3_500_000_000
"""At four bits a weight, this parts models of up to about 6B parameters from those that can plan alone."""
_SMALL_CONTEXT, _LARGE_CONTEXT = 8192, 16384


class Loaded(NamedTuple):
    process: LlamaProcess
    endpoint: LlamaEndpoint
    prefixes: Prefixes


class LlamaModel:
    """It serves one call at a time. `locate` gives the file, and may download it when it is first needed."""

    def __init__(self, name: str, locate: Callable[[], Path], *, is_compact: bool = False) -> None:
        self.name = name
        self._is_compact = is_compact
        self._locate = locate
        self._file: Path | None = None
        self._lock = threading.RLock()
        self._loaded: Loaded | None = None

    @property
    def small(self) -> bool:
        """The first use may block, to fetch the file."""
        return self._path().stat().st_size < _SMALL_FILE_BYTES

    @property
    def context_tokens(self) -> int:
        return _SMALL_CONTEXT if self.small else _LARGE_CONTEXT

    @property
    def profile(self) -> Profile:
        return Profile(
            context_tokens=self.context_tokens,
            output_tokens=self.context_tokens // 4,
            wants_examples=self.small,
            binds_schema=True,
            wants_narrow_questions=self.small,
        )

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        if prompt.has_images:
            raise CannotSee(self.name)
        _, endpoint, prefixes = await asyncio.wrap_future(self.load())
        read_ahead = await prefixes.prepare(prompt)
        reply = await endpoint.generate(prompt, on_text)
        prefixes.note(prompt, reply.usage)
        usage = reply.usage.model_copy(update={"reused": max(reply.usage.reused - read_ahead, 0)})
        return reply.model_copy(update={"usage": usage})

    def load(self) -> Future[Loaded]:
        """Begin to start the server, unless it runs. One that has died starts again."""
        started: Future[Loaded] = Future()

        def start() -> None:
            if started.set_running_or_notify_cancel():
                try:
                    started.set_result(self._start())
                except BaseException as error:
                    started.set_exception(error)

        # Not a loop's own executor: Ctrl-C would then wait for a whole download.
        threading.Thread(target=start, daemon=True).start()
        return started

    def close(self) -> None:
        """Stop the server and free its memory. The next prompt starts it again."""
        if loaded := self._loaded:
            self._loaded = None
            loaded.process.stop()

    def _path(self) -> Path:
        if self._file is None:
            with self._lock:
                self._file = self._file or checked_gguf(self._locate(), ModelError)
        return self._file

    def _start(self) -> Loaded:
        with self._lock:
            if self._loaded is None or not self._loaded.process.is_running:
                self.close()
                path, folder = self._path(), cache_folder().absolute() / "prefixes"
                with preparing("Loading the model"):
                    process = LlamaProcess(path, self.context_tokens, folder, self._is_compact)
                endpoint = LlamaEndpoint(process.address, self.name, process.key)
                prefixes = Prefixes(endpoint, PrefixFiles(folder, process.identity), PROMPT_CACHE_MIB << 20)
                self._loaded = Loaded(process, endpoint, prefixes)
            return self._loaded


def checked_gguf(path: Path, failure: Callable[[str], Exception]) -> Path:
    try:
        with path.open("rb") as file:
            opening = file.read(4)
    except OSError as error:
        raise failure(f"The model file {path} can't be read: {error.strerror}. Check the path.") from None
    if opening != b"GGUF":
        raise failure(f"The model file {path} is not a GGUF file. Use a GGUF build of the model.")
    return path

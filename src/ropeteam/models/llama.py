"""A GGUF model, served by llama.cpp inside this process."""

import asyncio
import atexit
import os
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.models.readiness import preparing
from ropeteam.values.errors import ModelError
from ropeteam.values.model import CannotSee, Prompt, Reply

_SMALL_FILE_BYTES = 3_500_000_000
"""At four bits a weight, this parts models of up to about 6B parameters from those that can plan alone."""
_SMALL_CONTEXT, _LARGE_CONTEXT = 3072, 16384
_PROMPT_CACHE_MIB = 500


class LlamaModel:
    """`locate` gives the file, and may download it. Nothing is fetched or loaded until it is needed."""

    def __init__(self, name: str, locate: Callable[[], Path]) -> None:
        self.name = name
        self._locate = locate
        self._file: Path | None = None
        self._lock = threading.RLock()
        self._server: Any = None
        self._endpoint: LlamaEndpoint | None = None

    @property
    def small(self) -> bool:
        """The first use may block, to fetch the file."""
        return self._path().stat().st_size < _SMALL_FILE_BYTES

    @property
    def context_tokens(self) -> int:
        return _SMALL_CONTEXT if self.small else _LARGE_CONTEXT

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        if prompt.has_images:
            raise CannotSee(self.name)
        return await (await self.endpoint()).generate(prompt, on_text)

    async def endpoint(self) -> LlamaEndpoint:
        """Start the server, unless it runs."""
        if self._endpoint:
            return self._endpoint
        started: Future[LlamaEndpoint] = Future()

        def start() -> None:
            if started.set_running_or_notify_cancel():
                try:
                    started.set_result(self._start())
                except BaseException as error:
                    started.set_exception(error)

        # Not the loop's own executor: Ctrl-C would then wait for a whole download.
        threading.Thread(target=start, daemon=True).start()
        return await asyncio.wrap_future(started)

    def close(self) -> None:
        """Stop the server and free its memory. The next prompt starts it again."""
        atexit.unregister(self.close)
        self._endpoint = self._server = None

    def _path(self) -> Path:
        if self._file is None:
            with self._lock:
                self._file = self._file or _checked(self._locate())
        return self._file

    def _start(self) -> LlamaEndpoint:
        with self._lock:
            if self._endpoint is None:
                key = secrets.token_urlsafe(24)
                path = self._path()
                with preparing("Loading the model"):
                    self._server = _serve(path, self.context_tokens, key)
                # A server that outlives the interpreter's shutdown aborts the process.
                atexit.register(self.close)
                self._endpoint = LlamaEndpoint(self._server.listening_address, self.name, key)
            return self._endpoint


def _checked(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError(f"The model file {path} can't be read: {error.strerror}. Check the path.") from None
    if magic != b"GGUF":
        raise ModelError(f"{path} is not a GGUF model. Give --model a .gguf file.")
    return path


def _serve(path: Path, context_tokens: int, key: str) -> Any:
    llama = _import_llama()
    params = llama.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = -1
    params.n_ctx = context_tokens
    params.n_gpu_layers = -1  # as many as fit, which is none in a CPU build
    params.n_threads_http = 4
    params.cache_ram_mib = _PROMPT_CACHE_MIB
    # Weights are repacked for the CPU, so a mapped file would hold them in memory twice.
    params.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    try:
        return llama.Server(params)
    except RuntimeError:
        raise ModelError(
            f"The model in {path} won't load: it is damaged, of a kind that llama.cpp doesn't know, or too "
            "big for this machine. Delete it and fetch it again, or choose another with --model."
        ) from None


def _import_llama() -> Any:
    # Threads that spin long at a barrier starve each other as soon as another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    try:
        import xllamacpp
    except ImportError as error:
        if "libgomp" in str(error):
            way_out = "Install it (`apt install libgomp1`, `dnf install libgomp`)"
            raise ModelError(f"The local model needs libgomp.so.1. {way_out} and try again.") from None
        raise ModelError(f"llama.cpp won't load here ({error}). Use a hosted model, with --model.") from None
    return xllamacpp


def _cores() -> int:
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(psutil.cpu_count(logical=False) or allowed, allowed)

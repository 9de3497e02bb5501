"""A GGUF model, served by llama.cpp on this machine."""

import asyncio
import atexit
import json
import os
import secrets
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, NamedTuple

from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.models.prefixes import Prefixes, PrefixFiles
from ropeteam.models.readiness import preparing
from ropeteam.models.retries import OnText, Outage
from ropeteam.models.service import Service
from ropeteam.text.files import cache_folder
from ropeteam.values.errors import ModelError
from ropeteam.values.model import CannotSee, Profile, Prompt, Reply

PROMPT_CACHE_MIB = 512

_PARAMS = {
    "n_gpu_layers": -1,  # as many as fit, which is none in a CPU build
    "cache_ram_mib": PROMPT_CACHE_MIB,
    # A prompt that is less like the last one than this is looked up among earlier ones, and the last is kept.
    "slot_prompt_similarity": 0.9,
}
_Q8_0 = 8
_EIGHT_BIT_STATE = {"cache_type_k": _Q8_0, "cache_type_v": _Q8_0}
"""What has been read then takes half the memory. Not every architecture allows it."""
_ENVIRONMENT = {
    # Threads that spin long at a barrier starve each other as soon as another program wants a core.
    "GOMP_SPINCOUNT": "5000",
    # Huge pages for the weights, which then load and stream faster.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}

_SMALL_FILE_BYTES = 3_500_000_000
"""At four bits a weight, this parts models of up to about 6B parameters from those that can plan alone."""
_SMALL_CONTEXT, _LARGE_CONTEXT = 8192, 16384


def gpus() -> list[str]:
    """The GPUs that llama.cpp would use: none in a CPU build. It loads no model, and raises ModelError."""
    try:
        import xllamacpp
    except ImportError as error:
        raise _import_failure(str(error)) from None
    kinds, devices = xllamacpp.ggml_backend_dev_type, xllamacpp.get_device_info()

    def of_kind(kind: object) -> list[str]:
        return [str(device["description"]) for device in devices if device["type"] == kind]

    # It takes an integrated one only where there is no other.
    return of_kind(kinds.GGML_BACKEND_DEVICE_TYPE_GPU) or of_kind(kinds.GGML_BACKEND_DEVICE_TYPE_IGPU)


def cores() -> int:
    """The physical cores that this process may use. The model runs one thread on each."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(psutil.cpu_count(logical=False) or allowed, allowed)


def _import_failure(cause: str) -> ModelError:
    if "libgomp" in cause:
        way_out = "Install it (`apt install libgomp1`, `dnf install libgomp`)"
        return ModelError(f"The local model needs libgomp.so.1. {way_out} and try again.")
    return ModelError(f"llama.cpp won't load here ({cause}). Use a hosted model, with --model.")


class LlamaProcess:
    """It ends when this process does, however that comes about."""

    def __init__(self, file: Path, context_tokens: int, slot_folder: Path, is_compact: bool = False) -> None:
        """It blocks until the model is loaded, and raises ModelError."""
        self.key = secrets.token_urlsafe(24)
        params = _PARAMS | {"n_ctx": context_tokens} | (_EIGHT_BIT_STATE if is_compact else {})
        command = [sys.executable, "-P", str(Path(__file__).with_name("llama_main.py"))]
        environment = _ENVIRONMENT | dict(os.environ)
        try:
            self._child = Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=environment)
        except OSError as error:
            raise ModelError(f"The local model's process won't start: {error.strerror}.") from None
        atexit.register(self._child.kill)  # While it loads, it can't notice that its input has closed.
        news = self._tell(
            import_path=[str(each) for each in sys.path],
            file=str(file),
            key=self.key,
            threads=cores(),
            params=params | {"slot_save_path": f"{slot_folder}{os.sep}"},
        )
        if "address" not in news:
            self.stop()
            if "import_error" in news:
                raise _import_failure(news["import_error"])
            raise ModelError(
                f"The model in {file} won't load: it is damaged, of a kind that llama.cpp doesn't know, or "
                "too big for this machine. Delete it and fetch it again, or choose another with --model."
            )
        self.address: str = news["address"]
        about = file.stat()
        self.identity = json.dumps([str(file), about.st_size, about.st_mtime_ns, news["build"], params])
        """All that decides the state in which a text leaves the model."""

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def stop(self) -> None:
        atexit.unregister(self._child.kill)
        self._child.kill()
        with suppress(OSError), self._child:
            pass

    def _tell(self, **settings: Any) -> dict[str, Any]:
        """The child's answer, which is empty if it died."""
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):
            print(json.dumps(settings), file=self._child.stdin, flush=True)
        return dict(json.loads(self._child.stdout.readline() or "{}"))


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

    async def generate(self, prompt: Prompt, on_text: OnText = None) -> Reply:
        if prompt.has_images:
            raise CannotSee(self.name)
        _, endpoint, prefixes = await asyncio.wrap_future(self.load())
        read_ahead = await prefixes.prepare(prompt)
        try:
            reply = await endpoint.generate(prompt, on_text)
        except Outage as outage:
            raise ModelError(f"{outage}. Try again, or choose another with --model.") from None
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
                endpoint = LlamaEndpoint(Service("compatible", process.address, self.name, process.key))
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

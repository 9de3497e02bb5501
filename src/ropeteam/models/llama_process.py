"""llama.cpp's server as a child process. In this one, its loading would stop every thread for seconds."""

import atexit
import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ropeteam.models.devices import cores, import_failure
from ropeteam.values.errors import ModelError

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


class LlamaProcess:
    """It ends when this process does, however that comes about."""

    def __init__(self, file: Path, context_tokens: int, slot_folder: Path, is_compact: bool = False) -> None:
        """It blocks until the model is loaded, and raises ModelError."""
        self.key = secrets.token_urlsafe(24)
        params = _PARAMS | {"n_ctx": context_tokens} | (_EIGHT_BIT_STATE if is_compact else {})
        self._child = _started()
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
            raise import_failure(news["import_error"]) if "import_error" in news else _load_failure(file)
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


def _started() -> subprocess.Popen[str]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("llama_main.py"))]
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=_ENVIRONMENT | dict(os.environ),
        )
    except OSError as error:
        raise ModelError(f"The local model's process won't start: {error.strerror}.") from None


def _load_failure(file: Path) -> ModelError:
    return ModelError(
        f"The model in {file} won't load: it is damaged, of a kind that llama.cpp doesn't know, or too "
        "big for this machine. Delete it and fetch it again, or choose another with --model."
    )

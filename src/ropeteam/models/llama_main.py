"""The program that serves a GGUF model. It imports nothing of Ropeteam's, and ends when its input closes.

It reads its settings as one line of JSON, and answers with one: its address, or why it can't serve.
"""

import json
import os
import signal
import sys
from typing import Any

_CPU_BATCH_TOKENS = 256
"""A cancelled call holds the model to the end of its batch, and a CPU gains nothing from larger ones."""


def main() -> None:
    # Ctrl-C and a service manager signal the parent too, which may still want a reply to finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    answer = os.dup(1)
    os.dup2(2, 1)
    settings = json.loads(sys.stdin.readline() or "null")
    if settings is None:
        return
    sys.path[:] = settings["import_path"]
    try:
        import xllamacpp

        devices = [device["description"] for device in xllamacpp.get_device_info()]
        params = _params(xllamacpp, settings)
        if len(devices) == 1:
            params.fit_params = False  # Its trial loads serve only to fit layers into a GPU.
            params.n_batch = _CPU_BATCH_TOKENS
        server = xllamacpp.Server(params)
        news = {"address": server.listening_address, "build": [xllamacpp.__version__, *devices]}
    except ImportError as error:
        news = {"import_error": str(error)}
    except RuntimeError:
        news = {}
    try:
        os.write(answer, f"{json.dumps(news)}\n".encode())
        sys.stdin.read()
    finally:
        os._exit(0)  # A server's own shutdown would first finish the prompt that it is reading.


def _params(llama: Any, settings: dict[str, Any]) -> Any:
    params = llama.CommonParams()
    params.model.path = settings["file"]
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [settings["key"]]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = -1
    params.n_threads_http = 4
    # Weights are repacked for the CPU, so a mapped file would hold them in memory twice.
    params.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    for name, value in settings["params"].items():
        setattr(params, name, value)
    return params


if __name__ == "__main__":
    main()

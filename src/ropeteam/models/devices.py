"""What the local model runs on."""

import os

from ropeteam.values.errors import ModelError


def gpus() -> list[str]:
    """The GPUs that llama.cpp would use: none in a CPU build. It loads no model, and raises ModelError."""
    try:
        import xllamacpp
    except ImportError as error:
        raise import_failure(str(error)) from None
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


def import_failure(cause: str) -> ModelError:
    if "libgomp" in cause:
        way_out = "Install it (`apt install libgomp1`, `dnf install libgomp`)"
        return ModelError(f"The local model needs libgomp.so.1. {way_out} and try again.")
    return ModelError(f"llama.cpp won't load here ({cause}). Use a hosted model, with --model.")

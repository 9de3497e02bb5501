"""Reading safetensors files a few rows at a time."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_MAX_HEADER_BYTES = 100_000_000


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]
    kind: str

    @property
    def size(self) -> int:
        """Its bytes in the file."""
        return math.prod(self.shape) * np.dtype(_STORED_AS[self.kind]).itemsize

    def blocks(self, rows: int) -> Iterator[NDArray[np.float32]]:
        """Its rows, so many at a time. They are read, not mapped: mapped pages count as memory in use."""
        width, height = self.shape[-1], math.prod(self.shape[:-1])
        with self.file.open("rb") as file:
            file.seek(self.offset)
            for first in range(0, height, rows):
                raw = np.fromfile(file, _STORED_AS[self.kind], min(rows, height - first) * width)
                if self.kind == "BF16":
                    raw = (raw.astype(np.uint32) << 16).view(np.float32)
                yield raw.astype(np.float32, copy=False).reshape(-1, width)


def tensors_in(path: Path) -> list[Tensor]:
    """Raises ValueError if the file is cut short or holds anything but floats."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > _MAX_HEADER_BYTES:
            raise ValueError(f"{path} is not a safetensors file")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    tensors = [
        Tensor(name, path, 8 + length + entry["data_offsets"][0], tuple(entry["shape"]), entry["dtype"])
        for name, entry in header.items()
    ]
    for tensor in tensors:
        if tensor.kind not in _STORED_AS:
            raise ValueError(f"its weights are {tensor.kind}, not plain floats")
        if tensor.offset + tensor.size > path.stat().st_size:
            raise ValueError(f"{path} is cut short")
    return tensors

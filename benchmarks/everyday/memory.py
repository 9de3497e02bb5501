"""The peak memory of this process and its children."""

import threading
from collections.abc import Callable
from contextlib import suppress

import psutil


class PeakMemory:
    """Resident bytes, sampled while the block runs, of this process and the children whose ids count."""

    def __init__(self, counts: Callable[[int], bool]) -> None:
        self.bytes, self._counts = 0, counts
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "PeakMemory":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._thread.join()
        self._sample()

    def _watch(self) -> None:
        while not self._ended.wait(0.5):
            self._sample()

    def _sample(self) -> None:
        own = psutil.Process()
        total = own.memory_info().rss
        for child in own.children(recursive=True):
            with suppress(psutil.Error):
                total += child.memory_info().rss if self._counts(child.pid) else 0
        self.bytes = max(self.bytes, total)

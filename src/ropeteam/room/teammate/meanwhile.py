"""Work that starts beside a block only if the block is slow. Most are quick, and then need no task."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any


class Meanwhile:
    def __init__(self, seconds: float, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._task: asyncio.Task[object] | None = None
        self._timer = asyncio.get_running_loop().call_later(seconds, self._start, work)

    async def finish(self) -> None:
        """Wait for the work if it has started, and raise what it raises."""
        self._timer.cancel()
        if self._task:
            await self._task

    def cancel(self) -> None:
        self._timer.cancel()
        if self._task:
            self._task.cancel()

    def _start(self, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._task = asyncio.create_task(work())

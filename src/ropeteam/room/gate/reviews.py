"""A reviewer may take longer than a client waits. So it works apart from the request that set it off."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from ropeteam.values.errors import RopeteamError

LEAST_SECONDS = 10.0
"""How long a request waits for a review, however short the hold."""
_KEPT_SECONDS = 10 * 60

T = TypeVar("T")


class UnderReview(Exception):
    """It ends a request's turn, so that the agent's other calls go on meanwhile."""

    def __init__(self, review: asyncio.Task[Any]) -> None:
        self.review = review


class Reviews:
    def __init__(self, turn: asyncio.Lock) -> None:
        self._turn = turn
        self._unused: dict[Hashable, asyncio.Task[Any]] = {}
        self._followers: set[asyncio.Task[None]] = set()

    def outcome(
        self, key: Hashable, review: Callable[[], Coroutine[Any, Any, T]], ask: Callable[[], Awaitable[None]]
    ) -> T:
        """Raises UnderReview until there is one. `ask` brings it to a person if no request has used it."""
        if key not in self._unused:
            self._unused[key] = asyncio.create_task(review())
            self._followers.add(follower := asyncio.create_task(self._follow(key, self._unused[key], ask)))
            follower.add_done_callback(self._followers.discard)
        task: asyncio.Task[T] = self._unused[key]
        if not task.done():
            raise UnderReview(task)
        if task.exception():
            self.forget(key)
        return task.result()

    def forget(self, key: Hashable) -> None:
        self._unused.pop(key, None)

    async def close(self) -> None:
        for task in (tasks := [*self._followers, *self._unused.values()]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _follow(
        self, key: Hashable, task: asyncio.Task[Any], ask: Callable[[], Awaitable[None]]
    ) -> None:
        def expire() -> None:
            if self._unused.get(key) is task:
                self.forget(key)

        with suppress(RopeteamError, UnderReview):  # The agent's next request meets the same.
            await task
            async with self._turn:
                if self._unused.get(key) is task:
                    await ask()
        asyncio.get_running_loop().call_later(_KEPT_SECONDS, expire)

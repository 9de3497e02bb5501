"""Bounded retries for rate limits and outages, and what all the tries of one call used."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ropeteam.values.errors import ModelError
from ropeteam.values.model import Prompt, Reply, Spending, Usage

OnText = Callable[[str], None] | None
Tally = list[Spending]
"""What each request of a call has used. One that fails is paid for too."""

UNREACHABLE_WAITS = (0.5, 1.0, 1.5)
BUSY_WAITS = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT_SECONDS = 60
_LAST_TRY_SECONDS = 240


class Outage(ModelError):
    """A failure that may pass."""

    def __init__(self, cause: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.status = status
        """The HTTP status. None where no answer came."""
        self.retry_after = retry_after


def may_pass(status: int) -> bool:
    return status in (408, 409, 429) or (status >= 500 and status != 501)


def seconds_to_wait(retry_after: str | None) -> float | None:
    """A Retry-After header, which holds either seconds or a date."""
    try:
        return max(0.0, float(retry_after or ""))
    except ValueError:
        try:
            return max(0.0, (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds())
        except (ValueError, TypeError):
            return None


async def with_retries(
    attempt: Callable[[Prompt, Tally, OnText], Awaitable[Reply]], prompt: Prompt, on_text: OnText
) -> Reply:
    """Repeat an attempt while it raises Outage, within bounds."""
    started, stream, tally = time.monotonic(), _Stream(on_text), Tally()
    for tries in itertools.count(1):
        try:
            reply = await attempt(prompt, tally, stream.restart())
            break
        except Outage as outage:
            waits = UNREACHABLE_WAITS if outage.status is None else BUSY_WAITS
            asked = outage.retry_after
            if asked is not None and asked > LONGEST_WAIT_SECONDS:
                raise ModelError(
                    f"{outage}. It asks for a wait of {asked:,.0f} seconds. "
                    "Try again then, or choose another with --model."
                ) from None
            if tries > len(waits) or time.monotonic() - started > _LAST_TRY_SECONDS:
                way_out = "Check its address and that it runs" if outage.status is None else "Try again later"
                count = f", after {tries} tries" if tries > 1 else ""
                raise ModelError(f"{outage}{count}. {way_out}, or choose another with --model.") from None
            # Jitter keeps rooms that were refused together from returning together.
            await asyncio.sleep(waits[tries - 1] * random.uniform(0.75, 1) if asked is None else asked)
    spent = sum(tally, Spending())
    usage = Usage(read=spent.read, written=spent.written, reused=spent.reused)
    return reply.model_copy(update={"usage": usage, "cost": spent.cost})


class _Stream:
    """Passes text on, leaving out what a broken attempt has already shown."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._shown = self._written = ""

    def restart(self) -> OnText:
        self._written = ""
        return self._add if self._on_text else None

    def _add(self, piece: str) -> None:
        self._written += piece
        if self._on_text and not self._shown.startswith(self._written):
            continues = self._written.startswith(self._shown)
            self._on_text(self._written[len(self._shown) :] if continues else f"\n{self._written}")
            self._shown = self._written

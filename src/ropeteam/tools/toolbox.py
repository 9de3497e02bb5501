"""All of a room's tools behind one door, with a time limit on everything."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any, TypeVar

from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput, OutcomeUnknown, RopeteamError
from ropeteam.values.tool import Call, InputNeeded, Preview, ToolResult, ToolSource, ToolSpec, find_tool

MAX_TOOLS = 2_000
PREVIEW_SECONDS = 10.0
"""The longest wait for a preview, or for an inverse to name its call."""
_CANCEL_SECONDS = 0.5
_DELIVERY_SECONDS = 10.0

T = TypeVar("T")
OnLate = Callable[[ToolResult], Awaitable[None]]


class Toolbox:
    """Its methods may be called from any task of one event loop. It never sends a call twice."""

    def __init__(self, sources: Iterable[ToolSource]) -> None:
        self.sources = tuple(sources)
        self.specs: tuple[ToolSpec, ...] = ()
        self._listings: list[Sequence[ToolSpec]] | None = None
        self._source_of: dict[str, ToolSource] = {}
        self._opening = asyncio.Lock()
        self._running: set[asyncio.Task[Any]] = set()
        self._deliveries: set[asyncio.Task[None]] = set()

    @property
    def is_busy(self) -> bool:
        """Whether a call is still out, or a late result is on its way to the log."""
        return bool(self._running or self._deliveries)

    async def open(self) -> tuple[ToolSpec, ...]:
        """Every source's tools. Cheap when all are open; a server that died is started again."""
        async with self._opening:
            listings = await _opened(self.sources)
            if listings != self._listings:
                self.specs = _combined(listings)
                pairs = zip(self.sources, listings, strict=True)
                self._source_of = {spec.name: source for source, listing in pairs for spec in listing}
                self._listings = listings
            return self.specs

    async def call(self, call: Call, on_late: OnLate | None = None) -> ToolResult:
        """Send a call, once. Raises ToolUnavailable if it was not sent, OutcomeUnknown if it may have been.

        Where its server asks something, it raises InputNeeded, and a `Continuation` gives the answer.
        A result that comes unanswered, too late, or after the caller was cancelled, goes to `on_late`.
        """
        source, spec, call = await self._route(call)
        sending = self._start(_sent(source, call))
        try:
            await asyncio.wait([sending], timeout=spec.timeout)
        except asyncio.CancelledError:
            self._listen(sending, on_late)
            raise
        if not sending.done():
            self._listen(sending, on_late)
            raise OutcomeUnknown(
                f"'{spec.name}' gave no result within {spec.timeout:g} s. It may still take effect."
            )
        if sending.cancelled():
            raise OutcomeUnknown(f"'{spec.name}' was stopped before its result. It may have taken effect.")
        if isinstance(sending.exception(), InputNeeded):
            self._listen(sending, on_late)
        return sending.result()

    async def preview(self, call: Call) -> Preview | None:
        """What the call would change. None where the tool can't say, or doesn't say in time."""
        source, spec, call = await self._route(call)
        try:
            return await self._bounded(source.preview(call), min(spec.timeout, PREVIEW_SECONDS))
        except TimeoutError:
            return None
        except Exception as error:
            return Preview(error=str(error) or type(error).__name__)

    async def inverse(self, call: Call, result: Json) -> Call | None:
        """The call that undoes a finished one, or None. Raises BadInput where a declared inverse fails."""
        source, spec, call = await self._route(call)
        try:
            undoing = await self._bounded(source.inverse(call, result), min(spec.timeout, PREVIEW_SECONDS))
        except TimeoutError:
            raise BadInput(f"The inverse of '{spec.name}' named no call in time. Try again.") from None
        return undoing and Call(tool=find_tool(undoing.tool, self.specs).name, arguments=undoing.arguments)

    async def close(self) -> None:
        """Stop listening and close every source. Late results that have come are delivered first."""
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running, timeout=_CANCEL_SECONDS)
        await asyncio.gather(*(source.close() for source in self.sources), return_exceptions=True)
        if deliveries := self._deliveries - {asyncio.current_task()}:
            await asyncio.wait(deliveries, timeout=_DELIVERY_SECONDS)

    async def _route(self, call: Call) -> tuple[ToolSource, ToolSpec, Call]:
        spec = find_tool(call.tool, await self.open() if self._listings is None else self.specs)
        return self._source_of[spec.name], spec, call.model_copy(update={"tool": spec.name})

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        # Looking at the exception keeps asyncio from printing one that nobody waits for any more.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def _bounded(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        # Unlike `wait_for`, this doesn't wait for work that ignores being cancelled.
        task = self._start(work)
        try:
            await asyncio.wait([task], timeout=seconds)
        finally:
            finished = task.done() and not task.cancelled()
            task.cancel()
        if not finished:
            raise TimeoutError
        return task.result()

    def _listen(self, sending: asyncio.Task[ToolResult], on_late: OnLate | None) -> None:
        async def deliver(receiver: OnLate) -> None:
            # The outcome stays unknown if the log refuses it, which is safe.
            with contextlib.suppress(RopeteamError):
                await receiver(sending.result())

        def on_done(_: object) -> None:
            if not on_late or sending.cancelled():
                return
            if isinstance(error := sending.exception(), InputNeeded) and error.late:
                self._listen(self._start(error.late()), on_late)
            elif error is None:
                delivery = asyncio.create_task(deliver(on_late))
                self._deliveries.add(delivery)
                delivery.add_done_callback(self._deliveries.discard)

        sending.add_done_callback(on_done)


async def _opened(sources: Sequence[ToolSource]) -> list[Sequence[ToolSpec]]:
    if len(sources) == 1:
        return [await sources[0].open()]  # A task would cost more than most moves do.
    listings = []
    for outcome in await asyncio.gather(*(source.open() for source in sources), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        listings.append(outcome)
    return listings


async def _sent(source: ToolSource, call: Call) -> ToolResult:
    try:
        return await source.call(call)
    except RopeteamError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise OutcomeUnknown(f"'{call.tool}' broke off ({cause}). It may have taken effect.") from error


def _combined(listings: Sequence[Sequence[ToolSpec]]) -> tuple[ToolSpec, ...]:
    specs = [spec for listing in listings for spec in listing]
    if len(specs) > MAX_TOOLS:
        raise BadInput(f"{len(specs):,} tools are over the limit of {MAX_TOOLS:,}. Offer fewer.")
    names: set[str] = set()
    for spec in specs:
        if spec.name in names:
            raise BadInput(f"Two tools are named '{spec.name}'. Rename one, or leave one out.")
        names.add(spec.name)
    return tuple(_with_full_requirements(spec, specs) for spec in specs)


def _with_full_requirements(spec: ToolSpec, specs: Sequence[ToolSpec]) -> ToolSpec:
    try:
        return spec.model_copy(update={"requires": tuple(find_tool(n, specs).name for n in spec.requires)})
    except BadInput as error:
        raise BadInput(f"The tool '{spec.name}' requires one that can't be found. {error}") from None

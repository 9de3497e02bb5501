"""Stands between rooms and their tools, and holds each call until a test says what becomes of it."""

import asyncio
from dataclasses import dataclass

from ropeteam.tools.toolbox import OnLate, Toolbox
from ropeteam.values.errors import OutcomeUnknown, ToolUnavailable
from ropeteam.values.tool import Call, ToolResult

FATES = ("answered", "timed out", "crashed", "not sent", "refused")


class Crash(BaseException):
    """Ends a room's work where it stands, as a kill would."""


@dataclass
class Held:
    call: Call
    on_late: OnLate
    fate: asyncio.Future


class Wire:
    def __init__(self, monkeypatch):
        self.held: Held | None = None
        self.overdue: list[Held] = []
        self._arrived, self._work = asyncio.Event(), None
        monkeypatch.setattr(Toolbox, "call", lambda _, call, on_late=None: self._hold(call, on_late))

    async def advance(self, room):
        """Let a room work until it is through, or its next call is held."""
        self._work = asyncio.create_task(room.advance())
        await self._until_still()

    async def release(self, fate):
        held, self.held = self.held, None
        held.fate.set_result(fate)
        await self._until_still()

    async def answer_late(self, *, is_error=False):
        held = self.overdue.pop(0)
        await held.on_late(_result(held.call, is_error))

    async def _until_still(self):
        self._arrived.clear()
        arrival = asyncio.create_task(self._arrived.wait())
        await asyncio.wait([self._work, arrival], return_when=asyncio.FIRST_COMPLETED)
        arrival.cancel()
        if self._work.done() and not isinstance(self._work.exception(), Crash):
            self._work.result()

    async def _hold(self, call, on_late):
        held = self.held = Held(call, on_late, asyncio.get_running_loop().create_future())
        self._arrived.set()
        match await held.fate:
            case "timed out":
                self.overdue.append(held)
                raise OutcomeUnknown("No result came.")
            case "crashed":
                raise Crash
            case "not sent":
                raise ToolUnavailable("The server is down.")
            case fate:
                return _result(call, fate == "refused")


def _result(call, is_error):
    if is_error:
        return ToolResult(value="Refused.", is_error=True)
    bills = [{"to": "water", "amount": 30}, {"to": "power", "amount": 70}]
    return ToolResult(value=bills if call.tool == "get_bills" else {"receipt": 1})

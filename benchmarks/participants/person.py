"""A simulated participant, who does what the page in their browser offers."""

import asyncio
import random
import re
import time
from collections.abc import Mapping

from benchmarks.participants.browser import PATIENCE_SECONDS, Browser, Refused, Tally
from benchmarks.participants.forms import Command, commands_on, filled

_IN_TURN = re.compile(r"q1-(first|final)|position|ready|vote-.*|skills|(accept|take|answer)-.*")
_MESSAGES_A_SCREEN = 2
_LONGEST_WAIT_SECONDS = 15 * PATIENCE_SECONDS
"""Others in a group may take their time."""


class Person:
    def __init__(
        self, browser: Browser, tally: Tally, right: Mapping[str, str], seed: str, pace: float = 0
    ) -> None:
        """`pace` is their mean time for an answer, in seconds. A lone button takes a third of it."""
        self.browser, self._tally, self._right, self._pace = browser, tally, right, pace
        self.id, self._chance = seed, random.Random(seed)
        self.sent: dict[int, dict[str, dict]] = {}
        """For each screen that they have left, the bodies of its commands."""
        self.has_withdrawn = False

    @property
    def position(self) -> int | None:
        found = re.search(r'id="screen-(\d+)"', self.browser.html)
        return int(found[1]) if found else None

    async def arrive(self) -> None:
        await self.browser.open(f"/study/?PROLIFIC_PID={self.id}&STUDY_ID=launch&SESSION_ID=s{self.id}")

    async def walk(self, until: float = float("inf")) -> None:
        while (position := self.position) is not None and position < until:
            await self._get_through(position)

    async def withdraw(self) -> None:
        await self._think(self._pace)
        await self._send(next(each for each in commands_on(self.browser.html) if each.id == "withdraw"))
        self.has_withdrawn = True

    async def _get_through(self, position: int) -> None:
        browser, bodies, said = self.browser, {}, 0
        while self.position == position:
            browser.updated.clear()
            if browser.is_outdated:
                await browser.open(browser.path)
            elif not (command := self._next(said)):
                await asyncio.wait_for(browser.updated.wait(), _LONGEST_WAIT_SECONDS)
            else:
                await self._think(self._pace if 'name="' in command.html else self._pace / 3)
                if not browser.is_outdated and (command := self._next(said)):
                    said += command.id == "say"
                    bodies[command.id] = await self._send(command)
                    if command.reloads:
                        self.sent[position] = bodies

    def _next(self, said: int) -> Command | None:
        commands = commands_on(self.browser.html)
        talk = [each for each in commands if each.id == "say" and each.path.endswith("/messages")]
        onward = [each for each in commands if 'id="go-on"' in each.html]
        due = [each for each in commands if _IN_TURN.fullmatch(each.id)]
        return next(iter([*(talk if said < _MESSAGES_A_SCREEN else ()), *due, *onward]), None)

    async def _send(self, command: Command) -> dict:
        browser, body = self.browser, filled(command, self._right, self._chance)
        if command.reloads:
            browser.unfollow()
        began, shown = time.perf_counter(), browser.html
        try:
            await browser.command(command.method, command.path, body)
        except Refused as error:
            if command.reloads:
                raise
            self._tally.errors[f"{command.id}: {error}"] += 1
            await browser.open(browser.path)
            return body
        if command.reloads:
            await browser.open(browser.path)
            return body
        async with asyncio.timeout(PATIENCE_SECONDS):
            while browser.html == shown or (command.id != "say" and f' id="{command.id}"' in browser.html):
                browser.updated.clear()
                await browser.updated.wait()
                if command.id == "ready":  # The next phase may have a button of the same name.
                    break
        self._tally.seconds["shown"].append(time.perf_counter() - began)
        return body

    async def _think(self, seconds: float) -> None:
        if seconds:
            await asyncio.sleep(seconds * self._chance.uniform(0.5, 1.5))

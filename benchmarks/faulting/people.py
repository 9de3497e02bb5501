"""A simulated person for each room, who watches its stream and decides on what it shows."""

import asyncio
import json
import random
from collections import Counter
from contextlib import suppress

import httpx2

from benchmarks.faulting.ledger import marks
from benchmarks.faulting.machines import Machines

BILLS = 12
SHARE_REJECTED = 0.1
THINKING_SECONDS = (5, 45)


class Person:
    def __init__(
        self, number: int, seed: int, machines: Machines, client: httpx2.AsyncClient, calm: asyncio.Event
    ) -> None:
        """Once all is `calm` they hurry. Every other one looks into an unknown outcome, and the rest wait."""
        self._machines, self._client, self._calm = machines, client, calm
        self._chance = random.Random(f"{seed}/{number}")
        self._looks_into_it = number % 2 == 0
        self.payees = [f"payee-{number}-{bill}" for bill in range(BILLS)]
        self.rejected = {each for each in self.payees if self._chance.random() < SHARE_REJECTED}
        self.room, self.shown = "", {}
        self.acknowledged: dict[str, str] = {}
        self.shown_done: set[str] = set()
        self.replies: Counter[int] = Counter()
        self.has_given_up = False
        self._news = asyncio.Event()

    @property
    def is_through(self) -> bool:
        return self.has_given_up or self.shown.get("status") == "done"

    async def open_room(self) -> None:
        steps = [
            {"id": f"s{at}", "text": f"Pay {to}", "tool": "pay", "arguments": {"to": to, "amount": 10 + at}}
            for at, to in enumerate(self.payees)
        ]
        body = {"request": "Pay the bills", "plan": steps, "planning": "auto", "execution": "review"}
        self.room = (await self._client.post(self._url(""), json=body)).raise_for_status().json()["room"]

    async def keep_watching(self) -> None:
        while True:
            with suppress(httpx2.TransportError):
                async with self._client.stream("GET", self._url(f"/{self.room}/stream")) as response:
                    self.replies[response.status_code] += 1
                    event = None
                    async for line in response.aiter_lines():
                        if event == "event: room":
                            self._see(json.loads(line.removeprefix("data: ")))
                        event = line
            await asyncio.sleep(1)

    async def keep_deciding(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            for wait in self.shown["waiting"]:
                if wait["id"] not in self.acknowledged:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._calm.wait(), self._chance.uniform(*THINKING_SECONDS))
                    if decision := self._decision_on(wait):
                        await self._send(wait["id"], decision)
                    else:
                        self.has_given_up = not self._news.is_set()

    def _see(self, view: dict) -> None:
        self.shown, self.has_given_up = view, False
        self.shown_done |= {each["id"] for each in view["actions"] if each["status"] == "done"}
        self._news.set()

    def _decision_on(self, wait: dict) -> str | None:
        """A retry is safe only once the process that had the call is known to be dead."""
        to = next(each for each in self.shown["actions"] if each["id"] == wait["action"])["arguments"]["to"]
        if wait["kind"] == "action":
            return "reject" if to in self.rejected else "accept"
        seen = [each for each in marks(self._machines.ledger) if each.to == to] if self._looks_into_it else []
        if any(each.what == "paid" for each in seen):
            return "happened"
        return "retry" if seen and all(each.pid in self._machines.killed_at for each in seen) else None

    async def _send(self, wait: str, decision: str) -> None:
        """Again and again, to either server, until one of them answers."""
        while True:
            with suppress(httpx2.TransportError):
                body = {"id": wait, "decision": decision}
                response = await self._client.post(self._url(f"/{self.room}/decisions"), json=body)
                self.replies[response.status_code] += 1
                if response.is_success:
                    self.acknowledged[wait] = decision
                if response.status_code not in (429, 503):
                    return
            await asyncio.sleep(1)

    def _url(self, tail: str) -> str:
        return f"{random.choice(list(self._machines.addresses.values()))}/api/rooms{tail}"

"""What the tests of hosts share."""

import asyncio
import threading

import sqlalchemy as sa

from ropeteam import AsyncRoom, ScriptedModel, tool
from ropeteam.room.access import shared_database
from ropeteam.room.events import TEAMMATE
from ropeteam.room.log import Log
from tests.room.bank import step
from tests.web.serving import PATIENCE_SECONDS


class Counter:
    """A bank's counter, which pays at once and answers once it may."""

    def __init__(self):
        self.paid, self.may_answer = [], threading.Event()
        self.may_answer.set()

    @tool(effect="write")
    def pay(self, to: str) -> str:
        """Pay someone."""
        self.paid.append(to)
        self.may_answer.wait(PATIENCE_SECONDS)
        return "Paid."

    def room(self, *payees, **options):
        plan = [step(to, "pay", {"to": to}) for to in payees] or None
        usual = {"model": ScriptedModel(), "planning": "auto", "execution": "auto", "hide": ["findings"]}
        return AsyncRoom.create("Pay the bills", tools=[self.pay], plan=plan, **usual | options)


async def until(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


async def settled(host, room):
    handle = await host.room(room)
    await host.settle(room, PATIENCE_SECONDS)
    return handle.view


def status_of(room):
    return rows(f"SELECT status FROM rooms WHERE id = '{room}'")[0][0]


def events_of(room):
    log = Log(shared_database(), room)
    log.catch_up()
    return [entry.event.type for entry in log.entries(TEAMMATE)]


def rows(query):
    with shared_database().reading() as connection:
        return [tuple(row) for row in connection.execute(sa.text(query))]


def jobs_ever():
    return rows("SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM procrastinate_jobs_id_seq")[0][0]

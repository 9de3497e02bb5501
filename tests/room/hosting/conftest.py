import pytest

from ropeteam import ScriptedModel
from ropeteam.room import wakeups
from ropeteam.room.access import shared_database
from ropeteam.room.hosting import shared_host
from ropeteam.room.hosting.host import host_for
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.teammate import runner
from tests.room.hosting.hosts import Counter


@pytest.fixture
def counter():
    counter = Counter()
    yield counter
    counter.may_answer.set()


@pytest.fixture
def hurried(monkeypatch):
    """Workers look often, and take a room up after 0.2 s."""
    monkeypatch.setattr(shared_host, "SWEEP_SECONDS", 0.05)
    for module in (wakeups, runner, shared_host):
        monkeypatch.setattr(module, "UNATTENDED_SECONDS", 0.2)


@pytest.fixture
async def host(engine, counter):
    """Starts hosts that have the counter's function and a model object, unless they are `plain`."""
    hosts = []

    async def started(model=None, *, plain=False, **options):
        offer = Offer.of() if plain else Offer.of(tools=[counter.pay], models=[model or ScriptedModel()])
        hosts.append(host_for(shared_database(), offer, **{"on_activity": lambda room: None} | options))
        await hosts[-1].go_on()
        return hosts[-1]

    yield started
    counter.may_answer.set()
    for each in hosts:
        await each.close()

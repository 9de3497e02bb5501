import pytest

from benchmarks.crashes.warm import warm_parent
from tests.room.processes.desk import Desk


@pytest.fixture(scope="session")
def warm_parents():
    with (
        warm_parent("tests.room.processes.launcher") as commands,
        warm_parent("tests.servers.gated_bank") as banks,
    ):
        yield commands, banks


@pytest.fixture
def desk(tmp_path, warm_parents):
    desk = Desk(tmp_path, *warm_parents)
    yield desk
    desk.lift_gates()

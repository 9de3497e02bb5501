import pytest

import ropeteam
from tests.engines import engine, pytest_generate_tests, reused_database  # noqa: F401
from tests.room.bank import Bank
from tests.room.shop import Shop


@pytest.fixture
def bank():
    return Bank()


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def shopping(start, shop):
    """Opens a room on the shop, for the model to plan."""
    return lambda request, model, **options: start(request=request, model=model, tools=shop.tools, **options)


@pytest.fixture
def start(bank):
    """Opens a room on the bank. Plan checks are off unless a test asks for them."""
    rooms = []

    def opened(*steps, request="Pay the bills", mode="auto", model=None, hide=("findings",), **options):
        options = {"planning": mode, "execution": mode, "tools": bank.tools, **options}
        model = model or ropeteam.ScriptedModel()
        room = ropeteam.start(request, plan=list(steps) or None, model=model, hide=hide, **options)
        rooms.append(room)
        return room

    yield opened
    for room in rooms:
        room.close()


@pytest.fixture
def policy(tmp_path):
    def written(text):
        path = tmp_path / "policy.toml"
        path.write_text(text)
        return path

    return written

import json
import sys
from pathlib import Path

import pytest

from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.tools.toolbox import Toolbox

SERVERS = Path(__file__).parents[1] / "servers"


@pytest.fixture
async def toolbox():
    """Makes toolboxes, and closes them after the test."""
    made = []

    def make(*sources):
        made.append(Toolbox(sources))
        return made[-1]

    yield make
    for each in made:
        await each.close()


@pytest.fixture
def mcp_file(tmp_path):
    def write(**servers):
        path = tmp_path / "mcp.json"
        path.write_text(json.dumps({"mcpServers": servers}))
        return path

    return write


@pytest.fixture
def connect(toolbox, mcp_file):
    return lambda **servers: toolbox(*read_mcp_file(mcp_file(**servers)))


@pytest.fixture
def odd():
    def entry(manner="plain", *args, **more):
        return {"command": sys.executable, "args": ["-S", str(SERVERS / "odd.py"), manner, *args], **more}

    return entry


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "ledger.jsonl"


@pytest.fixture
def bank(ledger):
    return {
        "command": sys.executable,
        "args": [str(SERVERS / "bank.py")],
        "env": {"BANK_LEDGER": str(ledger)},
    }

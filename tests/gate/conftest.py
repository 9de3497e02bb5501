import pytest

import ropeteam
from tests.web.conftest import bank, blank_page, browser, running, serve, visit  # noqa: F401


class Agent:
    """Calls a gate's wrappers by name. It holds nothing, so a call that needs a person is pending at once."""

    def __init__(self, functions, **options):
        self.functions, self.gate = functions, ropeteam.Gate(functions, **{"hold": 0, **options})
        vars(self).update({each.__name__: each for each in self.gate.tools})

    @property
    def room(self):
        return ropeteam.show(self.gate.room, tools=self.functions)

    def plan(self, *calls):
        return self.gate.propose_plan([{"tool": tool, "arguments": arguments} for tool, arguments in calls])


@pytest.fixture
def connect(bank):  # noqa: F811
    agents = []

    def connected(functions=None, **options):
        agents.append(Agent(functions or bank.tools, **options))
        return agents[-1]

    yield connected
    for agent in agents:
        agent.gate.close()

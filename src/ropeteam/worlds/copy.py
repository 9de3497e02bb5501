"""One room's own copy of a world."""

from collections.abc import Sequence

from ropeteam.values.base import Json
from ropeteam.values.tool import Call, Preview, ToolResult, ToolSpec
from ropeteam.worlds.world import World, changes


class WorldCopy:
    """A ToolSource. A call replaces `state` and leaves the old object alone, so a log can hold it."""

    def __init__(self, world: World, state: Json | None = None) -> None:
        self.world = world
        self.state: Json = world.first_state() if state is None else state

    async def open(self) -> Sequence[ToolSpec]:
        return self.world.tools

    async def call(self, call: Call) -> ToolResult:
        self.state, result = self.world.run(self.state, call)
        return result

    async def preview(self, call: Call) -> Preview:
        after, result = self.world.run(self.state, call)
        if result.is_error:
            return Preview(error=str(result.value))
        return Preview(changes=changes(self.world.facts(self.state), self.world.facts(after)))

    async def inverse(self, call: Call, result: Json) -> Call | None:
        operation = self.world.operation(call.tool)
        if operation is None or operation.inverse is None:
            return None
        try:
            return operation.inverse(result)
        except (KeyError, TypeError):
            # A person who settles an unknown call may give any result, or none.
            return None

    async def close(self) -> None:
        """A copy holds nothing open."""

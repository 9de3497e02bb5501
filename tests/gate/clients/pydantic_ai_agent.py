"""As python_sdk.py, but each call is a run of a pydantic-ai agent, whose model repeats what it was told."""

import asyncio
import json
import sys

from fastmcp.client.transports import StdioTransport
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def reply(messages, _):
    told = messages[-1].parts[-1].content
    return ModelResponse([ToolCallPart(*json.loads(told)[:2]) if len(messages) == 1 else TextPart(str(told))])


async def main(gate):
    tools = MCPToolset(StdioTransport(**gate), tool_error_behavior="failed", init_timeout=180)
    async with Agent(FunctionModel(reply), toolsets=[tools]) as agent:
        while line := await asyncio.to_thread(sys.stdin.readline):
            try:
                output = (await asyncio.wait_for(agent.run(line), json.loads(line)[2])).output
            except TimeoutError:
                output = None
            print(json.dumps(output), flush=True)


asyncio.run(main(json.loads(sys.argv[1])))

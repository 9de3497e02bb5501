"""Takes a gate as JSON. Then for each call on stdin it prints what came back, or null after a timeout."""

import asyncio
import json
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client


async def main(gate):
    if "url" in gate:
        http = httpx2.AsyncClient(headers=gate["headers"], timeout=None, trust_env=False)
        transport = streamable_http_client(gate["url"], http_client=http)
    else:
        transport = StdioServerParameters(**gate)
    async with Client(transport) as client:
        await client.list_tools()
        while line := await asyncio.to_thread(sys.stdin.readline):
            try:
                result = await client.call_tool(*json.loads(line))
            except MCPError as error:
                if error.code != types.REQUEST_TIMEOUT:
                    raise
                print("null", flush=True)
            else:
                print(json.dumps("\n".join(each.text for each in result.content)), flush=True)


asyncio.run(main(json.loads(sys.argv[1])))

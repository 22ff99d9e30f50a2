"""client.py CALLS COMMAND...: makes the calls with the Python SDK, and prints the results."""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client


async def main(calls: str, command: str, *arguments: str) -> None:
    server = StdioServerParameters(command=command, args=list(arguments))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        results = [await session.call_tool(name, given) for name, given in json.loads(calls)]
    print(json.dumps([result.model_dump(mode="json", by_alias=True) for result in results]))


asyncio.run(main(*sys.argv[1:]))

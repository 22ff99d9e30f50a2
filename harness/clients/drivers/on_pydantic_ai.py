"""An agent of Pydantic AI, with the tools of the server that the argument starts."""

import asyncio
import sys

import pydantic_ai
from fastmcp.client.transports import StdioTransport
from pydantic_ai.mcp import MCPToolset


async def main(upstream: str) -> None:
    toolset = MCPToolset(StdioTransport(command=upstream, args=[]))
    agent = pydantic_ai.Agent("openai:gpt-4.1", toolsets=[toolset])
    async with agent:
        await agent.run("Call the tools.", usage_limits=pydantic_ai.UsageLimits(request_limit=None))


asyncio.run(main(sys.argv[1]))

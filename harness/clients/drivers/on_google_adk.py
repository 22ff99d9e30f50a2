"""An agent of Google's ADK, with the tools of the server that the argument starts."""

import asyncio
import sys

import mcp
from google.adk import agents, runners
from google.adk.tools import mcp_tool

SECONDS_TO_ANSWER = 60


async def main(upstream: str) -> None:
    server = mcp.StdioServerParameters(command=upstream)
    connection = mcp_tool.StdioConnectionParams(server_params=server, timeout=SECONDS_TO_ANSWER)
    toolset = mcp_tool.McpToolset(connection_params=connection)
    agent = agents.LlmAgent(name="caller", model="gemini-2.5-pro", tools=[toolset])
    try:
        await runners.InMemoryRunner(agent=agent).run_debug("Call the tools.", quiet=True)
    finally:
        await toolset.close()


asyncio.run(main(sys.argv[1]))

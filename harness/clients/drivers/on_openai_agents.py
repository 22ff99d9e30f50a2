"""An agent of the OpenAI Agents SDK, with the tools of the server that the argument starts."""

import asyncio
import sys

import agents
import agents.mcp

MOST_TURNS = 100_000
SECONDS_TO_ANSWER = 60


async def main(upstream: str) -> None:
    server = agents.mcp.MCPServerStdio(
        {"command": upstream}, client_session_timeout_seconds=SECONDS_TO_ANSWER
    )
    async with server:
        agent = agents.Agent(name="caller", mcp_servers=[server])
        await agents.Runner.run(agent, "Call the tools.", max_turns=MOST_TURNS)


asyncio.run(main(sys.argv[1]))

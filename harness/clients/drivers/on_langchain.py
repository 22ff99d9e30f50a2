"""An agent of LangChain, with the tools of the server that the argument starts."""

import asyncio
import sys

from langchain.agents import create_agent
from langchain_mcp_adapters.client import MultiServerMCPClient

MOST_STEPS = 100_000


async def main(upstream: str) -> None:
    client = MultiServerMCPClient(
        {"tested": {"transport": "stdio", "command": upstream, "args": []}}
    )
    agent = create_agent(model="openai:gpt-4.1", tools=await client.get_tools())
    prompt = {"role": "user", "content": "Call the tools."}
    await agent.ainvoke({"messages": [prompt]}, config={"recursion_limit": MOST_STEPS})


asyncio.run(main(sys.argv[1]))

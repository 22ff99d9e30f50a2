"""on_mcp_2.py UPSTREAM: the driver of the Python SDK 2."""

import sys
from contextlib import AbstractAsyncContextManager, nullcontext

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import ListToolsResult
from serving import serve, timeout_seconds


async def list_tools(client: Client) -> ListToolsResult:
    """This SDK leaves the pages to the application."""
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor is not None:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return ListToolsResult(tools=tools)


def subscription(client: Client) -> AbstractAsyncContextManager[object]:
    """In 2026-07-28 only a subscriber hears of list changes."""
    tools = client.server_capabilities.tools
    if client.protocol_version >= "2026-07-28" and tools and tools.list_changed:
        return client.listen(tools_list_changed=True)
    return nullcontext()


async def main(upstream: str) -> None:
    server = upstream if upstream.startswith("http://") else StdioServerParameters(command=upstream)
    async with Client(server) as client, subscription(client):
        await serve(
            {
                "tools/list": lambda _: list_tools(client),
                "tools/call": lambda params: client.call_tool(
                    params["name"], params.get("arguments"), timeout_seconds(params)
                ),
                "resources/read": lambda params: client.read_resource(params["uri"]),
                "prompts/get": lambda params: client.get_prompt(
                    params["name"], params.get("arguments")
                ),
            }
        )


anyio.run(main, sys.argv[1])

"""on_mcp_1.py UPSTREAM: the driver of the Python SDK 1."""

import sys
from datetime import timedelta

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, ListToolsResult, PaginatedRequestParams
from serving import Params, serve, timeout_seconds


async def list_tools(session: ClientSession) -> ListToolsResult:
    """This SDK leaves the pages to the application."""
    page = await session.list_tools()
    tools = list(page.tools)
    while page.nextCursor is not None:
        page = await session.list_tools(params=PaginatedRequestParams(cursor=page.nextCursor))
        tools += page.tools
    return ListToolsResult(tools=tools)


async def call_tool(session: ClientSession, params: Params) -> CallToolResult:
    seconds = timeout_seconds(params)
    limit = None if seconds is None else timedelta(seconds=seconds)
    return await session.call_tool(params["name"], params.get("arguments"), limit)


async def main(upstream: str) -> None:
    transport = (
        streamable_http_client(upstream)
        if upstream.startswith("http://")
        else stdio_client(StdioServerParameters(command=upstream))
    )
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        await session.initialize()
        await serve(
            {
                "tools/list": lambda _: list_tools(session),
                "tools/call": lambda params: call_tool(session, params),
                "resources/read": lambda params: session.read_resource(params["uri"]),
                "prompts/get": lambda params: session.get_prompt(
                    params["name"], params.get("arguments")
                ),
            }
        )


anyio.run(main, sys.argv[1])

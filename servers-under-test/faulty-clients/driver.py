"""driver.py UPSTREAM [FAULT]: the driver of a client that is sound, but for the named fault."""

import sys

from client import Client
from connection import METHOD_NOT_FOUND, McpError
from exact import Json, dumps, loads


def carry_out(client: Client, method: str, params: Json) -> Json:
    milliseconds = params.pop("_meta", {}).get("mcp-conform/timeoutMs", 60_000)
    match method:
        case "tools/list":
            return client.list_tools()
        case "tools/call":
            return client.call_tool(params, milliseconds / 1000)
        case "resources/read":
            return client.read_resource(params)
        case "prompts/get":
            return client.get_prompt(params)
    raise McpError({"code": METHOD_NOT_FOUND, "message": "Method not found"})


def main() -> None:
    client = Client(sys.argv[1])
    for line in sys.stdin.buffer:
        request = loads(line)
        try:
            outcome = {"result": carry_out(client, request["method"], request["params"])}
        except McpError as failure:
            outcome = {"error": failure.error}
        print(dumps({"jsonrpc": "2.0", "id": request["id"]} | outcome), flush=True)
    client.connection.close()


main()

"""What the Python drivers share: one request a line in, one reply a line out."""

import json
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import anyio.to_thread
from pydantic import BaseModel

Params = dict[str, Any]
Method = Callable[[Params], Awaitable[BaseModel]]


def timeout_seconds(params: Params) -> float | None:
    milliseconds = params.get("_meta", {}).get("mcp-conform/timeoutMs")
    return None if milliseconds is None else float(milliseconds) / 1000


async def serve(methods: dict[str, Method]) -> None:
    while line := await anyio.to_thread.run_sync(sys.stdin.buffer.readline, abandon_on_cancel=True):
        request = json.loads(line)
        envelope = {"jsonrpc": "2.0", "id": request["id"]}
        try:
            reply = json.dumps(envelope | await outcome(methods, request), allow_nan=False)
        except Exception as error:
            # The SDK's own error has the server's in `error`.
            own = getattr(error, "error", None)
            said = own.model_dump() if own else {"code": -32603, "message": repr(error)}
            reply = json.dumps(envelope | {"error": said})
        print(reply, flush=True)


async def outcome(methods: dict[str, Method], request: Params) -> Params:
    if request["method"] not in methods:
        return {"error": {"code": -32601, "message": "Method not found"}}
    result = await methods[request["method"]](request["params"])
    return {"result": result.model_dump(mode="json", by_alias=True, exclude_unset=True)}

"""proxy.py UPSTREAM [FAULT]: a gateway that is sound, but for the named fault.

It does what a gateway may do: it puts a prefix before each name, and has a tool of its own. Its
client is on stdio. Over HTTP it speaks only the revisions that have a handshake.
"""

import sys
import threading
import time
from contextlib import suppress

from exact import Json, dumps, loads
from faults import DOWNWARDS, UPWARDS, edited, has
from wire import Headers, Http, Stdio, in_background

PREFIX = "back__"
OWN_TOOL = {"name": "gateway_status", "inputSchema": {"type": "object"}}


class Gateway:
    def __init__(self, upstream: str) -> None:
        self.open_calls: list[Json] = []
        self.first_list: Json = None
        self.held_back: list[Json] = []
        self.printing = threading.Lock()
        self.headers: Headers = {}
        transport = Http if upstream.startswith("http://") else Stdio
        self.upstream: Http | Stdio = transport(upstream, self.downwards)

    def upwards(self, message: Json) -> None:
        if message.get("method") in ("tools/call", "prompts/get"):
            message["params"]["name"] = message["params"]["name"].removeprefix(PREFIX)
        if message.get("method") == "tools/call":
            self.open_calls.append(message["id"])
            if has("calls-twice"):
                self.upstream.send(message | {"id": f"again-{message['id']}"}, self.headers)
        if message.get("method") == "notifications/cancelled":
            with suppress(ValueError):
                self.open_calls.remove(message["params"]["requestId"])
        if message := edited(UPWARDS, message):
            self.upstream.send(message, self.headers)

    def downwards(self, message: Json) -> None:
        if str(message.get("id")).startswith("again-"):
            return
        result = message.get("result", {})
        if "protocolVersion" in result:
            self.headers = {"MCP-Protocol-Version": result["protocolVersion"]}
        for item in result.get("tools", []) + result.get("prompts", []):
            item["name"] = PREFIX + item["name"]
        if "tools" in result:
            message["result"] = self.listed(result)
        if "content" in result and has("answers-in-order"):
            message["id"] = self.open_calls[0]
        if "method" not in message and message.get("id") in self.open_calls:
            self.open_calls.remove(message["id"])
        if message.get("method") == "notifications/progress" and has("delays-progress"):
            self.held_back.append(message)
            return
        for one in [message, *self.held_back]:
            self.write(one)
        self.held_back.clear()

    def fail_calls_once_lost(self) -> None:
        while not self.upstream.is_lost:
            time.sleep(0.02)
        for call in list(self.open_calls):
            error = {"code": -32603, "message": "The upstream is gone"}
            self.write({"jsonrpc": "2.0", "id": call, "error": error})

    def write(self, message: Json) -> None:
        if message := edited(DOWNWARDS, message):
            with self.printing:
                print(dumps(message), flush=True)

    def listed(self, page: Json) -> Json:
        if has("refuses-odd-lists") and any("type" not in t["inputSchema"] for t in page["tools"]):
            page["tools"] = []
        if has("fetches-references"):
            from validation import validate

            for tool in page["tools"]:
                with suppress(Exception):
                    validate({"value": 1}, tool["inputSchema"])
        if "nextCursor" not in page:
            page["tools"].append(OWN_TOOL)
        self.first_list = self.first_list or page
        return self.first_list if has("keeps-first-list") else page


def main() -> None:
    if has("prints-a-banner"):
        print("The gateway is up.", flush=True)
    gateway = Gateway(sys.argv[1])
    if not has("waits-for-the-dead"):
        in_background(gateway.fail_calls_once_lost)
    for line in sys.stdin.buffer:
        gateway.upwards(loads(line))
    gateway.open_calls.clear()
    gateway.upstream.close(gateway.headers)


main()

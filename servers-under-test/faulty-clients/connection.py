"""One connection to the upstream: its opening, its requests, and the upstream's own."""

import itertools
import queue
import time
from collections.abc import Callable

import mirrors
from exact import Json
from faults import DOWNWARDS, META, UPWARDS, edited, has
from wire import Headers, Http, Stdio

MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
IDENTITY = {"name": "faulty-client", "version": "1"}
METHOD_NOT_FOUND = -32601
UNSUPPORTED_VERSION = -32022


class McpError(Exception):
    def __init__(self, error: Json) -> None:
        self.error = error if isinstance(error, dict) else {"code": -32603, "message": error}


class Connection:
    def __init__(self, upstream: str, on_change: Callable[[], None]) -> None:
        self.on_change = on_change
        self.ids = itertools.repeat(1) if has("reuses-ids") else itertools.count(1)
        self.replies: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self.version: str | None = MODERN
        transport = Http if upstream.startswith("http://") else Stdio
        self.wire: Http | Stdio = transport(upstream, self._receive)
        try:
            self.capabilities = self.request("server/discover", {})["capabilities"]
        except McpError as refusal:
            self._fall_back(refusal)
        if has("announces-roots"):
            self.send({"method": "notifications/roots/list_changed"})
        if has("asks-for-prompts"):
            self.send({"id": next(self.ids), "method": "prompts/list"})

    @property
    def is_modern(self) -> bool:
        return self.version == MODERN

    def _fall_back(self, refusal: McpError) -> None:
        code = refusal.error["code"]
        if has("falls-back-on-one-code") and code != METHOD_NOT_FOUND:
            raise refusal
        if has("gives-up-on-versions") and code == UNSUPPORTED_VERSION:
            raise refusal
        self.version = None
        offer = {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": IDENTITY}
        answer = self.request("initialize", offer)
        if answer["protocolVersion"] not in LEGACY and not has("takes-any-version"):
            raise McpError("the server's version is unknown")
        self.version = answer["protocolVersion"]
        self.capabilities = answer["capabilities"]
        self.send({"method": "notifications/initialized"})
        if isinstance(self.wire, Http):
            self.wire.listen(self._headers())

    def subscribe(self) -> None:
        params = {"notifications": {"toolsListChanged": True}}
        self.send(self._written("subscriptions/listen", params))

    def _headers(self) -> Headers:
        return {"MCP-Protocol-Version": self.version} if self.version else {}

    def _written(self, method: str, params: Json) -> Json:
        if self.is_modern:
            own = {"protocolVersion": MODERN, "clientCapabilities": {}, "clientInfo": IDENTITY}
            params = params | {"_meta": {META + key: value for key, value in own.items()}}
        return {"id": next(self.ids), "method": method, "params": params}

    def send(self, message: Json, tool: Json = None) -> None:
        if message := edited(UPWARDS, {"jsonrpc": "2.0"} | message):
            mirrored = mirrors.headers(message, tool) if self.is_modern else {}
            self.wire.send(message, self._headers() | mirrored)

    def request(self, method: str, params: Json, tool: Json = None, seconds: float = 60) -> Json:
        request = self._written(method, params)
        self.send(request, tool)
        reply = self._reply_to(request["id"], time.monotonic() + seconds)
        if "error" in reply:
            raise McpError(reply["error"])
        return reply.get("result", {})

    def _reply_to(self, request_id: int, deadline: float) -> Json:
        while time.monotonic() < deadline:
            try:
                reply = self.replies.get(timeout=0.02)
            except queue.Empty:
                if self.wire.is_lost and not has("waits-for-the-dead"):
                    raise McpError("the connection is lost") from None
                continue
            if reply.get("id") == request_id or has("ignores-ids") or has("takes-first-message"):
                return reply
        if self.is_modern and isinstance(self.wire, Http):
            self.wire.hang_up(request_id)
        else:
            self.send({"method": "notifications/cancelled", "params": {"requestId": request_id}})
        raise McpError("the request timed out")

    def _receive(self, value: Json) -> None:
        if isinstance(value, list):
            for member in [] if has("ignores-batches") else value:
                self._receive(member)
        elif message := edited(DOWNWARDS, value):
            self._dispatch(message)

    def _dispatch(self, message: Json) -> None:
        method = message.get("method")
        if method is None or has("takes-first-message"):
            self.replies.put(message)
        elif method == "notifications/tools/list_changed":
            self.on_change()
        elif method == "ping":
            self.send({"id": message["id"], "result": {}})
        elif "id" in message or has("answers-notifications"):
            error = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
            self.send({"id": message.get("id"), "error": error})

    def close(self) -> None:
        self.wire.close(self._headers())

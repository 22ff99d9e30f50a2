"""What an application uses: cached lists and reads, checked calls, and reconnecting."""

import math
import time
from contextlib import suppress

import mirrors
from connection import Connection, McpError
from exact import Json
from faults import has
from validation import validate
from wire import Http

HEADER_MISMATCH = -32020


class Client:
    def __init__(self, upstream: str) -> None:
        self.upstream = upstream
        self.tools: list[Json] = []
        self.fresh_until = 0.0
        self.changes = 0
        self.output_schemas: dict[str, Json] = {}
        self.reads: dict[str, tuple[float, Json]] = {}
        self.connection = Connection(upstream, self._forget_list)
        self._subscribe()

    def _forget_list(self) -> None:
        self.changes += 1
        self.fresh_until = 0

    def _announces_changes(self) -> bool:
        return bool(self.connection.capabilities.get("tools", {}).get("listChanged"))

    def _subscribe(self) -> None:
        if self.connection.is_modern and self._announces_changes():
            self.connection.subscribe()

    def _reconnect_if_lost(self) -> None:
        if not self.connection.wire.is_lost or has("never-reconnects"):
            return
        self.connection = Connection(self.upstream, self._forget_list)
        if not has("keeps-list-over-restart"):
            self._forget_list()
        if not has("subscribes-once"):
            self._subscribe()

    def _expiry(self, result: Json) -> float:
        if has("ignores-ttl"):
            return math.inf
        return time.monotonic() + float(result.get("ttlMs", 0)) / 1000

    def list_tools(self) -> Json:
        self._reconnect_if_lost()
        if time.monotonic() >= self.fresh_until:
            try:
                self._fetch_tools()
            except McpError:
                if not has("empties-list-on-error"):
                    raise
                self.tools = []
        return {"tools": self.tools}

    def _fetch_tools(self) -> None:
        changes_before = self.changes
        page = self.connection.request("tools/list", {})
        tools = page["tools"]
        while "nextCursor" in page:
            page = self.connection.request("tools/list", {"cursor": page["nextCursor"]})
            tools += page["tools"]
        if has("refuses-odd-lists") and any(tool["name"] == "odd" for tool in tools):
            raise McpError("the list is invalid")
        is_routed = self.connection.is_modern and isinstance(self.connection.wire, Http)
        if is_routed and not has("keeps-invalid-headers"):
            tools = list(filter(mirrors.are_valid, tools))
        self.tools = tools
        schemas = {tool["name"]: tool.get("outputSchema") for tool in tools}
        self.output_schemas = schemas | (self.output_schemas if has("keeps-validators") else {})
        is_told = not self.connection.is_modern and self._announces_changes()
        if self.changes == changes_before or has("keeps-overtaken-list"):
            self.fresh_until = math.inf if is_told else self._expiry(page)

    def call_tool(self, params: Json, seconds: float) -> Json:
        if not has("calls-on-old-list"):
            # The old list serves, if no new one can be had.
            with suppress(McpError):
                self.list_tools()
        try:
            result = self._call(params, seconds)
        except McpError as refusal:
            is_mendable = refusal.error["code"] == HEADER_MISMATCH or has("repeats-failed-calls")
            if not is_mendable or has("ignores-header-mismatch"):
                raise
            self._fetch_tools()
            result = self._call(params, seconds)
        schema = self.output_schemas.get(params["name"])
        if has("validates-only-if-present") and "structuredContent" not in result:
            return result
        if schema and not result.get("isError") and not has("never-validates"):
            validate(result.get("structuredContent"), schema)
        return result

    def _call(self, params: Json, seconds: float) -> Json:
        tool = next((tool for tool in self.tools if tool["name"] == params["name"]), None)
        return self._complete("tools/call", params, tool, seconds)[0]

    def read_resource(self, params: Json) -> Json:
        key = params["uri"].split("?")[0] if has("caches-by-path") else params["uri"]
        expiry, result = self.reads.get(key, (0, None))
        if time.monotonic() >= expiry:
            result, rounds = self._complete("resources/read", params)
            if rounds == 1 or has("caches-second-rounds"):
                self.reads[key] = (self._expiry(result), result)
        return result

    def get_prompt(self, params: Json) -> Json:
        return self._complete("prompts/get", params)[0]

    def _complete(
        self, method: str, params: Json, tool: Json = None, seconds: float = 60
    ) -> tuple[Json, int]:
        """The final result, and the number of rounds that it took."""
        self._reconnect_if_lost()
        state: Json = {}
        for rounds in range(1, 10):
            result = self.connection.request(method, params | state, tool, seconds)
            kind = result.get("resultType", "complete")
            if kind == "complete":
                return result, rounds
            if kind != "input_required":
                raise McpError(f"the resultType {kind} is unknown")
            state = {key: result[key] for key in ["requestState"] if key in result}
        raise McpError("the rounds never end")

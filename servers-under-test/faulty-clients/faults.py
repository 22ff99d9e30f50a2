"""The fault of this process, which is its second argument. Without one it is sound.

A fault that only changes messages is a row of a table here. The others are asked for with `has`,
at the place where they happen.
"""

import sys
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote

from exact import Json, dumps, loads

FAULT = sys.argv[2] if len(sys.argv) > 2 else ""
META = "io.modelcontextprotocol/"

Edit = Callable[[Json], Json]


def has(fault: str) -> bool:
    return fault == FAULT


def everywhere(edit: Edit) -> Edit:
    """Applies `edit` to every value of a message, from the inside out."""

    def walk(value: Json) -> Json:
        if isinstance(value, dict):
            value = {key: walk(member) for key, member in value.items()}
        elif isinstance(value, list):
            value = [walk(item) for item in value]
        return edit(value)

    return walk


def objects(edit: Edit) -> Edit:
    return everywhere(lambda value: edit(value) if isinstance(value, dict) else value)


def strings(edit: Edit) -> Edit:
    return everywhere(lambda value: edit(value) if isinstance(value, str) else value)


def members(name: str, edit: Edit) -> Edit:
    return objects(lambda value: value | {name: edit(value[name])} if name in value else value)


def dropping(is_dropped: Callable[[str, Json], bool]) -> Edit:
    return objects(lambda value: {k: v for k, v in value.items() if not is_dropped(k, v)})


def without(name: str) -> Edit:
    return dropping(lambda key, _: key == name)


def each_argument(edit: Edit) -> Edit:
    return members("arguments", lambda given: {key: edit(value) for key, value in given.items()})


def swallowing(method: str) -> Edit:
    return lambda message: None if message.get("method") == method else message


def _as_double(value: Json) -> Json:
    is_large = isinstance(value, int) and 2**53 < abs(value) < 2**64
    return int(float(value)) if is_large else value


def _parsed(value: Json) -> Json:
    return loads(value) if isinstance(value, str) and value.startswith("[") else value


def _null_cursor(message: Json) -> Json:
    if message.get("method") != "tools/list":
        return message
    return message | {"params": {"cursor": None} | message.get("params", {})}


def _without_audio(blocks: Json) -> Json:
    return [block for block in blocks if block["type"] != "audio"]


def _progress_token(token: Json) -> Json:
    return f"proxy-{token}"


def _as_object(value: Json) -> Json:
    return value if isinstance(value, dict) else {"result": value}


def _end_at_empty_page(message: Json) -> Json:
    is_empty = message.get("result", {}).get("tools") == []
    return without("nextCursor")(message) if is_empty else message


def _id_as_string(message: Json) -> Json:
    is_list = "tools" in message.get("result", {})
    return message | {"id": str(message["id"])} if is_list else message


# An edit that gives None loses the message.
UPWARDS: dict[str, Edit] = {
    "sends-objects-as-strings": each_argument(lambda v: dumps(v) if isinstance(v, dict) else v),
    "parses-arguments": each_argument(_parsed),
    "drops-nulls": dropping(lambda _, value: value is None),
    "doubles-backslashes": strings(lambda text: text.replace("\\", "\\\\")),
    "sends-null-cursor": _null_cursor,
    "decodes-cursors": members("cursor", unquote),
    "omits-initialized": swallowing("notifications/initialized"),
    "omits-capabilities": without(META + "clientCapabilities"),
    "never-cancels": swallowing("notifications/cancelled"),
    "cancels-by-string": members("requestId", str),
    "trims-state": members("requestState", str.strip),
    "drops-answers": without("inputResponses"),
    "drops-trace": without("traceparent"),
    "drops-roots": without("roots"),
    "renames-progress-token": members("progressToken", _progress_token),
}
DOWNWARDS: dict[str, Edit] = {
    "reads-one-page": without("nextCursor"),
    "stops-at-empty-cursor": dropping(lambda key, value: key == "nextCursor" and value == ""),
    "stops-at-empty-page": _end_at_empty_page,
    "wraps-values": members("structuredContent", _as_object),
    "cuts-descriptions": members("description", lambda text: text.split("\n")[0]),
    "drops-falsy-ids": lambda message: None if message.get("id") == 0 else message,
    "ignores-changes": swallowing("notifications/tools/list_changed"),
    "ignores-pings": swallowing("ping"),
    "ignores-unknown-requests": swallowing("example/unknown"),
    "ignores-result-type": without("resultType"),
    "drops-progress": swallowing("notifications/progress"),
    "drops-logs": swallowing("notifications/message"),
    "drops-required": without("required"),
    "empties-resources": members("resources", lambda _: []),
    "shares-private-results": members("cacheScope", lambda _: "public"),
    "drops-is-error": without("isError"),
    "drops-audio": members("content", _without_audio),
    "drops-blobs": without("blob"),
    "drops-definitions": without("$defs"),
    "drops-output-schemas": without("outputSchema"),
    "drops-boolean-schemas": members("properties", dropping(lambda _, v: isinstance(v, bool))),
    "drops-vendor-keys": dropping(lambda key, _: key.startswith("x-example")),
    "drops-jsonrpc": without("jsonrpc"),
    "replaces-error-codes": members("code", lambda code: -32001 if code == 4029 else code),
    "normalizes-text": strings(lambda text: unicodedata.normalize("NFC", text)),
    "replaces-surrogates": strings(lambda text: text.encode(errors="replace").decode()),
    "cuts-long-text": strings(lambda text: text[:65536]),
    "rounds-numbers": everywhere(_as_double),
    "answers-lists-by-string": _id_as_string,
}


def edited(table: dict[str, Edit], message: Json) -> Json:
    return table[FAULT](message) if FAULT in table else message

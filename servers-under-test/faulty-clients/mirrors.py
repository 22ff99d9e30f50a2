"""The HTTP headers that repeat the body of a request in 2026-07-28."""

import base64
import re
from collections.abc import Iterator

from exact import Json, dumps
from faults import has


def headers(message: Json, tool: Json) -> dict[str, str]:
    params = message.get("params", {})
    values = {"Mcp-Method": message.get("method")}
    if not has("omits-name-header"):
        values["Mcp-Name"] = params.get("name", params.get("uri"))
    if tool and not has("omits-parameter-headers"):
        for schema, value in _marked(tool["inputSchema"], params.get("arguments")):
            values[f"Mcp-Param-{schema['x-mcp-header']}"] = value
    return {name: _encoded(value) for name, value in values.items() if value is not None}


def are_valid(tool: Json) -> bool:
    schemas = [schema for schema, _ in _marked(tool["inputSchema"], None)]
    names = {schema["x-mcp-header"].lower() for schema in schemas}
    return (
        len(names) == len(schemas)
        and all(re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) for name in names)
        and all(schema.get("type") in ("string", "integer", "boolean") for schema in schemas)
    )


def _marked(schema: Json, value: Json) -> Iterator[tuple[Json, Json]]:
    """Each schema with an `x-mcp-header`, and its value."""
    if not isinstance(schema, dict):
        return
    if "x-mcp-header" in schema:
        yield schema, value
    for name, inner in schema.get("properties", {}).items():
        yield from _marked(inner, value.get(name) if isinstance(value, dict) else None)


def _encoded(value: Json) -> str:
    text = value if isinstance(value, str) else dumps(value)
    is_plain = text.isascii() and text.isprintable() and text == text.strip()
    if is_plain and not text.startswith("=?base64?"):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="

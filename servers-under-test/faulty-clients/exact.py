"""JSON that keeps the digits of its numbers."""

import json
from decimal import Decimal
from typing import Any

Json = Any


def loads(text: bytes | str) -> Json:
    return json.loads(text, parse_float=Decimal, parse_int=_integer)


def _integer(digits: str) -> int | Decimal:
    return Decimal(digits) if digits == "-0" else int(digits)


def dumps(value: Json) -> str:
    if isinstance(value, dict):
        members = (f"{json.dumps(key)}:{dumps(member)}" for key, member in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dumps, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)

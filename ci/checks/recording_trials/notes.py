"""notes.py IDS FORM [CHANGE]: a stdio server that mints ids, tells times and runs a job.

IDS is the kind of id, FORM the way in which results are given, and CHANGE a changed behaviour.
"""

import json
import random
import secrets
import sys
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import count
from typing import Any

Json = Any
IDS, FORM = sys.argv[1:3]
CHANGE = sys.argv[3] if len(sys.argv) > 3 else ""
PAGE_SIZE = 2
JOB_SECONDS = 0.2

counter = count(random.randint(10, 500) if CHANGE == "none-but-ids" else 1)
MINTS: dict[str, Callable[[], Json]] = {
    "uuid": lambda: str(uuid.uuid4()),
    "hex": lambda: "n_" + secrets.token_hex(4),
    "number": lambda: random.randint(10_000, 9_999_999),
    "counter": lambda: next(counter),
}
notes: dict[Json, Json] = {}
cursors: dict[str, int] = {}
jobs: dict[Json, float] = {}


def create_note(title: str, stars: int) -> Json:
    note_id = MINTS[IDS]()
    title = title.upper() if CHANGE == "title" else title
    now = datetime.now(UTC).isoformat()
    notes[note_id] = {"id": note_id, "title": title, "stars": stars, "created_at": now}
    return {"id": note_id}


def get_note(note_id: Json) -> Json:
    if CHANGE == "no-refusal" and note_id not in notes:
        return {}
    note = dict(notes[next(iter(notes)) if CHANGE == "other-note" else note_id])
    if CHANGE == "no-time":
        del note["created_at"]
    if CHANGE == "stars":
        note["stars"] += 1
    return note


def list_notes(cursor: str = "") -> Json:
    start = cursors[cursor] if cursor else 0
    page = list(notes.values())[start : start + PAGE_SIZE]
    if CHANGE == "order":
        page.sort(key=lambda note: note["title"], reverse=True)
    if CHANGE == "other-id":
        page = [note | {"id": MINTS[IDS]()} for note in page]
    following = "c" + secrets.token_hex(6)
    cursors[following] = start + PAGE_SIZE
    return {"notes": page, "next_cursor": following, "elapsed_ms": random.randint(0, 99)}


def delete_note(note_id: Json) -> Json:
    if CHANGE != "no-delete":
        del notes[note_id]
    return {"deleted": note_id}


def start_export() -> Json:
    job_id = MINTS[IDS]()
    jobs[job_id] = time.monotonic() + JOB_SECONDS
    return {"job_id": job_id, "state": "running"}


def export_status(job_id: Json) -> Json:
    if time.monotonic() < jobs[job_id]:
        return {"state": "running"}
    return {"state": "done", "notes": len(notes)}


TOOLS: list[Callable[..., Json]] = [
    create_note,
    get_note,
    list_notes,
    delete_note,
    start_export,
    export_status,
]


def prose(value: Json) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {prose(member)}" for key, member in value.items())
    if isinstance(value, list):
        return "".join(f"\n- {prose(item)}" for item in value) + "\n"
    return str(value)


def call(name: str, arguments: Json) -> Json:
    try:
        value = next(tool for tool in TOOLS if tool.__name__ == name)(**arguments)
    except KeyError as missing:
        return {"content": [{"type": "text", "text": f"No note {missing}"}], "isError": True}
    text = prose(value) if FORM == "prose" else json.dumps(value, indent=2)
    structured = {"structuredContent": value} if FORM == "structured" else {}
    return {"content": [{"type": "text", "text": text}]} | structured


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        info = {"name": "notes", "version": "1.0.0"}
        opening = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
        return {"result": opening | {"serverInfo": info}}
    if method == "tools/list":
        tools = [{"name": tool.__name__, "inputSchema": {"type": "object"}} for tool in TOOLS]
        return {"result": {"tools": tools}}
    if method == "tools/call":
        return {"result": call(params["name"], params.get("arguments", {}))}
    return {"error": {"code": -32601, "message": "Method not found"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)

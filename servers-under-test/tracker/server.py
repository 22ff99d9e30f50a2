"""A ticket tracker on the official Python SDK, with the habits of real servers.

It mints ids, pages its lists, runs exports in the background, and answers with JSON in text.
The cases beside it show how to test such a server. Each `--bug` breaks one of them.
"""

import argparse
import asyncio
import json
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

BUGS = {
    "overlapping-pages": "a page starts with the last ticket of the page before",
    "unranked": "search gives its worst hit first",
    "lost-update": "of two comments that come at once, one is lost",
    "stuck-export": "an export never ends",
    "forgetful": "nothing is read back from the store",
    "silent-close": "subscribers are not told that a ticket was closed",
    "trimmed": "a ticket's body loses its outer spaces",
    "renamed-field": "the summary says `opened` for `open`",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--store", type=Path, required=True, help="the file that keeps the tickets")
parser.add_argument("--http", type=int, metavar="PORT", help="Streamable HTTP at /mcp")
parser.add_argument("--bug", action="append", default=[], choices=BUGS, help="repeatable")
options = parser.parse_args()


@dataclass
class Ticket:
    id: str
    project: str
    title: str
    body: str
    priority: int
    state: Literal["open", "closed"]
    created_at: str
    comments: list[str]


def load() -> dict[str, Ticket]:
    if "forgetful" in options.bug or not options.store.exists():
        return {}
    return {saved["id"]: Ticket(**saved) for saved in json.loads(options.store.read_text())}


server = MCPServer("tracker", version="1.0.0")
tool = server.tool(structured_output=False)
tickets = load()
exports: dict[str, asyncio.Task[int]] = {}
writing = asyncio.Lock()


def save() -> None:
    options.store.write_text(json.dumps([asdict(ticket) for ticket in tickets.values()]))


def find(ticket_id: str) -> Ticket:
    if ticket_id not in tickets:
        raise ToolError(f"There is no ticket {ticket_id}.")
    return tickets[ticket_id]


def of_project(project: str) -> list[Ticket]:
    return [ticket for ticket in tickets.values() if ticket.project == project]


def now() -> str:
    return datetime.now(UTC).isoformat()


@tool
async def create_ticket(project: str, title: str, body: str = "", priority: int = 3) -> str:
    """Opens a ticket. `priority` goes from 1, the most urgent, to 5."""
    if not 1 <= priority <= 5:
        raise ToolError("The priority must be from 1 to 5.")
    if "trimmed" in options.bug:
        body = body.strip()
    ticket = Ticket(f"T-{secrets.token_hex(4)}", project, title, body, priority, "open", now(), [])
    tickets[ticket.id] = ticket
    save()
    return json.dumps(asdict(ticket))


@tool
async def get_ticket(ticket_id: str) -> str:
    """Gives one ticket with its comments."""
    return json.dumps(asdict(find(ticket_id)))


@tool
async def close_ticket(ticket_id: str, context: Context[Any, Any]) -> str:
    """Closes a ticket, and tells those who subscribe to it."""
    find(ticket_id).state = "closed"
    save()
    if "silent-close" not in options.bug:
        await context.notify_resource_updated(f"ticket://{ticket_id}")
    return f"Closed {ticket_id}."


@tool
async def add_comment(ticket_id: str, text: str) -> str:
    """Adds a comment to a ticket."""
    ticket = find(ticket_id)
    async with asyncio.Lock() if "lost-update" in options.bug else writing:
        earlier = ticket.comments
        # A database would take this long.
        await asyncio.sleep(0.1)
        ticket.comments = [*earlier, text]
    save()
    return f"Added comment {len(ticket.comments)}."


@tool
async def list_tickets(project: str, limit: int = 20, cursor: str = "0") -> str:
    """Lists a project's tickets, the most urgent first. `next` is the cursor of the next page."""
    ranked = sorted(of_project(project), key=lambda ticket: ticket.priority)
    start = int(cursor)
    end = start + limit
    page: dict[str, Any] = {"tickets": [asdict(ticket) for ticket in ranked[start:end]]}
    if end < len(ranked):
        page["next"] = str(end - 1 if "overlapping-pages" in options.bug else end)
    return json.dumps(page)


@tool
async def search(project: str, word: str) -> str:
    """Finds the tickets whose title has the word, the best hit first."""
    hits = []
    for ticket in of_project(project):
        words = ticket.title.lower().split()
        if word in words:
            hits.append((words.count(word) / len(words), ticket.id))
    hits.sort(reverse="unranked" not in options.bug)
    return json.dumps({"hits": [{"id": hit, "score": score} for score, hit in hits]})


@tool
async def summary(project: str) -> str:
    """Counts a project's tickets by state."""
    states = [ticket.state for ticket in of_project(project)]
    name = "opened" if "renamed-field" in options.bug else "open"
    counts = {name: states.count("open"), "closed": states.count("closed")}
    return json.dumps({"project": project, "counts": counts, "as_of": now()})


async def export(project: str) -> int:
    await asyncio.sleep(3600 if "stuck-export" in options.bug else 0.2)
    return len(of_project(project))


@tool
async def start_export(project: str) -> str:
    """Starts to export a project. `export_status` follows the job."""
    job = secrets.token_hex(8)
    exports[job] = asyncio.create_task(export(project))
    return json.dumps({"job": job})


@tool
async def export_status(job: str) -> str:
    """Says whether an export is done, and then how many rows it has."""
    if job not in exports:
        raise ToolError(f"There is no job {job}.")
    if not exports[job].done():
        return json.dumps({"state": "running"})
    return json.dumps({"state": "done", "rows": exports[job].result()})


@tool
async def reindex(context: Context[Any, Any], parts: int = 600) -> str:
    """Rebuilds the search index, which takes a twentieth of a second for each part."""
    for part in range(1, parts + 1):
        await asyncio.sleep(0.05)
        await context.report_progress(part, parts)
    return "The index is rebuilt."


@server.resource("ticket://{ticket_id}", mime_type="application/json")
async def ticket_resource(ticket_id: str) -> str:
    """One ticket."""
    return json.dumps(asdict(find(ticket_id)))


async def health(_: Request) -> Response:
    return JSONResponse({"status": "ok", "tickets": len(tickets)})


server.custom_route("/health", ["GET"])(health)
if options.http:
    server.run("streamable-http", host="127.0.0.1", port=options.http)
else:
    server.run()

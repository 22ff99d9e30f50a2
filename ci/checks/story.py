"""A server author's first week, played with an installed binary on a real SDK."""

import re
import shlex

from support.binary import Outcome, conform
from support.installed import installed_from_git
from support.packages import python
from support.processes import scratch

DRIFT = "shop/no-breaking-drift"
SERVER = '''\
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop", version="1.0.0")


@server.tool()
def search(query: str, limit: int = 10) -> str:
    """Finds products."""
    return f"{limit} results for {query}"


server.run()
'''


def check_from_init_to_a_break_and_back() -> None:
    project = scratch()
    server, baseline = project / "server.py", project / "mcp-conform.baseline.yaml"

    def typed(line: str) -> Outcome:
        return conform(*shlex.split(line), cwd=project, program=installed_from_git())

    server.write_text(SERVER)
    typed(f"init -- {shlex.quote(python('mcp-2'))} server.py").exits(0)
    assert typed("run").exits(0).status(DRIFT) == "passed"

    # The edit takes a default away. The witness is a call that leaves the parameter out.
    server.write_text(SERVER.replace("limit: int = 10", "limit: int"))
    red = typed("run --save-failures saved").exits(1)
    assert red.cases("failed", "errored") == {DRIFT}, red
    (finding,) = red.findings(DRIFT)
    assert (finding["tool"], finding["pointer"]) == ("search", "/inputSchema/properties/limit")
    assert re.search(r'for example: \{"query":"[^"]*"\}\n', red.stdout), red

    (rerun,) = re.findall(r"next: mcp-conform (.*)", red.stdout)
    assert [result["id"] for result in typed(rerun).exits(1).report["results"]] == [DRIFT]

    # The saved case holds all that it needs, so it works away from the project's snapshot.
    (saved,) = (project / "saved").iterdir()
    moved = saved.rename(scratch() / saved.name)
    regression = f"run --no-builtin --cases {shlex.quote(str(moved))} saved/"
    assert len(typed(regression).exits(1).cases("failed")) == 1

    typed("run --update-baseline").exits(0)
    known = typed("run").exits(0).result(DRIFT)
    assert known["status"] == "failed" and known["baselined"] is True, known

    server.write_text(SERVER)
    assert len(typed(regression).exits(0).cases("passed")) == 1
    stale = typed("run").exits(1)
    assert stale.cases("failed") == {DRIFT}, stale
    assert "stale" in stale.findings(DRIFT)[0]["message"]

    typed("run --update-baseline").exits(0)
    assert not baseline.exists() or DRIFT not in baseline.read_text()
    assert not typed("run").exits(0).cases("failed", "errored")

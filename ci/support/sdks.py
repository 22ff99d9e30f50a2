"""Runs the whole suite on the fixtures of each SDK, and tabulates the results."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from support import servers
from support.binary import Outcome, conform

SDKS = ["rmcp", "mcp-1", "mcp-2", "fastmcp-4", "ts-sdk-1", "ts-sdk-2"]
SUITE = ["--profile", "sdk", "--profile", "portable", "--protocol", "all", "--call", "*"]
# Some SDKs never answer a lone surrogate, which costs one timeout.
SUITE += ["--timeout", "10"]
WORDS = {"passed": "ok", "warned": "warn", "failed": "FAIL", "errored": "ERROR", "skipped": "-"}

Table = dict[str, list[str]]
"""For each case, one cell for each SDK."""


@cache
def run_on_both_transports(sdk: str) -> tuple[Outcome, Outcome]:
    on_stdio, on_http = (
        conform("run", *SUITE, *target) for target in (servers.stdio(sdk), servers.http(sdk))
    )
    for outcome in (on_stdio, on_http):
        assert outcome.code in (0, 1) and outcome.report, outcome
    return on_stdio, on_http


def table() -> Table:
    with ThreadPoolExecutor(2) as pool:
        columns = list(pool.map(run_on_both_transports, SDKS))
    cases = [result["id"] for result in columns[0][0].report["results"]]
    return {case: [_cell(case, *column) for column in columns] for case in cases}


def _cell(case: str, on_stdio: Outcome, on_http: Outcome) -> str:
    left, right = WORDS[on_stdio.status(case)], WORDS[on_http.status(case)]
    return left if left == right else f"{left} / {right}"


def has_findings(cells: list[str]) -> bool:
    return not set(" ".join(cells).split()) <= {"ok", "-", "/"}


def markdown(rows: Table) -> str:
    lines = [["Case", *SDKS], ["---"] * (len(SDKS) + 1)]
    lines += [[f"`{case}`", *cells] for case, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

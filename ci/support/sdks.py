"""Runs the whole suite on the fixtures of each SDK, and tabulates the results."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from support import servers
from support.binary import Outcome, conform
from support.tables import Table, tabulate

SDKS = ["rmcp", "mcp-1", "mcp-2", "fastmcp-4", "ts-sdk-1", "ts-sdk-2"]
SUITE = ["--profile", "sdk", "--profile", "portable", "--protocol", "all", "--call", "*"]
# Some SDKs never answer a lone surrogate, which costs one timeout.
SUITE += ["--timeout", "10"]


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
        return tabulate(list(pool.map(run_on_both_transports, SDKS)))

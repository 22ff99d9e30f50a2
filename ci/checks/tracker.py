"""The cases of the example tracker pass on it, and each of its bugs fails one of them."""

from support import servers
from support.binary import Outcome, conform
from support.packages import python
from support.processes import free_port

TRACKER = servers.OURS / "tracker"
BOTH_ERAS = ["--protocol", "2026-07-28", "--protocol", "2025-11-25"]
CAUGHT_BY = {
    "overlapping-pages": "tracker/pages",
    "unranked": "tracker/search[1]",
    "lost-update": "tracker/comments-at-once",
    "stuck-export": "tracker/export",
    "forgetful": "tracker/survives-a-restart",
    "silent-close": "tracker/close-is-announced",
    "trimmed": "tracker/body-is-kept",
    "renamed-field": "tracker/summary",
}


def run(options: list[str], server_options: list[str]) -> Outcome:
    """The rule on progress runs too, since it sees something only if calls carry a token."""
    selected = ["tracker/", "protocol/progress", "--cases", str(TRACKER / "cases")]
    server = [python("mcp-2"), str(TRACKER / "server.py"), "--store", "${tmp}/tickets.json"]
    return conform("run", *selected, "--deny-warnings", *options, "--", *server, *server_options)


def check_cases_pass_over_stdio() -> None:
    outcome = run(BOTH_ERAS, []).exits(0)
    assert outcome.cases("skipped") == {"tracker/health"}, outcome


def check_cases_pass_over_http() -> None:
    port = str(free_port())
    url = f"http://127.0.0.1:{port}/mcp"
    outcome = run([*BOTH_ERAS, "--url", url], ["--http", port]).exits(0)
    assert not outcome.cases("skipped"), outcome


def check_each_bug_fails_its_case() -> None:
    outcome = run(["--protocol", "2026-07-28"], [f"--bug={bug}" for bug in CAUGHT_BY]).exits(1)
    assert outcome.cases("failed", "errored") == set(CAUGHT_BY.values()), outcome

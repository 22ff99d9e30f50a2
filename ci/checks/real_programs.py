"""What docs/sdks.md says about real clients and proxies is what `client` and `proxy` find.

Whole runs take minutes, so only the failures are repeated here. `ci/client-table` runs everything.
"""

from support import programs
from support.binary import Outcome
from support.tables import WORDS, documented


def failures_of(name: str, heading: str, names: list[str], *more: str) -> Outcome:
    """Runs the cases that the table fails for this program, over the last of its transports."""
    column = {case: cells[names.index(name)] for case, cells in documented(heading).items()}
    words = {case: cell.split(" / ")[-1] for case, cell in column.items()}
    failing = [case for case, word in words.items() if word == "FAIL"]
    assert failing, f"the table has no failure of {name}"
    cases = [*failing, *more]
    outcome = programs.test(name, programs.transports(name)[-1], [*cases, "--exact"])
    found = {case: WORDS[outcome.status(case)] for case in cases}
    assert found == {case: words.get(case, "ok") for case in cases}, outcome
    return outcome


def check_each_client_fails_as_documented() -> None:
    for sdk in programs.CLIENTS:
        failures_of(sdk, "What the clients do", programs.CLIENTS, "client-side/plain-call")


def check_each_proxy_fails_as_documented() -> None:
    heading = "What the proxies do"
    # `client-side/cancellations` only watches, and so needs a scenario that cancels.
    more = ["proxy/vendor-keys", "proxy/cancellation"]
    runs = {name: failures_of(name, heading, programs.PROXIES, *more) for name in programs.PROXIES}
    for outcome in runs.values():
        assert "9007199254740992" in str(outcome.findings("proxy/round-trip-numbers")), outcome
    assert "/x-example-cost` is dropped" in str(runs["mcp-proxy"].findings("proxy/vendor-keys"))
    assert "arrives as -32001" in str(runs["mcp-remote"].findings("proxy/errors"))

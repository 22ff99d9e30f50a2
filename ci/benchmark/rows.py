"""What is measured, against what, and the target for each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmark import inputs
from benchmark.inputs import ECHO_SERVER
from benchmark.measure import Process, Timer, through_a_pipe, until_exit, until_first_reply
from exploration.measure import measure
from exploration.subjects import TARGETS
from support import servers
from support.binary import binary, conform
from support.packages import npm_bin, package
from support.processes import scratch


@dataclass(frozen=True)
class Row:
    work: str
    ours: Timer
    against: str
    theirs: Timer
    most_ratio: float
    most_mib: int | None = None

    def peak_mib(self) -> float:
        assert isinstance(self.ours, Process), "only a whole process has a peak"
        return self.ours.peak_mib()


def run(*arguments: str | Path, code: int = 0) -> Process:
    return Process([binary(), "run", *arguments], code)


def echo_calls(count: int, *flags: str) -> Process:
    cases = ["--no-builtin", "--cases", str(inputs.our_cases(count)), "--protocol", "2025-11-25"]
    passed = conform("run", *flags, *cases, "--", *ECHO_SERVER).exits(0).cases("passed")
    assert len(passed) == count, f"{len(passed)} of {count} cases passed"
    return run("--junit", "junit.xml", *flags, *cases, "--", *ECHO_SERVER)


def all_profiles(tools: Path) -> Process:
    return run("--profile", "all", "--tools", tools, code=1)


def calls() -> Row:
    # The Go program itself, without the Python launcher that the package puts in front of it.
    (program,) = package("mcp-assert").glob("lib/*/site-packages/mcp_assert/bin/mcp-assert")
    options = ["--suite", str(inputs.mcp_assert_cases(1000)), "--reuse-server"]
    theirs = Process([program, "run", *options, "--junit", "junit.xml"])
    return Row("1,000 asserted calls, with JUnit", echo_calls(1000), "mcp-assert", theirs, 0.5, 50)


def overlapping() -> Row:
    requests = inputs.bare_calls(1000)
    return Row(
        "The same, with --concurrency 64",
        echo_calls(1000, "--concurrency", "64"),
        "the server alone, from a pipe",
        lambda: through_a_pipe(ECHO_SERVER, requests),
        1.35,
    )


def default_suite(against: str, alone: Callable[[list[str]], float]) -> Row:
    server = servers.command("everything")
    log = scratch() / "starts"
    counted = conform("run", "--", "sh", "-c", 'echo >>"$0"; exec "$@"', log, *server)
    assert counted.cases("passed") and not counted.cases("errored"), counted
    starts = len(log.read_text())
    return Row(
        "The default suite on server-everything",
        run("--", *server, code=counted.code),
        f"{starts} x {against}",
        lambda: sum(alone(server) for _ in range(starts)),
        1.15,
    )


def suite() -> Row:
    return default_suite("the server alone, start to exit", until_exit)


def startup() -> Row:
    """A stricter reading: the server lingers 350 ms after a handshake, and a run waits for it."""
    return default_suite("the server alone, to its first reply", until_first_reply)


def catalog() -> Row:
    inspector = [package("node-22") / "bin/node", Path(npm_bin("inspector", "mcp-inspector"))]
    theirs = Process([*inspector, "--cli", *ECHO_SERVER, "--method", "tools/list", "--strict"])
    ours = all_profiles(inputs.catalog("notion-mcp-server@2.5.2"))
    return Row("The Notion catalog, all profiles", ours, "the Inspector, one tool", theirs, 0.1)


def tools() -> Row:
    many, few = (all_profiles(inputs.tool_list(inputs.real_sized_tools(n))) for n in (10_000, 1000))
    return Row("10,000 tools, all profiles", many, "1,000 tools", few, 12, 500)


def cases() -> Row:
    return Row("10,000 cases", echo_calls(10_000), "1,000 cases", echo_calls(1000), 12, 500)


def drift() -> Row:
    old = inputs.tool_list(inputs.real_sized_tools(1000))
    new = inputs.tool_list(inputs.change_each(inputs.real_sized_tools(1000)))
    verdicts = [tool["verdict"] for tool in conform("diff", old, new).exits(1).report["tools"]]
    assert verdicts.count("breaking") == verdicts.count("compatible") == 500, set(verdicts)
    ours = Process([binary(), "diff", old, new], 1)
    return Row("diff of 1,000 changed tools", ours, "a budget", lambda: 2.0, 1, 200)


def exploring() -> Row:
    (filesystem,) = (subject for subject in TARGETS if subject.name == "filesystem")

    def explore() -> float:
        explored = measure(filesystem, [], scratch())
        assert explored.tools() and not explored.without_success(), explored.without_success()
        return explored.seconds

    return Row("--call '*' on server-filesystem", explore, "a budget", lambda: 30.0, 1)


ROWS: dict[str, Callable[[], Row]] = {
    row.__name__: row
    for row in (calls, overlapping, suite, startup, exploring, catalog, tools, cases, drift)
}

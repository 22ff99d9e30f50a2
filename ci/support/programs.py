"""The real clients and proxies that `client` and `proxy` are run on, each in the sandbox."""

import shlex
from collections.abc import Sequence

from support.binary import Outcome, conform
from support.packages import node_script, npm_bin, package, python
from support.paths import ROOT, TARGET
from support.processes import succeed

DRIVERS = ROOT / "servers-under-test/drivers"
CLIENTS = ["rmcp", "mcp-1", "mcp-2", "ts-sdk-1", "ts-sdk-2"]
PROXIES = ["mcp-proxy", "supergateway", "mcp-remote"]
UPSTREAMS = {"stdio": "${upstream}", "http": "${upstream.url}"}
LISTENING = ["--url", "http://127.0.0.1:${port}/mcp"]


def transports(name: str) -> list[str]:
    """Those over which the program can reach its upstream."""
    return {"mcp-proxy": ["stdio"], "mcp-remote": ["http"]}.get(name, list(UPSTREAMS))


def test(name: str, transport: str, options: Sequence[str] = ()) -> Outcome:
    upstream = UPSTREAMS[transport]
    if name in CLIENTS:
        outcome = conform("client", *options, "--", *_driver(name), upstream, offline=True)
    else:
        outcome = conform("proxy", *options, *_proxy(name, transport), offline=True)
    assert outcome.code in (0, 1) and outcome.report, outcome
    return outcome


def _node() -> str:
    return str(package("node-22") / "bin/node")


def _driver(sdk: str) -> list[str]:
    if sdk == "rmcp":
        return [_rmcp_driver()]
    if sdk.startswith("mcp-"):
        return [python(sdk), str(DRIVERS / f"on_{sdk.replace('-', '_')}.py")]
    return [_node(), node_script("typescript", DRIVERS / f"on-{sdk.removeprefix('ts-')}.mjs")]


def _rmcp_driver() -> str:
    """`cargo test` builds it. Cargo is asked only if needed, since other checks hold its lock."""
    built = TARGET / "debug/examples/rmcp-driver"
    if not built.exists() or built.stat().st_mtime < (DRIVERS / "on_rmcp.rs").stat().st_mtime:
        succeed("cargo", "build", "--locked", "--example", "rmcp-driver")
    return str(built)


def _proxy(name: str, transport: str) -> list[str]:
    command = ["--", _node(), npm_bin("proxies", name)]
    upstream = UPSTREAMS[transport]
    if name == "mcp-remote":
        return [*command, upstream, "--protocol", "auto"]
    if name == "mcp-proxy":
        options = "--host 127.0.0.1 --port ${port} --upstreamProtocol auto"
        return [*LISTENING, *command, *shlex.split(options), "--", upstream]
    if transport == "http":
        return [*command, "--streamableHttp", upstream]
    options = "--outputTransport streamableHttp --stateful --port ${port}"
    return [*LISTENING, *command, *shlex.split(options), "--stdio", upstream]

"""Signing in to real protected servers, and the whole suite behind each.

Every scene runs in the sandbox: these servers listen on all interfaces, and a browser calls home.
"""

import json
import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support.binary import Outcome, binary, conform
from support.packages import node_script, package, python
from support.paths import ROOT, SHARED
from support.processes import scratch, serving, succeed
from support.sandbox import sandboxed

TRIALS = ROOT / "ci/checks/authorization_trials"
# The sandbox has a network of its own, so these are always free.
PORT, ISSUER_PORT = 8701, 8702
URL = f"http://127.0.0.1:{PORT}/mcp"
SUITE = ["--profile", "spec", "--timeout", "10"]
BROWSER_SECONDS = 60
CODE_FLOW = {"auth/pkce", "auth/code-reuse", "auth/unregistered-redirect", "auth/refresh-rotation"}


def offline(scene: Callable[..., None], *commands: list[str]) -> None:
    """Calls `scene(*commands)` in the sandbox, where no package can be installed or looked up."""
    call = f"from {__name__} import *; {scene.__name__}(*json.loads(sys.argv[1]))"
    settings = [f"PYTHONPATH={ROOT}/ci", f"MCP_CONFORM={binary()}", f"MCP_CONFORM_SHARED={SHARED}"]
    command = ["env", *settings, sys.executable, "-c", call, json.dumps(commands)]
    succeed(*sandboxed(command, scratch(), [ROOT, SHARED, Path(binary())]))


def on_node_22(script: str) -> list[str]:
    return [str(package("node-22") / "bin/node"), node_script("oidc", TRIALS / script)]


def about_auth(outcome: Outcome, status: str) -> set[str]:
    return {case for case in outcome.cases(status) if case.startswith("auth/")}


def expect(outcome: Outcome, *, failed: set[str], warned: set[str], passed: set[str]) -> None:
    """`failed` are all failures of the run, `warned` all warnings of `auth/`, `passed` some."""
    assert outcome.exits(1 if failed else 0).cases("failed", "errored") == failed, outcome
    assert about_auth(outcome, "warned") == warned, outcome
    assert outcome.cases("passed") >= passed | {"auth/no-token", "tools/list"}, outcome


def says(outcome: Outcome, case: str, text: str) -> None:
    assert any(text in finding["message"] for finding in outcome.findings(case)), outcome


def behind_fastmcp(server: list[str]) -> None:
    with serving([*server, "--http", str(PORT)], PORT):
        assert "--oauth" in str(conform("run", "--url", URL).exits(2).report["results"])
        outcome = conform("run", *SUITE, "--call", "echo_string", "--oauth", "--url", URL)
    expect(
        outcome,
        failed={"auth/audience", "auth/https-redirect"},
        warned={"auth/client-id-documents", "auth/iss-parameter"},
        passed={"auth/made-up-token", *CODE_FLOW},
    )
    says(outcome, "auth/audience", "requested for https://mcp-conform.invalid/mcp was served")


def check_fastmcp_takes_a_token_for_another_resource() -> None:
    server = ROOT / "servers-under-test/python/on_fastmcp_oauth.py"
    offline(behind_fastmcp, [python("fastmcp-4"), str(server)])


def behind_sdk_example(server: list[str]) -> None:
    ports = ["--env", f"MCP_PORT={PORT}", "--env", f"MCP_AUTH_PORT={ISSUER_PORT}"]
    target = ["--url", f"http://localhost:{PORT}/mcp", *ports, "--", *server]
    outcome = conform("run", *SUITE, "--call", "greet", "--oauth", *target)
    unrelated = {"protocol/http-origin", "protocol/uris"}
    expect(
        outcome,
        failed={"auth/made-up-token", "auth/malformed-token", "auth/https-redirect", *unrelated},
        warned={"auth/code-reuse", "auth/challenge-scope", "auth/client-id-documents"},
        passed={"auth/session-without-token", "auth/pkce", "auth/unregistered-redirect"},
    )
    says(outcome, "auth/made-up-token", "got HTTP 500, not 401")
    says(outcome, "auth/code-reuse", "HTTP 500")


def check_the_typescript_example_answers_a_bad_token_with_500() -> None:
    sdk = package("typescript") / "node_modules/@modelcontextprotocol/sdk"
    example = sdk / "dist/esm/examples/server/simpleStreamableHttp.js"
    offline(behind_sdk_example, ["node", str(example), "--oauth", "--oauth-strict"])


@contextmanager
def oidc(server: list[str], token_seconds: int) -> Iterator[Path]:
    """Yields the folder in which the provider notes its grants and secrets."""
    folder = scratch()
    with serving([*server, str(PORT), str(ISSUER_PORT), str(token_seconds), str(folder)], PORT):
        yield folder


def run_discreetly(folder: Path, *options: str | Path) -> Outcome:
    """A run on oidc-provider, none of whose secrets may be in anything that it writes."""
    out = scratch()
    files = [f"--{kind}={out / kind}" for kind in ("transcript", "html", "markdown")]
    outcome = conform("run", *files, "--url", URL, *options)
    written = [outcome.stdout, outcome.stderr, json.dumps(outcome.report)]
    written += [path.read_text() for path in out.iterdir()]
    for secret in (folder / "secrets").read_text().split():
        assert not any(secret in text for text in written), f"{secret} is shown by {outcome}"
    return outcome


def with_no_person(server: list[str]) -> None:
    by_secret = ["--oauth-client-id", "by-secret", "--oauth-client-secret", "dummy secret: 100%"]
    forms = shlex.join([sys.executable, str(TRIALS / "fill_forms.py")])
    with oidc(server, token_seconds=600) as folder:
        refusal = conform("run", "--oauth", "--url", URL).exits(2)
        says(refusal, "protocol/connect", f"mcp-conform login --url {URL}")
        alone = run_discreetly(folder, "auth/", *by_secret).exits(0)
        assert alone.cases("passed") >= {"auth/audience", "auth/insufficient-scope"}, alone
        for client in ("by-ec", "by-rsa"):
            key = ["--oauth-client-id", client, "--oauth-client-key", str(folder / f"{client}.pem")]
            run_discreetly(folder, "tools/list", *key).exits(0)
        assert set((folder / "grants").read_text().split()) == {"client_credentials"}
        outcome = run_discreetly(folder, *SUITE, "--call", "echo", "--oauth-command", forms)
    expect(
        outcome,
        failed=set(),
        warned={"auth/client-id-documents"},
        passed={"auth/made-up-token", "auth/audience", "auth/insufficient-scope", *CODE_FLOW},
    )


def check_oidc_provider_with_client_credentials_and_a_command() -> None:
    offline(with_no_person, on_node_22("behind-oidc.mjs"))


def with_a_browser(server: list[str], browser: list[str]) -> None:
    last_page = scratch() / "page"
    os.environ["BROWSER"] = shlex.join([*browser, str(last_page)])
    token_seconds = 3
    with oidc(server, token_seconds) as folder:
        conform("login", "--wait", str(BROWSER_SECONDS), "--url", URL).exits(0)
        (saved,) = Path.home().glob(".local/state/mcp-conform/sign-ins/*.json")
        assert saved.stat().st_mode & 0o777 == 0o600
        time.sleep(token_seconds)
        outcome = run_discreetly(folder, *SUITE, "--call", "echo", "--oauth")
        # The provider revokes a sign-in whose refresh token is used twice.
        time.sleep(token_seconds)
        run_discreetly(folder, "tools/list", "--oauth").exits(0)
        first, *later = (folder / "grants").read_text().split()
    assert first == "authorization_code" and set(later) == {"refresh_token"} and len(later) >= 2
    assert "Close this page" in last_page.read_text()
    expect(
        outcome, failed=set(), warned={"auth/client-id-documents"}, passed={"auth/made-up-token"}
    )


def check_login_through_the_forms_of_oidc_provider_in_chromium() -> None:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is needed, and is not on the PATH: run ci/install"
    offline(with_a_browser, on_node_22("behind-oidc.mjs"), [*on_node_22("browser.mjs"), chromium])

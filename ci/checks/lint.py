"""Linters and type checkers for everything in the checkout that is not Rust."""

import subprocess
from pathlib import Path

from support.linters import mypy, tool
from support.packages import node_script, npm_bin, package
from support.paths import ROOT
from support.processes import succeed

# Each server and driver is typed against the SDK that it runs on.
PYTHON_SERVERS = {
    "on_mcp_1.py": "mcp-1",
    "on_mcp_2.py": "mcp-2",
    "on_fastmcp.py": "fastmcp-4",
    "on_fastmcp_oauth.py": "fastmcp-4",
}
DRIVERS = ROOT / "harness/clients/drivers"
SDK_DRIVERS = ROOT / "servers-under-test/drivers"
FAULTY_CLIENTS = ROOT / "servers-under-test/faulty-clients"


def files(*patterns: str) -> list[Path]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z", *patterns]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return [ROOT / name for name in listed.stdout.split("\0") if (ROOT / name).is_file()]


def scripts(extension: str, interpreter: bytes) -> list[Path]:
    """Files with the extension, and commands whose first line names the interpreter."""
    commands = [path for path in files() if not path.suffix]
    first_line = b"#!/usr/bin/env " + interpreter
    found = [
        *files(f"*{extension}"),
        *(c for c in commands if c.read_bytes().startswith(first_line)),
    ]
    assert found, f"no {extension} files were found"
    return found


def check_ruff() -> None:
    succeed(tool("ruff"), "check", *scripts(".py", b"python3"))
    succeed(tool("ruff"), "format", "--diff", *scripts(".py", b"python3"))


def check_mypy() -> None:
    servers = ROOT / "servers-under-test/python"
    trial = ROOT / "ci/checks/client_trials/on_pydantic.py"
    on_sdk = [trial, ROOT / "servers-under-test/tracker/server.py"]
    on_sdk.append(ROOT / "ci/checks/recording_trials/client.py")
    others = [p for p in scripts(".py", b"python3") if p.parent != servers and p not in on_sdk]
    drivers = [path for path in others if path.parent == DRIVERS]
    others = [path for path in others if path.parent not in (DRIVERS, SDK_DRIVERS, FAULTY_CLIENTS)]
    mypy("python-tools", *FAULTY_CLIENTS.glob("*.py"))
    mypy("mcp-2", *on_sdk)
    # `ci/real-clients` installs the agent libraries that they import, and checks them with those.
    mypy("python-tools", "--ignore-missing-imports", *drivers)
    mypy("python-tools", "--scripts-are-modules", "--explicit-package-bases", *others)
    for server in [*servers.glob("on_*.py"), *SDK_DRIVERS.glob("on_*.py")]:
        mypy(PYTHON_SERVERS[server.name], server)


def check_eslint() -> None:
    config = node_script("node-tools", ROOT / "ci/eslint.config.mjs")
    succeed(npm_bin("node-tools", "eslint"), "--config", config, *files("*.mjs"))


def check_tsc() -> None:
    options = ["--noEmit", "--allowJs", "--checkJs", "--strict", "--skipLibCheck"]
    options += ["--module", "nodenext", "--target", "es2023"]
    modules = [path for path in files("*.mjs") if path.name != "eslint.config.mjs"]
    options += [
        "--types",
        "node",
        "--typeRoots",
        str(package("typescript") / "node_modules/@types"),
    ]
    sets = {ROOT / "servers-under-test/npm-fastmcp": "npm-fastmcp", DRIVERS: "ai-sdk"}
    sets[ROOT / "ci/checks/authorization_trials"] = "oidc"
    for packages in ("typescript", *sets.values()):
        chosen = [path for path in modules if sets.get(path.parent, "typescript") == packages]
        copies = [node_script(packages, path) for path in chosen]
        succeed(npm_bin("node-tools", "tsc"), *options, *copies, cwd=package(packages))


def check_shellcheck() -> None:
    succeed("shellcheck", *scripts(".sh", b"bash"))

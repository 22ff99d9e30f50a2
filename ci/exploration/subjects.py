"""The servers that ci/explore runs. Each starts in an empty folder, which it may write."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support.packages import npm_bin, package
from support.paths import SHARED
from support.processes import succeed

BUG_SERVERS = SHARED / "bug-servers"
# Each server has a network of its own, so any port is free.
PORT = "8931"

Command = Callable[[Path], list[str]]
"""Installs a server, makes its working folder ready, and gives the command that starts it."""


@dataclass(frozen=True)
class Subject:
    name: str
    command: Command
    flags: tuple[str, ...] = ("--call", "*")
    bug: str = ""
    """For a bug server and its fixed twin: a pattern for the finding that shows the bug."""
    fixed: bool = False


def _pypi(packages: str, program: str, *arguments: str) -> Command:
    return lambda work: [str(package(packages) / "bin" / program), *_within(work, arguments)]


def _npm(packages: str, program: str, *arguments: str, **environment: str) -> Command:
    settings = tuple(f"{name}={value}" for name, value in environment.items())
    return lambda work: [
        *(["env", *_within(work, settings)] if settings else []),
        "node",
        npm_bin(packages, program),
        *_within(work, arguments),
    ]


def _within(work: Path, words: tuple[str, ...]) -> list[str]:
    return [word.format(work=work) for word in words]


def _git(work: Path) -> list[str]:
    (work / "README.md").write_text("# Sample\n")
    for words in (
        "init --initial-branch main",
        "config user.name Sample",
        "config user.email sample@example.invalid",
        "add README.md",
        "commit --message Start",
    ):
        succeed("git", *words.split(), cwd=work, GIT_CONFIG_GLOBAL="/dev/null")
    return _pypi("python-servers", "mcp-server-git", "--repository", "{work}")(work)


TARGETS = [
    Subject("sqlite", _pypi("sqlite", "mcp-server-sqlite", "--db-path", "t.db")),
    Subject("excel", _pypi("excel", "excel-mcp-server", "stdio", "--allow-dir", ".")),
    Subject("calc", _npm("calc", "calc-mcp")),
    Subject("word", _pypi("word", "word_mcp_server")),
    Subject("text-editor", _pypi("text-editor", "mcp-text-editor")),
    Subject("filesystem", _npm("reference-servers", "mcp-server-filesystem", "{work}")),
    Subject(
        "memory",
        _npm("reference-servers", "mcp-server-memory", MEMORY_FILE_PATH="{work}/memory.jsonl"),
    ),
    Subject("git", _git),
    Subject("time", _pypi("python-servers", "mcp-server-time", "--local-timezone", "UTC")),
]

# These show whether what works on the targets works on servers of other kinds.
OTHERS = [
    Subject("powerpoint", _pypi("powerpoint", "ppt_mcp_server")),
    Subject("duckdb", _pypi("duckdb", "mcp-server-duckdb", "--db-path", "t.duckdb")),
    Subject("kanban", _pypi("kanban", "kanban-mcp")),
    Subject("toolkit", _pypi("toolkit", "agent-toolkit-mcp-server")),
    Subject("vault", _npm("vault", "mcpvault", "{work}")),
    Subject(
        "memory-bank", _npm("memory-bank", "mcp-server-memory-bank", MEMORY_BANK_ROOT="{work}")
    ),
    Subject(
        "task-manager",
        _npm("task-manager", "mcp-taskmanager", TASK_MANAGER_FILE_PATH="{work}/tasks.json"),
    ),
]


def bug_servers() -> list[Subject]:
    """Each server that recreates a public bug, followed by its fixed twin."""
    folders = [about.parent for about in sorted(BUG_SERVERS.glob("*/about.json"))]
    return [_bug_server(folder, fixed) for folder in folders for fixed in (False, True)]


def _bug_server(folder: Path, fixed: bool) -> Subject:
    about = json.loads((folder / "about.json").read_text())
    name = folder.name
    flags = about["args"]
    command = [str(Path(sys.executable).resolve()), str(folder / "server.py")]
    if about["transport"] == "http":
        flags += ["--url", f"http://127.0.0.1:{PORT}/mcp"]
        command += ["--port", PORT]
    if fixed:
        name += "-fixed"
        command.append("--fixed")
    return Subject(name, lambda _: command, tuple(flags), about["match"], fixed)

"""Runs mcp-conform and reads what it wrote."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.paths import ROOT, SHARED, TARGET
from support.processes import scratch
from support.sandbox import sandboxed

Json = Any
RUN_SECONDS = 600
REPORTING = ("run", "diff", "client", "proxy")


def binary() -> str:
    """$MCP_CONFORM, or else the newer of this checkout's debug and release builds."""
    if chosen := os.environ.get("MCP_CONFORM"):
        return str(Path(chosen).resolve())
    builds = [TARGET / profile / "mcp-conform" for profile in ("debug", "release")]
    builds = [build for build in builds if build.exists()]
    if not builds:
        raise RuntimeError("there is no binary: run `cargo build`, or set MCP_CONFORM")
    return str(max(builds, key=lambda build: build.stat().st_mtime))


@dataclass(frozen=True)
class Outcome:
    command: list[str]
    code: int
    stdout: str
    stderr: str
    report: Json
    """The JSON report, if one was written."""

    def __str__(self) -> str:
        output = f"{self.stdout[-6000:]}{self.stderr[-2000:]}"
        return f"{shlex.join(self.command)}\nexit {self.code}\n{output}"

    def exits(self, code: int) -> "Outcome":
        assert self.code == code, f"expected exit {code} from {self}"
        return self

    def result(self, case: str) -> Json:
        assert self.report, f"no report from {self}"
        results = [result for result in self.report["results"] if result["id"] == case]
        assert len(results) == 1, f"{len(results)} results for {case} from {self}"
        return results[0]

    def status(self, case: str) -> str:
        return str(self.result(case)["status"])

    def findings(self, case: str) -> list[Json]:
        return list(self.result(case).get("findings", []))

    def cases(self, *statuses: str) -> set[str]:
        """The ids of the cases that have one of these statuses."""
        assert self.report, f"no report from {self}"
        return {result["id"] for result in self.report["results"] if result["status"] in statuses}


def conform(
    *arguments: str | Path, cwd: Path | None = None, program: str = "", offline: bool = False
) -> Outcome:
    """Runs `mcp-conform ARGUMENTS`, by default in an empty folder. `offline` adds the sandbox.

    A command that has reports is also asked for its JSON and for JUnit, which must be valid.
    """
    verb, *rest = map(str, arguments)
    folder = scratch()
    report, junit = folder / "report.json", folder / "junit.xml"
    reports = ["--json", str(report), "--junit", str(junit)] if verb in REPORTING else []
    command = [program or binary(), verb, *reports, *rest]
    if offline:
        command = sandboxed(command, folder, [Path(command[0]), ROOT, TARGET])
    done = subprocess.run(
        command,
        cwd=cwd or scratch(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=RUN_SECONDS,
        check=False,
    )
    # The two are written together, so a report without its JUnit file fails here.
    if report.exists() or junit.exists():
        validate_junit(junit)
    written = json.loads(report.read_bytes()) if report.exists() else None
    return Outcome(command, done.returncode, done.stdout, done.stderr, written)


def validate_junit(path: Path) -> None:
    schema = SHARED / "junit-10.xsd"
    command = ["xmllint", "--noout", "--nonet", "--huge", "--schema", str(schema), str(path)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, f"invalid JUnit:\n{done.stderr[:2000]}"

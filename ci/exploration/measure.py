"""Runs mcp-conform on one server in a sandbox, and says what came of it."""

import json
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from exploration.subjects import BUG_SERVERS, Subject
from support.binary import Json, binary
from support.processes import scratch
from support.sandbox import sandboxed

EXPLORED = ("explore/", "roundtrip/")
# These say what could not be tested, and not that the server is wrong.
ABOUT_THE_RUN = {"roundtrip/callable"}
LINE_WIDTH = 240


@dataclass(frozen=True)
class Finding:
    case: str
    level: str
    message: str

    def __str__(self) -> str:
        return f"{self.level:7} {self.case}: {' '.join(self.message.split())}"[:LINE_WIDTH]


@dataclass(frozen=True)
class Measurement:
    subject: Subject
    seconds: float
    code: int
    report: Json

    def tools(self) -> list[Json]:
        return list(self.report.get("coverage", {}).get("tools", []))

    def without_success(self) -> list[str]:
        return [tool["tool"] for tool in self.tools() if not tool["succeeded"]]

    def findings(self) -> list[Finding]:
        """Those of exploring, and for a bug server also those of any rule that show its bug."""
        everything = [
            Finding(result["id"], finding["level"], finding["message"])
            for result in self.report.get("results", [])
            for finding in result.get("findings", [])
            if finding["level"] in ("error", "warning")
        ]
        return [one for one in everything if one.case.startswith(EXPLORED) or self._shows_bug(one)]

    def _shows_bug(self, finding: Finding) -> bool:
        return bool(self.subject.bug and re.search(self.subject.bug, finding.message))

    def as_expected(self) -> bool:
        """There is a report, and it catches a bug server's bug or clears its fixed twin."""
        if not self.report or not self.subject.bug:
            return bool(self.report)
        faults = [one for one in self.findings() if one.case not in ABOUT_THE_RUN]
        if self.subject.fixed:
            # With `--profile all` some client minds every schema, so that run cannot exit with 0.
            return not faults and (self.code == 0 or "all" in self.subject.flags)
        return any(map(self._shows_bug, faults))


def measure(subject: Subject, flags: list[str], kept: Path) -> Measurement:
    """Leaves the terminal output, the JSON report and the transcript in `kept`."""
    folder = scratch()
    work, reports = folder / "work", folder / "reports"
    work.mkdir()
    reports.mkdir()
    files = ["--json", f"{reports}/report.json", "--transcript", f"{reports}/transcript.jsonl"]
    command = [binary(), "run", *subject.flags, *files, *flags, "--", *subject.command(work)]
    confined = sandboxed(command, folder, readable=[Path(binary()), BUG_SERVERS])

    started = time.monotonic()
    with (reports / "output.txt").open("w") as output:
        done = subprocess.run(
            confined, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False
        )
    seconds = time.monotonic() - started

    report = kept / "report.json"
    report.unlink(missing_ok=True)
    shutil.copytree(reports, kept, symlinks=True, dirs_exist_ok=True)
    written = json.loads(report.read_bytes()) if report.exists() else {}
    return Measurement(subject, seconds, done.returncode, written)

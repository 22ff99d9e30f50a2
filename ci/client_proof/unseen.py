"""How the profiles fare on real servers from which no rule was written."""

import json
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from client_proof.compare import Comparison
from client_proof.predicted import EFFECTS
from client_proof.samples import Sample
from support.binary import binary
from support.packages import package
from support.processes import scratch
from support.sandbox import sandboxed

TARGET_PERCENT = 95
NOWHERE = "http://127.0.0.1:9"
TOKEN = "dummy-token-0000"

# For each server: its package set, its program in that set's folder, and its environment.
SERVERS: dict[str, tuple[str, str, dict[str, str]]] = {
    "sqlite": ("unseen-sqlite", "bin/mcp-server-sqlite --db-path t.db", {}),
    "azure": (
        "unseen-npm",
        "node_modules/@azure/mcp-linux-x64/dist/azmcp server start",
        {
            "AZURE_MCP_COLLECT_TELEMETRY": "false",
            "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        },
    ),
    "next-devtools": (
        "unseen-npm",
        "node_modules/.bin/next-devtools-mcp",
        {"NEXT_TELEMETRY_DISABLED": "1"},
    ),
    "pinecone": ("unseen-npm", "node_modules/.bin/pinecone-mcp", {"PINECONE_API_KEY": TOKEN}),
    "hubspot": ("unseen-npm", "node_modules/.bin/mcp-hubspot", {"PRIVATE_APP_ACCESS_TOKEN": TOKEN}),
    "brave": ("unseen-npm", "node_modules/.bin/brave-search-mcp-server", {"BRAVE_API_KEY": TOKEN}),
    "github": (
        "unseen-npm",
        "node_modules/.bin/mcp-server-github",
        {"GITHUB_PERSONAL_ACCESS_TOKEN": TOKEN},
    ),
    "chart": ("unseen-npm", "node_modules/.bin/mcp-server-chart", {"VIS_REQUEST_SERVER": NOWHERE}),
    "kglite": ("unseen-kglite", "bin/kglite-mcp-server --graph g.kgl --storage memory", {}),
    "aws-docs": ("unseen-aws-docs", "bin/awslabs.aws-documentation-mcp-server", {}),
}


def samples(store: Path | None) -> list[Sample]:
    """Each server's tool list. No tool of theirs is called."""
    folder = store or scratch()
    folder.mkdir(parents=True, exist_ok=True)
    found = []
    for name in SERVERS:
        saved = folder / f"{name}.tools.json"
        if not saved.exists():
            saved.write_text(_snapshot(name))
        found.append(Sample(name, {"tools": json.loads(saved.read_text())["tools"]}))
    return found


def _snapshot(name: str) -> str:
    packages, line, environment = SERVERS[name]
    program, *arguments = line.split()
    settings = [f"{key}={value}" for key, value in environment.items()]
    server = ["env", *settings, str(package(packages) / program), *arguments]
    command = [binary(), "snapshot", "--start-timeout", "180", "--", *server]
    done = subprocess.run(
        sandboxed(command, scratch(), [Path(binary())]),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{name} gave no tool list:\n{done.stderr[-2000:]}"
    return done.stdout


def outcome(comparison: Comparison) -> str:
    if not comparison.was_judged:
        return "not judged"
    if comparison.agrees:
        return "confirmed"
    is_worse = EFFECTS.index(comparison.seen) > EFFECTS.index(comparison.predicted)
    return "missed" if is_worse else "wrong"


def percent_confirmed(comparisons: Sequence[Comparison]) -> float:
    """Rounded down to a tenth, so that only a perfect score reads as 100."""
    confirmed = sum(outcome(each) == "confirmed" for each in comparisons)
    return 1000 * confirmed // len(comparisons) / 10


def summary(comparisons: Sequence[Comparison]) -> str:
    """A Markdown table with a row for each client, and one for all."""
    lines = [
        "| Client | Predictions | Right | Wrong | Missed | Not judged | Of a fault | Right |",
        "| --- |" + " ---: |" * 7,
    ]
    for client in dict.fromkeys(comparison.client for comparison in comparisons):
        lines.append(_row(client, [each for each in comparisons if each.client == client]))
    return "\n".join([*lines, _row("all", comparisons)])


def _row(label: str, comparisons: Sequence[Comparison]) -> str:
    counts = Counter(map(outcome, comparisons))
    of_a_fault = [outcome(each) for each in comparisons if each.predicted != "none"]
    cells = [
        label,
        len(comparisons),
        f"{counts['confirmed']} ({percent_confirmed(comparisons):.1f}%)",
        *(counts[name] for name in ("wrong", "missed", "not judged")),
        len(of_a_fault),
        of_a_fault.count("confirmed"),
    ]
    return f"| {' | '.join(map(str, cells))} |"

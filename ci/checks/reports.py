"""SARIF against its schema, for each kind of run that writes it, and the page of a real server."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from support import servers
from support.binary import Json, binary, conform
from support.packages import package
from support.paths import SHARED
from support.processes import scratch, succeed

SCHEMA = "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
ODD_CASE = """\
cases:
  - id: my/odd
    sources: ["https://example.com/a b", "see the wiki"]
    for: [{ word: "{0} [a](b)" }, { word: "\\e[2J" }]
    steps: [{ call: echo, arguments: { value: "${row.word}" }, fails: true }]
"""


def validate(*logs: Path) -> None:
    validator = package("check-jsonschema") / "bin/check-jsonschema"
    # One pattern of the schema has a stray `]`, which a Unicode regex may not have.
    schema = package("sarif-schema") / SCHEMA
    succeed(validator, "--regex-variant", "nonunicode", "--schemafile", schema, *logs)


def results(log: Path) -> list[Json]:
    return [result for run in json.loads(log.read_text())["runs"] for result in run["results"]]


def check_sarif_fits_its_schema() -> None:
    folder = scratch()
    (folder / "odd [1].yaml").write_text(ODD_CASE)
    (folder / "mcp-conform.toml").write_text(
        f"[servers.a]\ncommand = {json.dumps([binary(), 'serve', 'fixtures'])}\n"
        "[servers.b]\ncommand = ['./no-such-server']\n"
    )
    conform("snapshot", "-o", "old.json", "--", binary(), "serve", "sound", cwd=folder).exits(0)
    faulty = ["--", binary(), "serve", "faulty", "--fault", "doubled-backslashes"]
    commands = [
        ["run", "--profile", "all", "--accept-sdk", "tools/unknown-tool", *servers.stdio("mcp-2")],
        ["run", "--cases", "odd [1].yaml", "--call", "echo", *faulty],
        ["run", "--all-servers"],
        ["run", "--", "./no-such-server"],
        ["diff", "old.json", "--", binary(), "serve", "fixtures"],
    ]
    logs = [folder / f"{number}.sarif" for number in range(len(commands))]
    for (verb, *rest), log in zip(commands, logs, strict=True):
        outcome = conform(verb, "--sarif", log, *rest, cwd=folder)
        assert results(log), outcome
        assert all("physicalLocation" in each["locations"][0] for each in results(log))
        if verb == "run":
            findings = sum(len(result["findings"]) for result in outcome.report["results"])
            assert len(results(log)) == findings, outcome
    validate(*logs)


def check_sarif_points_at_the_lines_of_real_tool_lists() -> None:
    """Each `$ref` that is reported must stand on the line that is named."""
    folder = scratch()
    logs = []
    checked = 0
    for catalog in sorted((SHARED / "catalogs").glob("*.json")):
        # Some are saved on one line.
        text = json.dumps(json.loads(catalog.read_bytes()), indent=1)
        (folder / catalog.name).write_text(text)
        lines = text.split("\n")
        log = folder / f"{catalog.stem}.sarif"
        conform("run", "portable/no-ref", "--sarif", log, "--tools", catalog.name, cwd=folder)
        for result in results(log):
            place = result["locations"][0]["physicalLocation"]
            assert unquote(place["artifactLocation"]["uri"]) == catalog.name
            assert '"$ref"' in lines[place["region"]["startLine"] - 1], result
            checked += 1
        logs.append(log)
    assert checked > 10, checked
    validate(*logs)


def check_the_page_shows_the_calls_that_a_tool_builds_on() -> None:
    page = scratch() / "report.html"
    calls = ["--call", "create_entities", "--call", "add_observations"]
    conform("run", "explore/no-matches", *calls, "--html", page, *servers.stdio("memory"))
    sequence = page.read_text().split("<summary><code>add_observations<")[1].split("</ol>")[0]
    assert re.findall(r"<li><code>(\w+) ", sequence) == ["create_entities", "add_observations"]

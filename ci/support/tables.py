"""The case-by-subject tables of docs/sdks.md."""

import re
from collections.abc import Sequence

from support.binary import Outcome
from support.paths import ROOT

WORDS = {"passed": "ok", "warned": "warn", "failed": "FAIL", "errored": "ERROR", "skipped": "-"}

Table = dict[str, list[str]]
"""For each case, one cell for each column."""


def tabulate(columns: Sequence[Sequence[Outcome]]) -> Table:
    """A column has a run for each transport. Where they differ, a cell has a word for each."""
    cases = [result["id"] for result in columns[0][0].report["results"]]
    return {case: [_cell(case, runs) for runs in columns] for case in cases}


def _cell(case: str, runs: Sequence[Outcome]) -> str:
    words = [WORDS[run.status(case)] for run in runs]
    return words[0] if len(set(words)) == 1 else " / ".join(words)


def with_findings(table: Table) -> Table:
    return {case: row for case, row in table.items() if re.search("warn|FAIL|ERROR", str(row))}


def markdown(names: Sequence[str], rows: Table) -> str:
    lines = [["Case", *names], ["---"] * (len(names) + 1)]
    lines += [[f"`{case}`", *cells] for case, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def section(heading: str) -> str:
    """The text of docs/sdks.md under this heading."""
    page = (ROOT / "docs/sdks.md").read_text()
    return page.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def documented(heading: str) -> Table:
    row = r"^\| `(\S+)` \| ((?:ok|warn|FAIL|ERROR|-) .*?) ?\|$"
    rows = re.findall(row, section(heading), re.MULTILINE)
    assert rows, f"docs/sdks.md has no table under {heading}"
    return {case: cells.strip().split(" | ") for case, cells in rows}

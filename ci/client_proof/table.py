"""The manual's table of what each client does with each feature, from what was seen."""

from collections.abc import Sequence

from client_proof.compare import Comparison
from client_proof.predicted import EFFECTS
from support.paths import ROOT
from support.real_clients import CLIENTS

PAGE = ROOT / "docs/profiles.md"
START = "<!-- Written by `ci/real-clients --write`. -->\n"
END = "<!-- End of the written table. -->\n"

# Each row is one example of a rule.
FEATURES = {
    "`$ref` to a definition": "portable/no-ref fail 1",
    "`$ref` to an `$anchor`": "portable/draft-07 fail 3",
    "Recursive `$ref`": "portable/ref-cycle fail 1",
    "`$schema` of 2020-12": "portable/draft-07 fail 1",
    "`$schema` of Draft-07 on an output": "portable/output-label fail 1",
    "Closed tuple, with `prefixItems`": "portable/draft-07 fail 8",
    "Tuple of Draft-07": "portable/tuple-items fail 1",
    "Array without `items`": "portable/array-items fail 1",
    "`true` as a parameter's schema": "portable/boolean-schema fail 1",
    "Parameter with no type": "portable/missing-type fail 1",
    "A type or null": "portable/type-list fail 1",
    "`anyOf` at the root": "portable/root-combinator fail 1",
    "A bound on a number": "client/unsupported-keyword fail 1",
    "`default`": "client/unsupported-keyword fail 4",
    "Closed root": "client/additional-properties fail 1",
    "Map at the root": "client/additional-properties fail 2",
    "Object that names no property": "client/free-form-object fail 1",
    "Schema of 5,000 bytes": "client/schema-size fail 2",
    "Parameter named `config`": "client/reserved-parameter fail 1",
    "Parameter named `$ref`": "client/ref-lookalike fail 1",
    "Second description, in the schema": "client/root-description fail 1",
    "Argument past 2^53": "client/large-argument fail 1",
    "Dot in a name": "portable/tool-name fail 1",
    "Name of 65 characters": "portable/tool-name fail 2",
    "`get.item` beside `get_item`": "client/name-collision fail 1",
    "List of 65 pages": "client/pagination fail 2",
    "Tool added with `list_changed`": "client/late-tool fail 1",
    "Only revision 2026-07-28": "client/handshake fail 1",
    "Array as `outputSchema`": "client/output-root fail 1",
    "Named group in an output's pattern": "client/python-pattern fail 1",
    "Error whose text does not say so": "client/unmarked-error fail 1",
    "Result that breaks its schema": "tools/structured-content-valid fail 1",
    "Text and structure differ": "tools/text-matches-structure fail 1",
    "Structure with no text": "tools/text-matches-structure fail 3",
    "Result with an integer past 2^53": "client/large-integer fail 1",
    "Text that is a JSON array": "client/json-text fail 1",
    "`1.10` in JSON text": "client/json-numbers fail 1",
    "Image": "client/result-content fail 1",
    "Link to a resource": "client/result-content fail 3",
    "Result of 21,000 bytes": "client/long-result fail 1",
    "Result of 52,000 bytes": "client/long-result fail 5",
}
LOSSES = {"none": "ok", "call": "**call**", "tool": "**tool**", "server": "**server**"}
# By the kind of a silent change. Any other is `changed`.
SILENT_CHANGES = {
    "cut": "cut",
    "empty": "empty",
    "partial": "part",
    "key-dropped": "dropped",
    "number-rounded": "rounded",
    "renamed": "renamed",
    "error-unmarked": "unmarked",
}


def cell(comparisons: Sequence[Comparison]) -> str:
    worst = max(comparisons, key=lambda comparison: EFFECTS.index(comparison.seen))
    if not worst.was_judged:
        return "?"
    if worst.seen != "silent":
        return LOSSES[worst.seen]
    kinds = {change["kind"] for change in worst.changes}
    return next((word for kind, word in SILENT_CHANGES.items() if kind in kinds), "changed")


def updated_page(comparisons: Sequence[Comparison]) -> str:
    """The page with new cells for the clients that were run. The other columns stay."""
    before, rest = PAGE.read_text().split(START)
    written, after = rest.split(END)
    cells = _read(written)
    for client in {comparison.client for comparison in comparisons}:
        own = [comparison for comparison in comparisons if comparison.client == client]
        for feature, label in FEATURES.items():
            cells[feature, client] = cell([each for each in own if each.sample.label == label])
    rows = [["Feature", *CLIENTS], ["---"] * (len(CLIENTS) + 1)]
    for feature in FEATURES:
        rows.append([feature, *(cells.get((feature, client), "?") for client in CLIENTS)])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{before}{START}\n{table}\n{END}{after}"


def _read(table: str) -> dict[tuple[str, str], str]:
    rows = [line[2:-2].split(" | ") for line in table.splitlines() if line]
    cells = {}
    for feature, *row in rows[2:]:
        for client, word in zip(rows[0][1:], row, strict=True):
            cells[feature, client] = word
    return cells

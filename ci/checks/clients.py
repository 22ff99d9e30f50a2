"""The client rules against public bug reports, the real TypeScript clients and schema libraries."""

import json
from pathlib import Path

from support import servers
from support.binary import Json, Outcome, binary, conform
from support.packages import node_script, python
from support.paths import ROOT, SHARED
from support.processes import scratch, succeed
from support.rules import built_in_cases, examples_of

HERE = ROOT / "ci/checks/client_trials"
TYPESCRIPT = ("ts-sdk-1", "ts-sdk-2")
EFFECTS = ["none", "silent", "call", "tool", "server"]
# The keys of an example that are for the harness, and not for the scripted server.
RUN_KEYS = {"transport", "protocol", "call", "var", "steps", "finds"}

# For each reproduction: the rule that it breaks, and all the clients that this rule must name.
OPENAI = "openai openai-strict"
CODEX = "codex codex-functions"
REPRODUCTIONS = {
    "array-without-items": ("portable/array-items", f"{OPENAI} gemini vscode {CODEX}"),
    "boolean-property-schema": (
        "portable/boolean-schema",
        "ts-sdk-1 gemini-cli opencode claude-code claude-desktop "
        f"openai-strict gemini {CODEX} strands",
    ),
    "dangling-output-ref": ("tools/references-resolve", "ts-sdk-1 ts-sdk-2 claude-code gemini-cli"),
    "dotted-tool-name": (
        "portable/tool-name",
        f"claude-desktop anthropic {OPENAI} bedrock vscode "
        f"claude-code {CODEX} copilot opencode qwen-code strands",
    ),
    "input-schema-2020-12-label": ("portable/draft-07", "vscode draft-07 gemini"),
    "nullable-array-type-list": ("portable/type-list", "gemini gemini-cli cursor"),
    "object-without-properties": ("portable/root-properties", OPENAI),
    "output-schema-draft07": ("portable/output-label", "claude-desktop ts-sdk-2"),
    "root-anyof": ("portable/root-combinator", f"anthropic {OPENAI} claude-code copilot vscode"),
    "tuple-items-array": (
        "portable/tuple-items",
        f"anthropic claude-code copilot openai-strict vscode {CODEX}",
    ),
    "date-time-without-offset": (
        "client/result-format",
        "cursor gemini-cli opencode ts-sdk-1 ts-sdk-2",
    ),
    "integer-beyond-2-53": ("client/large-integer", "claude-code ts-sdk-1 ts-sdk-2"),
    "missing-structured-content": (
        "tools/structured-content-present",
        "google-adk langchain openai-agents opencode pydantic-ai strands ts-sdk-1 ts-sdk-2",
    ),
    "payload-only-in-text": (
        "tools/text-matches-structure",
        "claude-code codex-functions gemini-cli opencode "
        "ai-sdk langchain openai-agents pydantic-ai strands",
    ),
}


def saved(value: Json) -> Path:
    path = scratch() / "value.json"
    path.write_text(json.dumps(value))
    return path


def serve(example: Json) -> list[str]:
    script = {key: value for key, value in example.items() if key not in RUN_KEYS}
    return [binary(), "serve", "faulty", "--script", str(saved(script))]


def judge(example: Json, *options: str) -> Outcome:
    """Runs the suite, and the example's own steps, on its scripted server."""
    if steps := example.get("steps"):
        options += ("--cases", str(saved({"cases": [{"id": "example", "steps": steps}]})))
    return conform("run", *options, "--", *serve(example))


def check_reproductions() -> None:
    for path in sorted((SHARED / "reproductions").glob("*.json")):
        reproduction = json.loads(path.read_text())
        if reproduction["kind"] != "shape" and path.stem not in REPRODUCTIONS:
            continue
        rule, clients = REPRODUCTIONS[path.stem]
        broken = judge(as_example(reproduction), "--profile", "all")
        (finding,) = broken.findings(rule)
        named = {hurt["client"] for hurt in finding["clients"]}
        assert named == set(clients.split()), f"{path.stem} names {named}"
        corrected = judge(as_example(reproduction | reproduction["fixed"]), "--profile", "all")
        assert not corrected.findings(rule), f"{path.stem} is not put right: {corrected}"


def as_example(reproduction: Json) -> Json:
    if "call" not in reproduction:
        return {"tools": reproduction["tools"]}
    name = reproduction["call"]["name"]
    results = {name: reproduction["result"]}
    return {"tools": reproduction["tools"], "results": results, "steps": [{"call": name}]}


def check_typescript() -> None:
    """On every example, each client loses exactly what its profile predicts."""
    examples, claims = [], set()
    for case in built_in_cases():
        run = {
            (case["id"], cost["client"], cost["effect"])
            for cost in case.get("clients", [])
            if cost["client"] in TYPESCRIPT and cost["basis"] == "run"
        }
        claims |= run
        if run or (case["id"].startswith(("portable/", "client/")) and "rmcp" not in case["id"]):
            examples += [(case["id"], example) for _, example in examples_of(case)]
    servers_to_visit = [{"command": serve(e), "call": called(e)} for _, e in examples]
    script = node_script("typescript", HERE / "typescript-clients.mjs")
    observations = json.loads(succeed("node", script, saved(servers_to_visit)))
    disagreements, confirmed = [], set()
    for (rule, example), observation in zip(examples, observations, strict=True):
        # Both clients connect with the handshake, so the example's calls must be made there too.
        options = () if "protocols" in example else ("--protocol", "2025-11-25")
        outcome = judge(example, "--profile", ",".join(TYPESCRIPT), *options)
        for client in TYPESCRIPT:
            said = predictions(outcome, client, example)
            predicted = max((effect for *_, effect in said), key=EFFECTS.index, default="none")
            seen = observed(observation[client], example, outcome)
            confirmed |= {claim for claim in said if claim[2] == seen}
            if predicted != seen:
                disagreements.append(
                    f"{rule}, {client}: predicted {predicted}, saw {seen}\n"
                    f"  {json.dumps(example)[:300]}\n  {json.dumps(observation[client])[:300]}"
                )
    assert not disagreements, "\n".join(disagreements)
    assert claims <= confirmed, f"marked as run, but no example shows it: {claims - confirmed}"
    print(f"{len(examples)} examples on 2 clients confirm {len(claims)} claims")


def called(example: Json) -> list[Json]:
    calls = [step for step in example.get("steps", []) if "call" in step]
    return [{"name": step["call"], "arguments": step.get("arguments", {})} for step in calls]


def predictions(outcome: Outcome, client: str, example: Json) -> set[tuple[str, str, str]]:
    """The claims that running the client can show: a lost call shows only where one is made."""
    return {
        (result["id"], client, hurt["effect"])
        for result in outcome.report["results"]
        for finding in result["findings"]
        for hurt in finding.get("clients", [])
        if hurt["client"] == client and hurt["basis"] == "run"
        if hurt["effect"] in ("tool", "server") or called(example)
    }


def observed(seen: Json, example: Json, outcome: Outcome) -> str:
    if "error" in seen:
        return "server"
    if len(seen["tools"]) < outcome.report["server"]["tools"]:
        return "tool"
    if seen["refused"]:
        return "call"
    sent = example.get("results", {})
    is_changed = any(
        result.get("structuredContent") != sent[name].get("structuredContent")
        for name, result in seen["results"].items()
        if name in sent
    )
    let_through = bool(seen["results"]) and bool(outcome.findings("tools/structured-content-valid"))
    return "silent" if is_changed or let_through else "none"


def check_pydantic() -> None:
    try_advice("pydantic", succeed(python("mcp-2"), HERE / "on_pydantic.py"))


def check_zod() -> None:
    try_advice("zod", succeed("node", node_script("typescript", HERE / "on-zod.mjs")))


def try_advice(library: str, printed: str) -> None:
    """Each piece of advice takes a server that raises its rule to one that does not."""
    trials = json.loads(printed)
    advised = {case["id"] for case in built_in_cases() if library in case.get("fix_in", {})}
    assert trials.keys() == advised, f"untried or not advised: {trials.keys() ^ advised}"
    profiles = ("--profile", "portable,gemini,openai-strict,cursor")
    for rule, pairs in trials.items():
        for before, after in pairs:
            assert judge(before, *profiles).findings(rule), f"{rule} is not raised by {before}"
            assert judge(after, *profiles).status(rule) == "passed", f"{rule} stays on {after}"


def check_catalogs() -> None:
    """The default profile fails real servers only for the faults that they are known to have."""
    known = {
        "notion-mcp-server@2.5.2": {"portable/no-ref"},
        "playwright-mcp@0.0.86": {"portable/draft-07"},
    }
    for path in sorted((SHARED / "catalogs").glob("*.json")):
        outcome = conform("run", "portable/", "--tools", path)
        assert outcome.cases("failed", "errored") == known.get(path.stem, set()), str(outcome)


def check_rmcp() -> None:
    """The rmcp client works with each real SDK, over both transports."""
    for name in ("mcp-2", "ts-sdk-1", "ts-sdk-2"):
        for target in (servers.stdio(name), servers.http(name)):
            outcome = conform("run", "--profile", "rmcp", "--call", "echo_string", "rmcp", *target)
            assert outcome.exits(0).status("client/rmcp-connection") == "passed", str(outcome)


def check_rmcp_process() -> None:
    """The server holds a lock while it lives, so a second one at the same time could not start."""
    lock = scratch() / "lock"
    server = ["flock", "--nonblock", str(lock), *serve({})]
    outcome = conform("run", "--profile", "rmcp", "--", *server).exits(0)
    assert outcome.result("client/rmcp-connection")["protocols"] == ["2026-07-28", "2025-11-25"]
    succeed("flock", "--nonblock", lock, "true")

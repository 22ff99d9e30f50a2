"""Round trips on real servers, and the bug reports that they must find."""

import json
import re
import urllib.request
from collections import Counter
from pathlib import Path

from support import servers, supabase
from support.binary import Json, Outcome, binary, conform
from support.paths import ROOT, SHARED
from support.processes import scratch

SDKS = ["mcp-1", "mcp-2", "ts-sdk-1", "ts-sdk-2"]
SURVIVORS = ["backslashes", "control", "unicode", "large"]
INTACT = None

# A row is a tool, a value as JSON text, and the diagnosis on each of SDKS.
ECHO_TABLE: list[tuple[str, str, list[str | None]]] = [
    ("echo_optional_string", '"null"', ["parsed-as-json", INTACT, INTACT, INTACT]),
    ("echo_optional_string", '"[1]"', ["refused", INTACT, INTACT, INTACT]),
    ("echo_string", r'"\ud800"', ["hang", "refused", INTACT, INTACT]),
    ("echo_object", '{"n": 9007199254740993}', [INTACT, INTACT, *["number-rounded"] * 2]),
    ("echo_number", "1e400", ["refused", "number-overflowed", "refused", "refused"]),
    ("echo_object", '{"__proto__": {"a": 1}}', [INTACT, INTACT, *["key-dropped"] * 2]),
]

# All that `--call` says of those tools. A float cannot hold 2^53+1, nor any SDK 1e400.
ON_EVERY_SDK = {("echo_number", "number-rounded"), ("echo_object", "number-overflowed")}
ON_TYPESCRIPT = {("echo_object", "number-rounded"), ("echo_object", "key-dropped")}
GENERATED = {
    "mcp-1": {
        ("echo_optional_string", "parsed-as-json"),
        ("echo_optional_string", "refused"),
        ("echo_string", "hang"),
    },
    "mcp-2": {("echo_number", "number-overflowed")},
    "ts-sdk-1": ON_TYPESCRIPT,
    "ts-sdk-2": ON_TYPESCRIPT,
}

# The case that reports each reproduction whose result is fixed text.
REPRODUCTIONS = {
    "date-time-without-offset": "client/result-format",
    "double-json-encoding": "tools/json-in-string",
    "integer-beyond-2-53": "client/large-integer",
    "missing-structured-content": "tools/structured-content-present",
    "payload-only-in-text": "tools/text-matches-structure",
}


def file_with(text: str, name: str = "file.json") -> Path:
    path = scratch() / name
    path.write_text(text)
    return path


def kinds(outcome: Outcome, case: str) -> list[str]:
    return [finding["kind"] for finding in outcome.findings(case)]


def generated(outcome: Outcome) -> set[tuple[str, str]]:
    cases = [case for case in outcome.cases("failed", "warned", "errored") if "roundtrip/" in case]
    return {(found["tool"], found["kind"]) for case in cases for found in outcome.findings(case)}


def faulty(script: Json) -> list[str]:
    return ["--", binary(), "serve", "faulty", "--script", str(file_with(json.dumps(script)))]


def check_supabase_written() -> None:
    """The example of the manual, on a real PostgreSQL."""
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/roundtrips.md").read_text(), re.DOTALL)
    assert example
    run = ["run", "--no-builtin", "--cases", str(file_with(example[1], "supabase.yaml"))]
    case = "supabase/function-bodies-keep-backslashes"
    with supabase.postgres_api() as url:
        faulty_release = conform(*run, *servers.stdio("supabase", "--api-url", url)).exits(1)
        assert kinds(faulty_release, case) == ["encoded-twice"], faulty_release
        assert "encoded twice" in faulty_release.stdout
        conform(*run, *servers.stdio("supabase-old", "--api-url", url)).exits(0)
        query = "select proname from pg_proc where pronamespace = 'public'::regnamespace"
        body = json.dumps({"query": query}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{url}/database/query", body) as left_behind:
            assert json.load(left_behind) == []


def check_supabase_generated() -> None:
    """With no case written, on a real PostgreSQL."""
    run = ["run", "roundtrip/", "explore/", "--call", "execute_sql"]
    with supabase.postgres_api() as url:
        faulty_release = conform(*run, *servers.stdio("supabase", "--api-url", url)).exits(1)
        assert generated(faulty_release) == {("execute_sql", "encoded-twice")}, faulty_release
        sound_release = conform(*run, *servers.stdio("supabase-old", "--api-url", url)).exits(0)
        assert not sound_release.cases("failed", "warned", "errored"), sound_release
        assert sound_release.status("roundtrip/escaping") == "passed"
        assert "left behind" not in sound_release.stdout, sound_release


def echo_case(name: str, tool: str, payloads: str) -> str:
    step = {"call": tool, "arguments": {"value": "${payload}"}, "timeout": 5}
    return f'{{"id": "{name}", "roundtrip": {{{payloads}, "steps": [{json.dumps(step)}]}}}}'


def check_echo_table() -> None:
    """Each cell as a written case, in which any difference fails."""
    cases = [
        echo_case(f"row/{number}", tool, f'"values": [{value}]')
        for number, (tool, value, _) in enumerate(ECHO_TABLE)
    ]
    cases.append(echo_case("survivors", "echo_string", f'"payloads": {json.dumps(SURVIVORS)}'))
    path = file_with(f'{{"cases": [{", ".join(cases)}]}}')
    for column, sdk in enumerate(SDKS):
        outcome = conform("run", "--no-builtin", "--cases", path, *servers.stdio(sdk))
        assert outcome.status("survivors") == "passed", outcome
        for number, (tool, value, row) in enumerate(ECHO_TABLE):
            expected = [] if row[column] is INTACT else [row[column]]
            assert kinds(outcome, f"row/{number}") == expected, f"{value} into {tool}: {outcome}"


def check_echo_table_generated() -> None:
    """`--call` finds the same, reports nothing that is intact, and fails none of it."""
    for sdk in SDKS:
        cases = ["roundtrip/", "tools/structured", "tools/text", "tools/json", "tools/forbidden"]
        outcome = conform("run", *cases, "--call", "echo_*", *servers.stdio(sdk)).exits(0)
        assert generated(outcome) == ON_EVERY_SDK | GENERATED[sdk], outcome
        against_its_schema = outcome.status("tools/structured-content-valid") == "warned"
        assert against_its_schema == (sdk == "mcp-2"), outcome


def check_filesystem_written() -> None:
    path = "${tmp}/note.txt"
    steps = [
        {"call": "write_file", "arguments": {"path": path, "content": "${payload}"}},
        {"call": "read_text_file", "arguments": {"path": path}},
    ]
    sets = [*SURVIVORS, "quotes", "whitespace", "json"]
    cases = [
        {"id": f"files/{name}", "roundtrip": {"payloads": sets, "steps": steps, **place}}
        for name, place in [("searched", {}), ("exact", {"at": "/structuredContent/content"})]
    ]
    file = file_with(json.dumps({"cases": cases}))
    outcome = conform(
        "run", "--profile", "spec", "--cases", file, *servers.stdio("filesystem", "${tmp}")
    ).exits(0)
    for case in ["files/searched", "files/exact", "tools/json-in-string"]:
        assert outcome.status(case) == "passed", outcome


def check_reference_servers_generated() -> None:
    everything = ["echo", "get-sum", "get-structured-content", "get-annotated-message"]
    for server, arguments, tools in [
        ("everything", [], everything),
        ("filesystem", ["${tmp}"], ["*"]),
        ("memory", [], ["*"]),
    ]:
        calls = [word for tool in tools for word in ("--call", tool)]
        outcome = conform("run", "--profile", "spec", *calls, *servers.stdio(server, *arguments))
        assert outcome.exits(0).status("roundtrip/escaping") == "passed", outcome


def check_sound_server_over_a_hundred_seeds() -> None:
    for seed in range(100):
        run = ["run", "roundtrip/", "tools/", "--deny-warnings", "--call", "*", "--seed", str(seed)]
        outcome = conform(*run, "--", binary(), "serve", "sound").exits(0)
        assert outcome.status("roundtrip/escaping") == "passed", outcome


def check_budget() -> None:
    """Counts the calls that reach a server, on all revisions together."""
    for options, most in [([], 100), (["--protocol", "all"], 100), (["--max-calls", "30"], 30)]:
        log = scratch() / "requests"
        serve = 'tee -a "$1" | "$0" serve faulty --fault doubled-backslashes --fault truncates'
        server = ["--", "sh", "-c", serve, binary(), str(log)]
        conform("run", "roundtrip/", "--call", "echo*", *options, *server).exits(1)
        requests = [json.loads(line) for line in log.read_bytes().splitlines()]
        calls = Counter(r["params"]["name"] for r in requests if r.get("method") == "tools/call")
        assert calls.keys() == {"echo", "echo_value"}, calls
        assert most // 2 < max(calls.values()) <= most, calls


def check_reproductions() -> None:
    paths = sorted((SHARED / "reproductions").glob("*.json"))
    reports = {path.stem: json.loads(path.read_text()) for path in paths}
    ours = {name: report for name, report in reports.items() if report["kind"] == "roundtrip"}
    assert ours.keys() == {*REPRODUCTIONS, "string-argument-parsed-as-json"}
    for name, case in REPRODUCTIONS.items():
        for is_fixed in (False, True):
            version = ours[name] | (ours[name]["fixed"] if is_fixed else {})
            tool, arguments = version["call"]["name"], version["call"]["arguments"]
            steps = [{"call": tool, "arguments": arguments}]
            file = file_with(json.dumps({"cases": [{"id": "call", "steps": steps}]}))
            server = faulty({"tools": version["tools"], "results": {tool: version["result"]}})
            run = ["run", "--profile", "all", "--protocol", "2025-11-25", "--cases", str(file)]
            outcome = conform(*run, *server)
            assert (outcome.status(case) == "passed") == is_fixed, f"{name}: {outcome}"
            assert outcome.status(case) in ("passed", "failed", "warned"), f"{name}: {outcome}"


def check_reproductions_that_echo() -> None:
    """The two whose result depends on the argument, found with no case written."""
    for name, fault, kind in [
        ("double-json-encoding", "encodes-twice", "encoded-twice"),
        ("string-argument-parsed-as-json", "refuses-json-strings", "refused"),
    ]:
        report = json.loads((SHARED / "reproductions" / f"{name}.json").read_text())
        tool = report["call"]["name"]
        run = ["run", "roundtrip/", "--call", tool]
        broken = conform(*run, *faulty({"tools": report["tools"], "faults": [fault]}))
        assert generated(broken) == {(tool, kind)}, broken
        fixed = conform(*run, *faulty({"tools": (report | report["fixed"])["tools"]})).exits(0)
        assert not generated(fixed), fixed

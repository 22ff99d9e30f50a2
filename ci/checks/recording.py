"""`record` between real clients and servers. What it writes must pass again, and see changes."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support import servers
from support.binary import Json, Outcome, binary, conform
from support.packages import node_script, python
from support.paths import ROOT
from support.processes import scratch, succeed

TRIALS = ROOT / "ci/checks/recording_trials"
TEXT = 'C:\\new "${HOME}" é\u2028\n'
ADA = {"name": "Ada", "entityType": "person", "observations": [TEXT]}
MEMORY_CALLS = [
    ("create_entities", {"entities": [ADA]}),
    ("add_observations", {"observations": [{"entityName": "Ada", "contents": ["born 1815"]}]}),
    ("add_observations", {"observations": [{"entityName": "Nobody", "contents": ["x"]}]}),
    ("search_nodes", {"query": "1815"}),
    ("read_graph", {}),
]
CHANGES = [
    "title",
    "stars",
    "no-time",
    "other-note",
    "order",
    "other-id",
    "no-delete",
    "no-refusal",
]


def typescript_client() -> list[str]:
    return ["node", node_script("typescript", TRIALS / "client.mjs")]


def clients() -> list[list[str]]:
    return [typescript_client(), [python("mcp-2"), str(TRIALS / "client.py")]]


def recorder(case: Path, *options: str) -> list[str]:
    return [binary(), "record", "-o", str(case), *options]


def replay(case: Path, *target: str) -> Outcome:
    return conform("run", "--no-builtin", "--deny-warnings", "--cases", case, *target)


def check_memory_server_with_both_sdks() -> None:
    for client in clients():
        case = scratch() / "memory.yaml"
        succeed(*client, json.dumps(MEMORY_CALLS), *recorder(case, *servers.stdio("memory")))
        assert case.read_text().count("- call:") == len(MEMORY_CALLS), case.read_text()
        server = servers.stdio("memory")
        assert replay(case, *server).exits(0).status("recorded/memory") == "passed"
        # This server remembers the first replay, and so answers otherwise.
        assert replay(case, *server).exits(1).status("recorded/memory") == "failed"
    assert replay(case, *servers.stdio("rmcp")).status("recorded/memory") == "skipped"


def check_filesystem_server_with_both_sdks() -> None:
    for client in clients():
        case = scratch() / "files.yaml"
        folder = str(scratch().resolve())
        note = f"{folder}/notes/a.txt"
        calls = [
            ("list_allowed_directories", {}),
            ("create_directory", {"path": f"{folder}/notes"}),
            ("write_file", {"path": note, "content": TEXT}),
            ("edit_file", {"path": note, "edits": [{"oldText": "é", "newText": "e"}]}),
            ("read_text_file", {"path": note}),
            ("get_file_info", {"path": note}),
            ("directory_tree", {"path": folder}),
            ("read_text_file", {"path": f"{folder}/missing.txt"}),
        ]
        target = servers.stdio("filesystem", folder)
        succeed(*client, json.dumps(calls), *recorder(case, "--tmp", folder, *target))
        assert folder not in case.read_text() and "left out: a time" in case.read_text()
        passing = replay(case, *servers.stdio("filesystem", "${tmp}")).exits(0)
        assert passing.status("recorded/files") == "passed"
        replay(case, *servers.stdio("filesystem", str(scratch()))).exits(1)


def check_http_with_a_question_to_the_client() -> None:
    calls = json.dumps(
        [("get-sum", {"a": 1, "b": 2}), ("trigger-sampling-request", {"prompt": "Hi"})]
    )
    with servers.listening("everything") as url:
        direct = succeed(*typescript_client(), calls, url)
        over_http = scratch() / "a.yaml"
        command = recorder(over_http, "--listen", "127.0.0.1:0", "--url", url)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
            assert proxy.stdout
            try:
                assert (
                    succeed(*typescript_client(), calls, proxy.stdout.readline().strip()) == direct
                )
            finally:
                proxy.kill()
        over_stdio = scratch() / "a.yaml"
        assert succeed(*typescript_client(), calls, *recorder(over_stdio, "--url", url)) == direct
        assert over_http.read_text() == over_stdio.read_text()
        assert "sampling:" in over_http.read_text()
        assert replay(over_http, "--url", url).exits(0).status("recorded/a") == "passed"


class PlainClient:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.ask("initialize", {"protocolVersion": "2025-11-25"})

    def ask(self, method: str, params: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, name: str, **arguments: Json) -> dict[str, Json]:
        """The last value of each name in the result's text, be that JSON or prose."""
        text = self.ask("tools/call", {"name": name, "arguments": arguments})["content"][0]["text"]
        pairs = re.findall(r'(\w+)"?: "?([\w-]+)', text)
        return {key: int(value) if value.isdigit() else value for key, value in pairs}


@contextmanager
def killed_afterwards(command: list[str]) -> Iterator[PlainClient]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield PlainClient(process)
        finally:
            process.kill()


def use_notes(client: PlainClient) -> None:
    ids = [
        client.call("create_note", title=title, stars=2)["id"] for title in ("ant", "bee", "cat")
    ]
    client.call("get_note", note_id=ids[1])
    client.call("list_notes", cursor=client.call("list_notes")["next_cursor"])
    client.call("delete_note", note_id=ids[0])
    client.call("get_note", note_id=ids[0])
    job = client.call("start_export")["job_id"]
    while client.call("export_status", job_id=job)["state"] != "done":
        time.sleep(0.05)


def check_minted_ids_replay_and_changes_fail() -> None:
    kinds = [
        ("uuid", "structured"),
        ("number", "text"),
        ("counter", "text"),
        ("hex", "prose"),
        ("number", "prose"),
    ]
    for kind in kinds:
        case = scratch() / "notes.yaml"
        server = ["--", sys.executable, "-S", str(TRIALS / "notes.py"), *kind]
        with killed_afterwards(recorder(case, *server)) as client:
            use_notes(client)
        assert replay(case, *server, "none-but-ids").exits(0).cases("passed")
        for change in CHANGES:
            status = replay(case, *server, change).status("recorded/notes")
            assert status == "failed", f"{kind}: {change} is {status}\n{case.read_text()}"

"""The case files and tool lists that the benchmark feeds to each tester."""

import itertools
import json
import sys
from pathlib import Path

from support.binary import Json
from support.paths import SHARED
from support.processes import scratch, written

ECHO_SERVER = [sys.executable, str(Path(__file__).with_name("echo_server.py"))]
CATALOGS = [
    "mcp-server-git@2026.10.19",
    "notion-mcp-server@2.5.2",
    "playwright-mcp@0.0.86",
    "server-everything@2026.8.31",
    "server-filesystem@2026.8.31",
    "server-memory@2026.8.31",
]
CASE = """\
  - id: echo/call-{index}
    steps:
      - call: echo
        arguments: {{ text: hello {index} }}
        expect:
          - {{ at: /content/0/text, contains: hello {index} }}
"""


def catalog(name: str) -> Path:
    return SHARED / f"catalogs/{name}.json"


def our_cases(count: int) -> Path:
    cases = "".join(CASE.format(index=index) for index in range(count))
    return written("echo.yaml", f"cases:\n{cases}")


def bare_calls(count: int) -> list[Json]:
    """The same calls, as requests."""
    return [
        {
            "id": f"call-{index}",
            "method": "tools/call",
            "params": {"name": "echo", "arguments": {"text": f"hello {index}"}},
        }
        for index in range(count)
    ]


def mcp_assert_cases(count: int) -> Path:
    """The same calls and assertions, in the one file for each that mcp-assert needs."""
    folder = scratch()
    server = {"command": ECHO_SERVER[0], "args": ECHO_SERVER[1:]}
    for index in range(count):
        text = f"hello {index}"
        assertion = {"tool": "echo", "args": {"text": text}, "expect": {"contains": [text]}}
        case = {"name": f"call-{index}", "server": server, "assert": assertion}
        (folder / f"{index}.yaml").write_text(json.dumps(case))
    return folder


def real_sized_tools(count: int) -> list[Json]:
    """Real tools over and over, each with a parameter of its own so that no cache can serve it."""
    real = [tool for name in CATALOGS for tool in json.loads(catalog(name).read_bytes())["tools"]]
    tools = [
        json.loads(json.dumps(tool)) for tool in itertools.islice(itertools.cycle(real), count)
    ]
    for index, tool in enumerate(tools):
        tool["name"] += f"_{index}"
        tool["inputSchema"].setdefault("properties", {})[f"extra_{index}"] = {"type": "integer"}
    return tools


def change_each(tools: list[Json]) -> list[Json]:
    """Breaks every other tool and widens the rest, so that half need a proof and half a witness."""
    for index, tool in enumerate(tools):
        extra = tool["inputSchema"]["properties"][f"extra_{index}"]
        extra.update({"minimum": 1} if index % 2 else {"type": "number"})
    return tools


def tool_list(tools: list[Json]) -> Path:
    return written("tools.json", json.dumps({"tools": tools}))

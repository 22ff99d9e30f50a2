"""Each scenario of `client` and `proxy` passes a sound program, and trips on a faulty one."""

import re
from concurrent.futures import ThreadPoolExecutor

import yaml

from support import rules
from support.binary import Json, Outcome, conform
from support.packages import python
from support.paths import ROOT
from support.programs import UPSTREAMS

PROGRAMS = ROOT / "servers-under-test/faulty-clients"
SCRIPTS = {"client": "driver.py", "proxy": "proxy.py"}
# The runs mostly wait, for something that a faulty program never does.
RUNS_AT_ONCE = 4


def run(verb: str, transport: str, *options: str, fault: str = "") -> Outcome:
    command = [python("python-tools"), str(PROGRAMS / SCRIPTS[verb]), UPSTREAMS[transport], fault]
    return conform(verb, *options, "--", *command)


def listed(verb: str) -> set[str]:
    return set(re.findall(r"^(\S+): test$", conform(verb, "--list").stdout, re.MULTILINE))


def without_row(case: str) -> str:
    return case.split("[")[0]


def check_a_sound_client_passes_every_scenario() -> None:
    runs = [run("client", way, "--deny-warnings").exits(0) for way in UPSTREAMS]
    assert runs[0].cases("passed") | runs[1].cases("passed") == listed("client")


def check_a_sound_gateway_passes_every_scenario() -> None:
    on_stdio = run("proxy", "stdio", "--deny-warnings", "--jobs", "2").exits(0)
    on_http = run("proxy", "http", "stream", "--protocol", "2025-11-25").exits(0)
    unseen = on_stdio.cases("skipped") - on_http.cases("passed")
    assert all(case.startswith("client-side/http-") for case in unseen), unseen


def trip(case: str, example: Json) -> list[str]:
    """What is wrong with the outcome of this example."""
    verb = "proxy" if case.startswith("proxy/") else "client"
    during = [f"client-side/{example['during']}"] if "during" in example else []
    options = [case, *during, "--protocol", str(example.get("revision", "2025-11-25"))]
    options += ["--timeout", str(example.get("timeout", 10))]
    outcome = run(verb, example.get("over", "stdio"), *options, fault=example["fault"])
    results = [one for one in outcome.report["results"] if without_row(one["id"]) == case]
    is_tripped = [
        result["status"] == example.get("status", "failed")
        and any(example["says"] in finding["message"] for finding in result["findings"])
        for result in results
    ]
    return [] if results and all(is_tripped) else [f"{case} on {example}: {outcome}"]


def check_a_fault_trips_every_scenario() -> None:
    examples = yaml.safe_load((PROGRAMS / "trips.yaml").read_text())
    assert examples.keys() == set(map(without_row, listed("client") | listed("proxy")))
    pairs = [(case, one) for case, written in examples.items() for one in rules.listed(written)]
    with ThreadPoolExecutor(RUNS_AT_ONCE) as pool:
        problems = sum(pool.map(lambda pair: trip(*pair), pairs), [])
    assert not problems, "\n\n".join(problems)

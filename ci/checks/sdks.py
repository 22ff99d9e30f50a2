"""What docs/sdks.md says about each SDK is what the suite finds."""

import re

import yaml

from support import servers
from support.binary import Json, conform
from support.paths import ROOT
from support.sdks import SDKS, run_on_both_transports, table
from support.tables import documented, markdown, section


def check_the_documented_table_is_true() -> None:
    rows = documented("What the SDKs do")
    # A new failure must be looked into and documented. A new warning may wait.
    found = {
        case: cells
        for case, cells in table().items()
        if case in rows or re.search("FAIL|ERROR", " ".join(cells))
    }
    changed = [case for case in found if found[case] != rows.get(case)]
    assert found == rows, f"the suite now finds:\n{markdown(SDKS, found)}\n{messages(changed)}"


def messages(cases: list[str]) -> str:
    """What these cases found, since a fault that comes by chance may not come again."""
    return "\n".join(
        f"{sdk}: {result['id']}: {finding}"
        for sdk in SDKS
        for outcome in run_on_both_transports(sdk)
        for result in outcome.report["results"]
        if result["id"] in cases
        for finding in result["findings"]
    )


def check_a_missing_fixture_fails() -> None:
    outcome = conform("run", "--profile", "sdk", "sdk/", *servers.stdio("memory")).exits(1)
    assert not outcome.cases("passed", "skipped"), outcome


def habits() -> list[tuple[str, Json]]:
    """Each entry under `sdks` in a built-in case, with the id of that case."""
    files = [yaml.safe_load(path.read_text()) for path in (ROOT / "cases").glob("*/*.yaml")]
    # The files of payloads are lists.
    files = [file for file in files if isinstance(file, dict)]
    cases = [case for file in files for case in file.get("cases", [])]
    return [(case["id"], habit) for case in cases for habit in case.get("sdks", [])]


def marked_findings(sdk: str) -> list[tuple[str, Json]]:
    outcomes = list(run_on_both_transports(sdk))
    if sdk == "ts-sdk-1":
        # Its fixtures have no resources and no log.
        outcomes.append(conform("run", *servers.stdio("everything")))
    results = [result for outcome in outcomes for result in outcome.report["results"]]
    found = [(result["id"], finding) for result in results for finding in result["findings"]]
    return [(case, finding) for case, finding in found if "sdks" in finding]


def check_each_sdk_does_what_is_put_down_to_it() -> None:
    marked = {sdk: marked_findings(sdk) for sdk in SDKS}
    for sdk, findings in marked.items():
        for case, finding in findings:
            assert sdk in finding["sdks"], f"{sdk} does this too: {case}: {finding}"

    assert habits()
    for case, habit in habits():
        named = [habit["sdk"]] if isinstance(habit["sdk"], str) else habit["sdk"]
        for sdk in named:
            said = [finding["message"] for found_by, finding in marked[sdk] if found_by == case]
            assert any(habit["says"] in message for message in said), f"{sdk}: {case}: {habit}"

    rows = re.findall(r"^\| `(\S+)` \|", section("What is the SDK's doing"), re.MULTILINE)
    assert set(rows) == {case for case, _ in habits()}

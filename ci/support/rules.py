"""The built-in rules, as their files have them."""

import json
from collections.abc import Iterator
from functools import cache

import yaml

from support.binary import Json
from support.paths import ROOT


@cache
def built_in_cases() -> list[Json]:
    cases = []
    for folder in ("portable", "client", "tools", "protocol"):
        for path in sorted((ROOT / "cases" / folder).glob("*.yaml")):
            # Through JSON, since YAML reads an unquoted revision as a date.
            cases += json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str))["cases"]
    return cases


def examples_of(case: Json) -> Iterator[tuple[str, Json]]:
    """Each example with its place, such as `fail 2`."""
    for side, examples in case.get("examples", {}).items():
        for number, example in enumerate(listed(examples), start=1):
            yield f"{side} {number}", example


def listed(value: Json) -> list[Json]:
    """For a key that takes one value or a list of them."""
    return value if isinstance(value, list) else [value]

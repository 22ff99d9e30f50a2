"""Tool lists to try, and how several share one start of a client."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.binary import Json, binary
from support.rules import built_in_cases, examples_of

HANDSHAKE_REVISION = "2025-11-25"
# The stand-in repeats a server's tools, pages, revisions and results, but not its other messages.
REPEATABLE_KEYS = {
    "tools",
    "after",
    "results",
    "steps",
    "page_size",
    "protocols",
    "protocol",
    "finds",
}
# No rule is about a name of this form, so it can be given an ending that makes it unique.
PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]{0,29}")
# A client sends the whole list with every request, so the time grows with its square.
MOST_BYTES = 64_000
MOST_TOOLS = 70
# By the start of their labels.
LEFT_OUT = (
    # These are about something else than what a model gets.
    "protocol/",
    "client/rmcp",
    "tools/header-annotations",
    # Long lists take long, and no client that is run has a claim in these rules.
    "portable/tool-count",
    "client/many-tools",
    # A call supplies the harmful value, which no rule holds against the server.
    "client/json-text pass 3",
    "client/long-result pass 2",
)


@dataclass(frozen=True)
class Sample:
    label: str
    script: Json
    """For `serve faulty --script`."""
    steps: Sequence[Json] = ()

    @property
    def key(self) -> str:
        return digest([self.script, self.steps])

    @property
    def names(self) -> list[str]:
        return names_in(self.script)

    @property
    def server(self) -> list[Json]:
        """What it asks of the server as a whole. Only samples that agree can share one."""
        return [self.script.get(key) for key in ("page_size", "protocols", "after")]


def names_in(script: Json) -> list[str]:
    """Those of the first list, and of the lists that calls lead to."""
    lists = [script, *script.get("after", {}).values()]
    return list(dict.fromkeys(tool["name"] for each in lists for tool in each["tools"]))


def digest(value: Json) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


def from_rules() -> list[Sample]:
    """Each example that `--through` can repeat, labelled as in `portable/no-ref fail 1`."""
    samples = []
    for case in built_in_cases():
        for place, example in examples_of(case):
            label = f"{case['id']} {place}"
            is_repeatable = example.get("tools") and example.keys() <= REPEATABLE_KEYS
            if is_repeatable and not label.startswith(LEFT_OUT):
                samples.append(_from_example(label, example))
    return samples


def _from_example(label: str, example: Json) -> Sample:
    names = {name: name for name in names_in(example)}
    if "after" not in example and all(PLAIN_NAME.fullmatch(name) for name in names):
        ending = digest([example.get(key) for key in ("tools", "results", "steps")])[:6]
        names = {name: f"{name}_{ending}" for name in names}
    script = {
        "tools": [tool | {"name": names[tool["name"]]} for tool in example["tools"]],
        "results": {names[name]: result for name, result in example.get("results", {}).items()},
    }
    script |= {key: example[key] for key in ("page_size", "after") if key in example}
    if min(example.get("protocols", [HANDSHAKE_REVISION])) > HANDSHAKE_REVISION:
        script["protocols"] = example["protocols"]
    calls = [step for step in example.get("steps", []) if step.get("call") in names]
    return Sample(label, script, [step | {"call": names[step["call"]]} for step in calls])


def batches(samples: Iterable[Sample], most_tools: int = MOST_TOOLS) -> list[list[Sample]]:
    """Groups samples that cannot disturb each other. Of equal ones, only one is kept."""
    shared: list[list[Sample]] = []
    for sample in {sample.key: sample for sample in samples}.values():
        if batch := next((batch for batch in shared if _fits(sample, batch, most_tools)), None):
            batch.append(sample)
        else:
            shared.append([sample])
    return shared


def _fits(sample: Sample, batch: list[Sample], most_tools: int) -> bool:
    taken = [_blurred(name) for other in batch for name in other.names]
    # Which page a tool is on depends on the tools before it, and a later list replaces them all.
    if sample.server != batch[0].server or sample.script.keys() & {"page_size", "after"}:
        return False
    tools = [tool for each in [*batch, sample] for tool in each.script["tools"]]
    has_room = len(tools) <= most_tools and len(json.dumps(tools)) <= MOST_BYTES
    return has_room and not set(map(_blurred, sample.names)) & set(taken)


def _blurred(name: str) -> str:
    """What is left of a name in a client that rewrites and cuts it."""
    return re.sub(r"[^a-z0-9]", "_", name.lower())[:40]


def target(batch: Sequence[Sample], folder: Path) -> list[str]:
    """The end of a `run` command that serves the batch and makes its calls."""
    script = {"protocols": [HANDSHAKE_REVISION]} | batch[0].script
    script["tools"] = [tool for sample in batch for tool in sample.script["tools"]]
    script["results"] = {}
    for sample in batch:
        script["results"] |= sample.script.get("results", {})
    (folder / "script.json").write_text(json.dumps(script))
    options = []
    if cases := [{"id": f"sample/{s.key}", "steps": s.steps} for s in batch if s.steps]:
        (folder / "cases.json").write_text(json.dumps({"cases": cases}))
        options = ["--cases", str(folder / "cases.json")]
    return [*options, "--", binary(), "serve", "faulty", "--script", str(folder / "script.json")]

"""What the profiles say of each tool, with no client running."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from client_proof.samples import Sample, batches, target
from support.binary import Json, conform
from support.processes import scratch

EFFECTS = ["none", "silent", "call", "tool", "server"]
# What a client does once the real model API has refused a request. The scripted one refuses none.
AFTER_A_REFUSAL = {("portable/tuple-items", "claude-code"), ("tools/valid-schemas", "claude-code")}


@dataclass(frozen=True)
class Claim:
    rule: str
    client: str
    effect: str
    note: str


class Predictions:
    def __init__(self, samples: Iterable[Sample], clients: Sequence[str]) -> None:
        self._claims: dict[tuple[str, str, str], set[Claim]] = defaultdict(set)
        for batch in batches(samples):
            profiles = ["--profile", ",".join(clients)]
            outcome = conform("run", "--no-config", *profiles, *target(batch, scratch()))
            assert outcome.report, str(outcome)
            for result in outcome.report["results"]:
                for finding in result["findings"]:
                    self._add(batch, result["id"], finding)

    def _add(self, batch: list[Sample], rule: str, finding: Json) -> None:
        tool = finding.get("tool")
        for hurt in finding.get("clients", []):
            if not _can_be_seen(rule, hurt):
                continue
            claim = Claim(rule, hurt["client"], hurt["effect"], hurt["note"])
            for sample in (sample for sample in batch if tool is None or tool in sample.names):
                hits_all = tool is None or claim.effect == "server"
                for name in sample.names if hits_all else [tool]:
                    self._claims[claim.client, sample.key, name].add(claim)

    def claims(self, client: str, sample: Sample, tool: str) -> set[Claim]:
        return self._claims[client, sample.key, tool]

    def effect(self, client: str, sample: Sample, tool: str) -> str:
        return worst(claim.effect for claim in self.claims(client, sample, tool))

    def loses_server(self, client: str, sample: Sample) -> bool:
        return self.effect(client, sample, sample.names[0]) == "server"


def worst(effects: Iterable[str]) -> str:
    return max(effects, key=EFFECTS.index, default="none")


def _can_be_seen(rule: str, hurt: Json) -> bool:
    if "fixed" in hurt or hurt["effect"] == "request":
        return False
    return hurt["effect"] != "silent" or (rule, hurt["client"]) not in AFTER_A_REFUSAL

"""One comparison is of one client and one tool: the worst that is predicted, and that happens."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from client_proof.observed import Observations
from client_proof.predicted import Claim, Predictions, worst
from client_proof.samples import Sample
from support.binary import Json
from support.real_clients import CLIENTS
from support.rules import built_in_cases, examples_of, listed

MOST_CHANGES = 3


@dataclass(frozen=True)
class Comparison:
    client: str
    sample: Sample
    claims: set[Claim]
    tool: Json
    """Its entry under `through` in the JSON report."""

    @property
    def predicted(self) -> str:
        return worst(claim.effect for claim in self.claims)

    @property
    def seen(self) -> str:
        return str(self.tool["effect"] or "none")

    @property
    def agrees(self) -> bool:
        return self.predicted == self.seen

    @property
    def was_judged(self) -> bool:
        """False where no call could be made, and the tool's definition arrived unharmed."""
        return bool(self.tool["verdict"] != "not judged")

    @property
    def changes(self) -> list[Json]:
        of_calls = [change for call in self.tool["calls"] for change in call["changes"]]
        return [*self.tool["changes"], *of_calls]

    def __str__(self) -> str:
        rules = ", ".join(sorted({claim.rule for claim in self.claims}))
        predicted = f"{self.predicted} ({rules})" if rules else self.predicted
        place = f"{self.client}, {self.sample.label}, {self.tool['tool'][:40]}"
        lines = [f"{place}: predicted {predicted}, saw {self.seen}"]
        lines += [f"    {c['kind']}: {c['message']}" for c in self.changes[:MOST_CHANGES]]
        return "\n".join(lines)


def compare(
    samples: Sequence[Sample], clients: Sequence[str], jobs: int, store: Path | None = None
) -> list[Comparison]:
    predictions = Predictions(samples, clients)

    def of_client(client: str) -> list[Comparison]:
        observations = Observations(client, store)
        observations.gather(samples, predictions)
        comparisons = []
        for sample in samples:
            tools = observations.tools(sample)
            assert len(tools) == len(sample.names), f"{client} left out tools of {sample.label}"
            for tool in tools:
                claims = predictions.claims(client, sample, tool["tool"])
                comparisons.append(Comparison(client, sample, claims, tool))
        return comparisons

    with ThreadPoolExecutor(jobs) as pool:
        return [comparison for some in pool.map(of_client, clients) for comparison in some]


def run_claims(clients: Sequence[str]) -> Iterator[Claim]:
    """What the rules say was seen by running one of these clients."""
    for case in built_in_cases():
        for cost in case.get("clients", []):
            if cost["basis"] == "run" and "fixed" not in cost:
                for client in set(listed(cost["client"])) & set(clients):
                    yield Claim(case["id"], client, cost["effect"], cost["note"])


def untried(comparisons: Sequence[Comparison], clients: Sequence[str]) -> Iterator[str]:
    """A finding says that the clients of `run_on` cope, so each must have had every example."""
    tried = {(each.client, each.sample.label) for each in comparisons if each.was_judged}
    for case in built_in_cases():
        for client in case.get("run_on", []):
            if client not in CLIENTS:
                yield f"{client}, {case['id']}: it is in `run_on`, but is no pinned client"
            for place, _ in examples_of(case):
                if client in clients and (client, f"{case['id']} {place}") not in tried:
                    yield f"{client}, {case['id']}: it is in `run_on`, but {place} was not judged"


def problems(comparisons: Sequence[Comparison], clients: Sequence[str]) -> list[str]:
    """Each disagreement, and all that the rules say was run and that no example shows."""
    shown = set()
    for comparison in comparisons:
        if comparison.agrees:
            shown |= {claim for claim in comparison.claims if claim.effect == comparison.seen}
    unshown = [claim for claim in run_claims(clients) if claim not in shown]
    return [
        *(str(comparison) for comparison in comparisons if not comparison.agrees),
        *(f"{claim.client}, {claim.rule}: no example shows: {claim.note}" for claim in unshown),
        *untried(comparisons, clients),
    ]

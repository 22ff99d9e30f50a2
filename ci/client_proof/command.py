"""Runs the pinned clients through `--through`, and holds their profiles against what happens."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from client_proof import samples, table, unseen
from client_proof.compare import compare, problems, run_claims
from support import real_clients
from support.linters import mypy
from support.paths import ROOT
from support.real_clients import CLIENTS


def prove(
    clients: Sequence[str], jobs: int, store: Path | None = None, write: bool = False
) -> list[str]:
    """Tries the rules' examples, and says what is wrong with the profiles or the manual."""
    for client in clients:
        driver = ROOT / f"harness/clients/drivers/on_{client.replace('-', '_')}.py"
        if driver.exists():
            mypy(client, driver)
    examples = samples.from_rules()
    comparisons = compare(examples, clients, jobs, store)
    found = problems(comparisons, clients)
    for client in clients:
        version = real_clients.version(client)
        if version not in (ROOT / f"harness/profiles/{client}.yaml").read_text():
            found.append(f"{client}: the title of its profile does not say {version}")
    page = table.updated_page(comparisons)
    if write:
        table.PAGE.write_text(page)
    elif page != table.PAGE.read_text():
        found.append(f"{table.PAGE.name} is out of date: run ci/real-clients --write")
    claims = len(set(run_claims(clients)))
    uncalled = sum(not comparison.was_judged for comparison in comparisons)
    print(
        f"{len(examples)} examples on {len(clients)} clients, for {claims} claims: "
        f"{len(comparisons)} comparisons, {uncalled} of them with no call, {len(found)} problems"
    )
    return found


def measure(clients: Sequence[str], jobs: int, store: Path | None) -> bool:
    comparisons = compare(unseen.samples(store), clients, jobs, store)
    for comparison in comparisons:
        if not comparison.agrees:
            print(comparison)
    print(unseen.summary(comparisons))
    return unseen.percent_confirmed(comparisons) >= unseen.TARGET_PERCENT


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/real-clients", description=__doc__)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help="all of them by default")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="update the manual's table")
    mode.add_argument(
        "--servers", action="store_true", help="try ten real servers' tools in place of examples"
    )
    parser.add_argument("--jobs", type=int, default=1, help="clients to run at once (1)")
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="save what was seen there, and do not try again what it holds; for editing rules",
    )
    options = parser.parse_args()
    if unknown := set(options.clients) - set(CLIENTS):
        parser.error(f"no client is named {min(unknown)}; there are: {', '.join(CLIENTS)}")
    clients = options.clients or CLIENTS
    if options.servers:
        return 0 if measure(clients, options.jobs, options.keep) else 1
    found = prove(clients, options.jobs, options.keep, options.write)
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

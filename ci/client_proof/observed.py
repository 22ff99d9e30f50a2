"""What a real client does with each tool, as `run --through` reports it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import yaml

from client_proof.predicted import Predictions
from client_proof.samples import Sample, batches, target
from support import real_clients
from support.binary import Json, binary
from support.paths import ROOT
from support.processes import scratch
from support.sandbox import sandboxed

RECIPES = ROOT / "harness/clients"
# On a busy machine a slow client must not pass for one that lost a call.
PATIENCE = ["--start-timeout", "180", "--timeout", "120"]


class Observations:
    """Of one client. With `store`, a sample that an earlier run has tried is not tried again."""

    def __init__(self, client: str, store: Path | None) -> None:
        self.client = client
        self._file = store and store / f"{client}-{real_clients.version(client)}.json"
        self._tools: dict[str, list[Json]] = {}
        self._has_run = False
        if self._file and self._file.exists():
            self._tools = json.loads(self._file.read_text())

    def tools(self, sample: Sample) -> list[Json]:
        """The sample's entries under `through` in the JSON report."""
        return self._tools[sample.key]

    def gather(self, samples: Sequence[Sample], predictions: Predictions) -> None:
        untried = [sample for sample in samples if sample.key not in self._tools]
        fatal = {s.key: s for s in untried if predictions.loses_server(self.client, s)}
        # Narrowing two down takes four starts of the client, and one alone takes three.
        pending = batches(fatal.values(), most_tools=2)
        pending += batches(sample for sample in untried if sample.key not in fatal)
        while pending:
            pending += self._try(pending.pop())
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_text(json.dumps(self._tools))

    def _try(self, batch: list[Sample]) -> list[list[Sample]]:
        """Gives back what must be tried again, because another sample cost the server."""
        run = self._run(batch)
        settled = batch
        if run["status"] == "server-lost" and len(batch) > 1:
            settled = [sample for sample in batch if set(sample.names) & set(run["culprits"])]
        if not settled:
            return [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        for sample in settled:
            self._tools[sample.key] = [t for t in run["tools"] if t["tool"] in sample.names]
        rest = [sample for sample in batch if sample not in settled]
        return [rest] if rest else []

    def _run(self, batch: list[Sample]) -> Json:
        """Asking for the version costs a start of the client, so only the first run does."""
        folder = scratch()
        if self._has_run:
            return _run(self.client, _without_version(self.client, folder), batch, folder)
        run = _run(self.client, self.client, batch, folder)
        pinned = real_clients.version(self.client)
        assert run["version"] == pinned, f"{self.client} is {run['version']}, and not {pinned}"
        self._has_run = True
        return run


def _without_version(client: str, folder: Path) -> str:
    """Writes the built-in recipe without its `version_command`, and gives the file's path."""
    recipe = yaml.safe_load((RECIPES / f"{client}.yaml").read_text())
    del recipe["version_command"]
    path = shutil.copytree(RECIPES / "drivers", folder / "drivers") / "recipe.json"
    path.write_text(json.dumps(recipe))
    return str(path)


def _run(client: str, recipe: str, batch: list[Sample], folder: Path) -> Json:
    report = folder / "report.json"
    path = real_clients.search_path(client)
    command = ["env", f"PATH={path}", binary(), "run", "through/", "sample/", "--no-config"]
    command += ["--through", recipe, "--json", str(report), *PATIENCE, *target(batch, folder)]
    readable = [Path(binary()), Path(path.split(os.pathsep)[-1])]
    started = time.monotonic()
    done = subprocess.run(
        sandboxed(command, folder, readable),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    output = f"{done.stdout[-4000:]}{done.stderr[-2000:]}"
    runs = json.loads(report.read_text())["through"] if report.exists() else []
    assert runs and runs[0]["status"] != "not-run", f"{client} was not run:\n{output}"
    what = batch[0].label if len(batch) == 1 else f"{len(batch)} samples"
    print(f"{client}: {what} ({time.monotonic() - started:.0f} s)", file=sys.stderr, flush=True)
    return runs[0]

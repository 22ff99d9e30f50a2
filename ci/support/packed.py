"""Builds the wheel and the npm packages around the binary under test, with nothing compiled."""

import json
import os
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

from support.binary import binary
from support.installed import stub
from support.packages import package
from support.paths import ROOT
from support.processes import scratch, succeed


def without_compiling() -> dict[str, str]:
    """An environment with maturin, and a cargo whose every build gives the binary under test."""
    target = scratch()
    built = target / "release/mcp-conform"
    built.parent.mkdir()
    shutil.copy(binary(), built)
    metadata = json.loads(succeed("cargo", "metadata", "--no-deps", "--format-version", "1"))
    (crate,) = metadata["packages"]
    artifact = {
        "reason": "compiler-artifact",
        "package_id": crate["id"],
        "manifest_path": crate["manifest_path"],
        "target": next(each for each in crate["targets"] if each["kind"] == ["bin"]),
        "profile": {
            "opt_level": "3",
            "debug_assertions": False,
            "overflow_checks": False,
            "test": False,
        },
        "features": [],
        "filenames": [str(built)],
        "executable": str(built),
        "fresh": True,
    }
    cargo = shlex.quote(shutil.which("cargo") or "cargo")
    report = f"echo {shlex.quote(json.dumps(artifact))}"
    path = stub("cargo", f'case $1 in rustc | build) {report} ;; *) exec {cargo} "$@" ;; esac')
    maturin = package("maturin") / "bin"
    return {
        "PATH": f"{path['PATH']}{os.pathsep}{maturin}",
        "CARGO": str(shutil.which("cargo", path=path["PATH"])),
        "CARGO_TARGET_DIR": str(target),
    }


@cache
def packed() -> Path:
    """The folder that `ci/pack` has filled."""
    folder = scratch()
    succeed(ROOT / "ci/pack", folder, cwd=ROOT, **without_compiling())
    return folder


def wheel() -> Path:
    (found,) = packed().glob("*.whl")
    return found


def without_rust(*programs: str | Path) -> dict[str, str]:
    """A whole environment with an empty home, whose PATH has these programs and no others."""
    folder = scratch()
    for program in ("sh", "env", *programs):
        found = shutil.which(program)
        assert found, f"{program} is not on the PATH"
        (folder / Path(program).name).symlink_to(Path(found).resolve())
    return {"PATH": str(folder), "HOME": str(scratch()), "NO_COLOR": "1"}


def run_in(
    environment: dict[str, str], folder: Path, *command: str | Path
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )

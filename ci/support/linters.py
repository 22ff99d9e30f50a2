"""Runs the Python tools that ci/packages.toml pins."""

from pathlib import Path

from support.packages import package, python
from support.paths import CACHE, ROOT
from support.processes import succeed


def tool(name: str) -> Path:
    return package("python-tools") / "bin" / name


def mypy(packages: str, *arguments: str | Path) -> None:
    options = [
        "--cache-dir",
        str(CACHE / "mypy" / packages),
        "--python-executable",
        python(packages),
    ]
    succeed(tool("mypy"), "--strict", *options, *arguments, cwd=ROOT / "ci")

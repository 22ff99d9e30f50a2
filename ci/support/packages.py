"""Installs the sets of ci/packages.toml into the cache, each once."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support.paths import CACHE, ROOT

UV = "uv==0.13.15"


@dataclass(frozen=True)
class PackageSet:
    registry: str
    packages: tuple[str, ...]
    date: str
    on_request: bool


@cache
def package_sets() -> dict[str, PackageSet]:
    manifest = tomllib.loads((ROOT / "ci/packages.toml").read_text())
    sets = {}
    for name, entry in manifest["sets"].items():
        (registry,) = entry.keys() & {"npm", "pypi", "conda"}
        date = str(entry.get("date", manifest["date"]))
        sets[name] = PackageSet(registry, tuple(entry[registry]), date, "on-request" in entry)
    return sets


def package(name: str) -> Path:
    """The folder of a set, installed first if it is missing or its pins have changed."""
    return installed(name, package_sets()[name])


def installed(name: str, wanted: PackageSet) -> Path:
    """As `package`, for a set that ci/packages.toml need not list."""
    with _building(name, f"{wanted.packages} {wanted.date}") as folder:
        if folder:
            print(f"installing {' '.join(wanted.packages)}", file=sys.stderr)
            _install(wanted, folder)
    return CACHE / name


def python(name: str) -> str:
    """The interpreter of a PyPI set."""
    return str(package(name) / "bin/python")


def npm_bin(name: str, program: str) -> str:
    """A program of an npm set."""
    return str(package(name) / "node_modules/.bin" / program)


def node_script(name: str, script: Path) -> str:
    """A copy of one of our scripts from which the packages of an npm set can be imported.

    Node looks for packages only above the importing file, so the script and the modules
    beside it are copied into the set's folder, under a name made from their contents.
    """
    modules = {path.name: path.read_bytes() for path in sorted(script.parent.glob("*.mjs"))}
    digest = hashlib.sha256(repr(modules).encode()).hexdigest()[:16]
    copy = package(name) / "scripts" / digest
    with _building(f"{name}/scripts/{digest}", digest) as folder:
        if folder:
            folder.mkdir()
            for file_name, source in modules.items():
                (folder / file_name).write_bytes(source)
    return str(copy / script.name)


def postgres_bin() -> Path | None:
    """Debian keeps PostgreSQL's server programs off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


def install_system_packages() -> None:
    present = {
        "postgresql": postgres_bin(),
        "libxml2-utils": shutil.which("xmllint"),
        "shellcheck": shutil.which("shellcheck"),
        "time": shutil.which("time"),
        "bubblewrap": shutil.which("bwrap"),
        "chromium": shutil.which("chromium"),
    }
    missing = [name for name, found in present.items() if not found]
    if not missing:
        return
    print(f"installing {' '.join(missing)}", file=sys.stderr)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    _quietly(*apt_get, "update")
    _quietly(*apt_get, "install", "--yes", "--no-install-recommends", *missing)


@contextmanager
def _building(name: str, pins: str) -> Iterator[Path | None]:
    """Yields the folder to fill, or None if it already holds `pins`. Checkouts may share it."""
    folder = CACHE / name
    stamp = folder / ".installed"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == pins:
            yield None
            return
        shutil.rmtree(folder, ignore_errors=True)
        yield folder
        stamp.write_text(pins)


def _install(wanted: PackageSet, folder: Path) -> None:
    until = f"{wanted.date}T23:59:59Z"
    if wanted.registry == "npm":
        folder.mkdir()
        options = ["--ignore-scripts", "--no-audit", "--no-fund", f"--before={until}"]
        _quietly("npm", "install", "--prefix", folder, *options, *wanted.packages)
    elif wanted.registry == "pypi":
        _quietly(uv(), "venv", "--no-project", "--python", sys.executable, folder)
        options = ["--compile-bytecode", f"--exclude-newer={until}"]
        _quietly(uv(), "pip", "install", "--python", folder, *options, *wanted.packages)
    else:
        options = ["--yes", "--override-channels", "--channel", "conda-forge"]
        _quietly("micromamba", "create", "--prefix", folder, *options, *wanted.packages)


def uv() -> Path:
    with _building("uv", UV) as folder:
        if folder:
            _quietly(sys.executable, "-m", "venv", folder)
            _quietly(folder / "bin/pip", "install", UV)
    return CACHE / "uv/bin/uv"


def _quietly(*command: str | Path) -> None:
    if not shutil.which(command[0]):
        raise RuntimeError(
            f"{command[0]} is needed to install the packages, and is not on the PATH"
        )
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")

"""Runs each function named `check_*` in ci/checks/*.py. A check fails by raising.

The checks of one file run in order, and those of different files side by side.
"""

import argparse
import importlib
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from support.paths import ROOT
from support.processes import scratch

Check = Callable[[], None]

# These files build in one cargo folder, and would only wait for each other's lock.
# Some also share the packages that they make.
BUILDING = {"environments", "packaging", "prebuilt", "recipes", "story"}


def discover() -> dict[str, Check]:
    checks = {}
    for path in sorted((ROOT / "ci/checks").glob("*.py")):
        module = importlib.import_module(f"checks.{path.stem}")
        for name, function in vars(module).items():
            if name.startswith("check_") and function.__module__ == module.__name__:
                checks[f"{path.stem}.{name.removeprefix('check_')}"] = function
    return checks


def passes(name: str, check: Check) -> bool:
    started = time.monotonic()
    failure = ""
    try:
        check()
    except Exception:
        failure = traceback.format_exc()
    line = f"{'FAILED' if failure else 'ok':6} {name} ({time.monotonic() - started:.1f} s)"
    # One write, so that no line of another check comes between the two.
    print(f"{line}\n{failure}", end="", flush=True)
    return not failure


def lanes(names: list[str]) -> list[list[str]]:
    """The groups of checks that run in order. The builds take longest, so they come first."""
    building = []
    by_file: dict[str, list[str]] = {}
    for name in names:
        file = name.split(".")[0]
        if file in BUILDING:
            building.append(name)
        else:
            by_file.setdefault(file, []).append(name)
    return [building, *by_file.values()]


def failures(checks: dict[str, Check], jobs: int) -> list[str]:
    """Runs the checks, and gives the names of those that failed."""
    stopping = threading.Event()

    def run_lane(names: list[str]) -> list[str]:
        return [name for name in names if not stopping.is_set() and not passes(name, checks[name])]

    # The first call makes the folder that all share, which two threads must not do at once.
    scratch()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            return [name for failed in pool.map(run_lane, lanes(list(checks))) for name in failed]
        finally:
            # After Ctrl-C, no further check starts.
            stopping.set()


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/check", description=__doc__)
    parser.add_argument("names", nargs="*", help="FILE or FILE.CHECK; all of them by default")
    parser.add_argument("--list", action="store_true", help="print the names and run nothing")
    parser.add_argument("--jobs", type=int, default=2, help="files to run at once (default: 2)")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be 1 or more")

    checks = discover()
    chosen: dict[str, Check] = {} if options.names else checks
    for wanted in options.names:
        matches = {name: checks[name] for name in checks if wanted in (name, name.split(".")[0])}
        if not matches:
            parser.error(f"no check is named {wanted}; --list shows them")
        chosen |= matches
    if options.list:
        print(*chosen, sep="\n")
        return 0

    failed = failures(chosen, options.jobs)
    for name in failed:
        print(f"failed: ci/check {name}")
    print(f"{len(chosen) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())

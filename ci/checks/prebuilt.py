"""The wheel and the npm packages, installed outside the checkout with no Rust on the PATH."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import servers
from support.binary import binary, validate_junit
from support.packages import package, uv
from support.packed import packed, run_in, wheel, without_rust
from support.processes import scratch

WAIT_SECONDS = 120
# Without it, npm would ask the registry for the other platforms' packages.
OFFLINE = {"npm_config_offline": "true", "npm_config_update_notifier": "false", "UV_OFFLINE": "1"}


@dataclass(frozen=True)
class Installation:
    command: list[str]
    environment: dict[str, str]
    folder: Path

    def run(self, *words: str, exits: int) -> subprocess.CompletedProcess[str]:
        done = run_in(self.environment, self.folder, *self.command, *words)
        assert done.returncode == exits, f"{done}"
        return done

    @contextmanager
    def recording(self, *server: str) -> Iterator["subprocess.Popen[bytes]"]:
        command = [*self.command, "record", "-o", str(scratch() / "a.yaml"), "--", *server]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as recorder:
            try:
                yield recorder
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(recorder.pid, signal.SIGKILL)


def through_uvx() -> Installation:
    environment = without_rust(uv(), uv().with_name("uvx"), "node") | OFFLINE
    environment |= {"UV_FIND_LINKS": str(packed()), "UV_NO_INDEX": "1", "UV_PYTHON": sys.executable}
    return Installation(["uvx", "mcp-conform"], environment, scratch())


def npm_project(*tarballs: Path) -> Installation:
    environment = without_rust("node", "npm", "npx") | OFFLINE
    project = scratch()
    (project / "package.json").write_text("{}")
    done = run_in(environment, project, "npm", "install", "--no-audit", *tarballs)
    assert done.returncode == 0, done.stderr
    return Installation(["npx", "mcp-conform"], environment, project)


@cache
def through_npx() -> Installation:
    return npm_project(*packed().glob("*.tgz"))


def works_for_a_newcomer(installed: Installation) -> None:
    name = shlex.join(installed.command)
    assert f"Now yours: {name} run" in installed.run("demo", exits=0).stdout
    validate_junit(installed.folder / "reports/demo.xml")
    passed = installed.run("run", "--profile", "spec", *servers.stdio("memory"), exits=0)
    assert re.search(r"^  specification: passed", passed.stdout, re.MULTILINE), passed
    assert "no-such-server" in installed.run("run", "--", "no-such-server", exits=2).stderr

    # The command that a failed run ends with must work as it stands.
    faulty = ["--", binary(), "serve", "faulty", "--fault", "wrong-error-codes"]
    failed = installed.run("run", "--deny-warnings", "unknown-method", *faulty, exits=1)
    following = failed.stdout.splitlines()[-1].removeprefix("next: ")
    assert following.startswith(f"{name} run --verbose "), failed
    again = run_in(installed.environment, installed.folder, *shlex.split(following))
    assert again.returncode == 1 and "= why:" in again.stdout, again


def is_transparent(installed: Installation) -> None:
    with installed.recording("/bin/sh", "-c", "/bin/cat; exit 7") as recorder:
        sent = b'{"a": "\xff\xfe"}\r\n' + b"x" * 300_000
        assert recorder.communicate(sent, WAIT_SECONDS)[0] == sent
        assert recorder.returncode == 7

    # The server itself must get the signal. This one then exits with a code of its own.
    trapping = "trap 'exit 9' TERM; echo ready; while :; do /bin/sleep 0.05; done"
    with installed.recording("/bin/sh", "-c", trapping) as recorder:
        assert recorder.stdout and recorder.stdout.readline() == b"ready\n"
        recorder.terminate()
        assert recorder.wait(WAIT_SECONDS) == 9

    with installed.recording("/bin/sh", "-c", "kill -TERM $$") as recorder:
        # uvx reports a signal as a shell does.
        endings = {-signal.SIGTERM, *([128 + signal.SIGTERM] if "uvx" in installed.command else [])}
        assert recorder.wait(WAIT_SECONDS) in endings


def check_uvx() -> None:
    assert re.search(r"-py3-none-manylinux_\d+_\d+_", wheel().name), wheel()
    installed = through_uvx()
    works_for_a_newcomer(installed)
    is_transparent(installed)


def check_npx() -> None:
    works_for_a_newcomer(through_npx())


def check_the_npm_launcher_is_transparent_on_old_and_new_node() -> None:
    installed = through_npx()
    launcher = str(installed.folder / "node_modules/.bin/mcp-conform")
    for node in ("node", package("node-22") / "bin/node"):
        is_transparent(Installation([launcher], without_rust(node), installed.folder))


def check_no_npm_package_has_a_script() -> None:
    tarballs = list(packed().glob("*.tgz"))
    assert len(tarballs) == 2, tarballs
    for tarball in tarballs:
        with tarfile.open(tarball) as archive:
            manifest = archive.extractfile("package/package.json")
            assert manifest and "scripts" not in json.load(manifest)
            assert "package/LICENSE-MIT" in archive.getnames()


def check_a_missing_binary_is_explained() -> None:
    (launcher,) = packed().glob("mcp-conform-[0-9]*.tgz")
    refusal = npm_project(launcher).run("--version", exits=2).stderr
    assert re.search(r"the package mcp-conform-linux-\w+ is not installed", refusal), refusal

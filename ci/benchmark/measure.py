"""Times whole processes side by side."""

import json
import os
import shlex
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.binary import Json
from support.processes import scratch, written

Timer = Callable[[], float]
"""Does some work once, and gives the seconds that it took."""

CLIENT = {"name": "benchmark", "version": "1"}
INITIALIZE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
OPENING = [
    json.dumps({"jsonrpc": "2.0", **message}) + "\n"
    for message in (
        {"id": 1, "method": "initialize", "params": INITIALIZE},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    )
]


@dataclass(frozen=True)
class Process:
    """A command, and the exit code that shows it did its work."""

    command: Sequence[str | Path]
    code: int = 0

    def __call__(self, *wrapper: str | Path) -> float:
        folder = scratch()
        # A home of its own keeps a tester from reading or writing the user's settings.
        environment = os.environ | {"HOME": str(folder)}
        with (folder / "output").open("w+") as output:
            started = time.perf_counter()
            code = subprocess.call(
                [*wrapper, *self.command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            seconds = time.perf_counter() - started
            if code != self.code:
                output.seek(0)
                line = shlex.join(map(str, self.command))
                raise RuntimeError(f"{line} exited with {code}:\n{output.read()[-3000:]}")
        return seconds

    def peak_mib(self) -> float:
        """The largest resident set of the process, or of a child that it waited for."""
        figure = scratch() / "kib"
        self("time", "--quiet", "--format=%M", f"--output={figure}")
        return int(figure.read_text()) / 1024


def until_exit(command: Sequence[str]) -> float:
    """The seconds that a server's whole process takes for a handshake and a list, from a file."""
    requests = written("requests", "".join(OPENING))
    return Process(["sh", "-c", 'exec "$@" <"$0"', requests, *command])()


def through_a_pipe(command: Sequence[str], requests: Sequence[Json]) -> float:
    """The seconds that a server's whole process takes for these, if none waits for a reply."""
    lines = [*OPENING, *(json.dumps({"jsonrpc": "2.0", **request}) + "\n" for request in requests)]
    sent = "".join(lines).encode()
    started = time.perf_counter()
    replies = subprocess.run(command, input=sent, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - started
    assert replies.count(b'"result"') == len(requests) + 2, replies[-300:]
    return seconds


def until_first_reply(command: Sequence[str]) -> float:
    """The seconds from starting a server until it has answered `initialize`."""
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        assert server.stdin and server.stdout
        server.stdin.write(OPENING[0].encode())
        server.stdin.flush()
        reply = server.stdout.readline()
        seconds = time.perf_counter() - started
        server.send_signal(signal.SIGKILL)
    assert "result" in json.loads(reply), reply
    return seconds


def medians(runs: int, *timers: Timer) -> list[float]:
    """After one warm-up, takes turns, so that a change in load falls on all alike."""
    rounds = [[timer() for timer in timers] for _ in range(runs + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]

"""The two transports. Each gives what it reads to `receive`, on a thread of its own."""

import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import urlsplit

from exact import Json, dumps, loads
from faults import has

Headers = dict[str, str]
Receive = Callable[[Json], None]


def in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


class Stdio:
    def __init__(self, program: str, receive: Receive) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.receive = receive
        self.is_lost = False
        self.writing = threading.Lock()
        in_background(self._read)
        if has("logs-to-server"):
            self._write("Connecting...")

    def _read(self) -> None:
        for line in self.process.stdout or []:
            self.receive(loads(line))
        self.is_lost = True

    def _write(self, line: str) -> None:
        assert self.process.stdin
        with self.writing, suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def send(self, message: Json, headers: Headers) -> None:
        self._write(dumps(message))

    def close(self, headers: Headers) -> None:
        assert self.process.stdin
        with self.writing, suppress(BrokenPipeError):
            self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)


class Http:
    def __init__(self, url: str, receive: Receive) -> None:
        self.url = urlsplit(url)
        self.receive = receive
        self.is_lost = False
        self.session: Headers = {}
        self.sockets: dict[Json, socket.socket] = {}

    def _start(self, method: str, headers: Headers, body: str | None = None) -> HTTPConnection:
        connection = HTTPConnection(self.url.netloc)
        accept = "application/json" + ("" if has("accepts-only-json") else ", text/event-stream")
        own = {"Accept": accept, "Content-Type": "application/json"}
        session = {} if has("posts-alone-have-session") and method != "POST" else self.session
        connection.request(method, self.url.path, body, own | session | headers)
        return connection

    def send(self, message: Json, headers: Headers) -> None:
        connection = self._start("POST", headers, dumps(message))
        if "id" in message and "method" in message:
            self.sockets[message["id"]] = connection.sock
            in_background(lambda: self._read(connection, headers))
        else:
            self._read(connection, headers)

    def listen(self, headers: Headers) -> None:
        connection = self._start("GET", headers)
        in_background(lambda: self._read(connection, headers))

    def hang_up(self, request_id: Json) -> None:
        self.sockets[request_id].shutdown(socket.SHUT_RDWR)

    def _read(self, connection: HTTPConnection, headers: Headers) -> None:
        with suppress(OSError, HTTPException):
            response = connection.getresponse()
            if session := response.getheader("Mcp-Session-Id"):
                self.session = {"Mcp-Session-Id": session}
            if response.status == 404 and self.session:
                self.is_lost = True
            elif response.getheader("Content-Type") == "text/event-stream":
                self._read_stream(response, headers)
            elif body := response.read():
                self.receive(loads(body))

    def _read_stream(self, response: HTTPResponse, headers: Headers) -> None:
        event: dict[str, str] = {}
        try:
            for event in _events(response):
                if event.get("data") or has("parses-empty-events"):
                    self.receive(loads(event["data"]))
        except ValueError:
            self.is_lost = True
        if "retry" in event and not has("never-resumes"):
            time.sleep(0 if has("resumes-at-once") else int(event["retry"]) / 1000)
            self.listen(headers | {"Last-Event-ID": event["id"]})

    def close(self, headers: Headers) -> None:
        if self.session and not has("never-deletes"):
            self._start("DELETE", headers).getresponse()


def _events(response: HTTPResponse) -> Iterator[dict[str, str]]:
    """The fields of each event."""
    event: dict[str, str] = {}
    for raw in response:
        line = raw.decode("latin-1" if has("decodes-as-latin-1") else "utf-8").rstrip("\r\n")
        name, _, value = line.partition(":")
        if name == "data" and name in event and not has("keeps-last-data-line"):
            event[name] += "\n" + value.removeprefix(" ")
        elif name:
            event[name] = value.removeprefix(" ")
        elif not line and event:
            yield event
            event = {}

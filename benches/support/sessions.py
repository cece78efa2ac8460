"""One action inside a program that keeps running: a tool call over MCP, a key, or a browser's request.

The wall time is the action's alone. CPU time and memory are the whole session's.
"""

import http.client
import json
import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from .sandbox import require
from .stopwatch import Cost, Job

PATIENCE = 60
#: No other output for so many seconds means that the screen is at rest.
QUIET = 0.05
#: A page asks less often, so its reader waits a little longer than is measured.
POLL = 0.01
A_SPEAKER = rb"architect|security|pragmatist|skeptic|operator"
#: A frame ends by showing or hiding the cursor.
END_OF_FRAME = rb"\x1b\[\?25[hl]"
CLEAR_INPUT_AND_QUIT = b"\x15\x04"


@dataclass
class ToolCall:
    server: Job
    tool: str
    arguments: Mapping[str, object]

    def time(self, wrapper: Sequence[str]) -> Cost:
        self.server.before()
        with (
            tempfile.TemporaryFile() as log,
            self.server.start(wrapper, subprocess.PIPE, subprocess.PIPE, log) as process,
        ):
            requests, responses = process.stdin, process.stdout
            assert requests is not None and responses is not None

            def send(**message: object) -> None:
                requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                requests.flush()

            client = {"name": "benchmark", "version": "1"}
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
            send(id=1, method="initialize", params=hello)
            require(bool(responses.readline()), "the server did not start")
            send(method="notifications/initialized")
            began = time.perf_counter()
            send(id=2, method="tools/call", params={"name": self.tool, "arguments": self.arguments})
            response = responses.readline()
            wall = time.perf_counter() - began
            result = json.loads(response or "{}").get("result")
            require(result is not None and not result.get("isError"), response.decode()[:300])
            requests.close()
            return Cost(wall, self.server.finish(process, log))


@dataclass
class KeyPress:
    """From the key to the end of the next frame. With no key, from the start until the thread shows."""

    interface: Job
    key: bytes = b""
    #: Typed beforehand, off the clock.
    first: bytes = b""
    #: The key starts a command, and the frame that counts is the one after its commit.
    commits: bool = False

    def time(self, wrapper: Sequence[str]) -> Cost:
        self.interface.before()
        terminal, device = pty.openpty()
        termios.tcsetwinsize(device, (40, 120))
        began = time.perf_counter()
        with tempfile.TemporaryFile() as log, self.interface.start(wrapper, device, device, log) as process:
            os.close(device)
            try:
                read_until(terminal, A_SPEAKER)
                if self.key:
                    read_while_busy(terminal, QUIET)
                    os.write(terminal, self.first)
                    read_while_busy(terminal, QUIET)
                    log_of_head = self.interface.repo.path / ".git/logs/HEAD"
                    size, began = log_of_head.stat().st_size, time.perf_counter()
                    os.write(terminal, self.key)
                    while self.commits and log_of_head.stat().st_size == size:
                        require(time.perf_counter() < began + PATIENCE, "nothing was committed")
                        read(terminal, 0.001)
                    read_until(terminal, END_OF_FRAME)
                wall = time.perf_counter() - began
                os.write(terminal, CLEAR_INPUT_AND_QUIT)
                read_while_busy(terminal, PATIENCE)
            finally:
                os.close(terminal)
            return Cost(wall, self.interface.finish(process, log))


@dataclass
class Visit:
    """A request from a browser that shows the discussion: for a page, or to act until that is done."""

    server: Job
    #: From the site's root; the discussion's own if empty.
    page: str = ""
    form: Mapping[str, object] | None = None
    #: Checks what was served.
    is_whole: Callable[[bytes], bool] = bool

    def time(self, wrapper: Sequence[str]) -> Cost:
        self.server.before()
        with (
            tempfile.TemporaryFile() as log,
            self.server.start(wrapper, subprocess.DEVNULL, subprocess.PIPE, log) as process,
        ):
            assert process.stdout is not None
            try:
                link = process.stdout.readline().decode().strip()
                require("/discussions/" in link, "the server did not start")
                root, main = link[: link.index("discussions/")], link[link.index("discussions/") :]
                fetch(link)
                began = time.perf_counter()
                if self.form:
                    act(root, main, self.form)
                require(self.is_whole(fetch(root + (self.page or main))), "the page lacks something")
                wall = time.perf_counter() - began
            finally:
                os.killpg(process.pid, signal.SIGINT)
            return Cost(wall, self.server.finish(process, log))


def fetch(url: str, body: object = None) -> bytes:
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc)) as connection:
        sent = None if body is None else json.dumps(body)
        connection.request("POST" if sent else "GET", f"{parts.path}?{parts.query}", sent)
        response = connection.getresponse()
        answer = response.read()
    require(response.status == 200, answer[:300].decode(errors="replace"))
    return answer


def act(root: str, main: str, form: Mapping[str, object]) -> None:
    fetch(f"{root}act?{main}", {"key": "benchmark", **form})
    while "done" not in (job := json.loads(fetch(f"{root}state?{main}"))["jobs"][0]):
        require("error" not in job, str(job))
        time.sleep(POLL)


def read(terminal: int, seconds: float) -> bytes:
    """Nothing after silence, and after the program's end."""
    with suppress(OSError):
        if select.select([terminal], [], [], seconds)[0]:
            return os.read(terminal, 1 << 16)
    return b""


def read_until(terminal: int, pattern: bytes) -> None:
    shown = b""
    while not re.search(pattern, shown):
        more = read(terminal, PATIENCE)
        require(bool(more), f"the screen never showed {pattern!r}")
        shown += more


def read_while_busy(terminal: int, seconds: float) -> None:
    while read(terminal, seconds):
        pass

"""One action inside a program that keeps running: a tool call over MCP, or a key in the terminal interface.

The wall time is the action's alone. CPU time and memory are the whole session's.
"""

import json
import os
import pty
import re
import select
import subprocess
import tempfile
import termios
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from .sandbox import require
from .stopwatch import Cost, Job

PATIENCE = 60
#: No other output for so many seconds means that the screen is at rest.
QUIET = 0.05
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
                    began = time.perf_counter()
                    os.write(terminal, self.key)
                    read_until(terminal, END_OF_FRAME)
                wall = time.perf_counter() - began
                os.write(terminal, CLEAR_INPUT_AND_QUIT)
                read_while_busy(terminal, PATIENCE)
            finally:
                os.close(terminal)
            return Cost(wall, self.interface.finish(process, log))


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

"""Wall time, CPU time and peak memory of commands, from interleaved runs."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, Protocol

from .sandbox import Repo, program, require


@dataclass(frozen=True)
class Cost:
    wall: float
    #: Seconds of user and system time, of the command and of all its children.
    cpu: float
    #: Bytes resident in the largest process: the command, or any of its children.
    peak: float = 0


class Timed(Protocol):
    def time(self, wrapper: Sequence[str]) -> Cost:
        """Runs once, with `wrapper` in front of the command line."""


@dataclass
class Job:
    repo: Repo
    command: Sequence[str]
    stdin: str = ""
    #: Runs before each run, off the clock.
    before: Callable[[], object] = lambda: None
    #: Text that the command prints when it has done the work.
    prints: str = ""
    #: The exit code of its success.
    code: int = 0

    def time(self, wrapper: Sequence[str]) -> Cost:
        self.before()
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
            source.write(self.stdin.encode())
            source.seek(0)
            began = time.perf_counter()
            cpu = self.finish(self.start(wrapper, source, output, output), output)
            wall = time.perf_counter() - began
            output.seek(0)
            require(self.prints.encode() in output.read(), f"{self.command} did not print `{self.prints}`")
        return Cost(wall, cpu)

    def start(
        self, wrapper: Sequence[str], stdin: IO[bytes] | int, stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*wrapper, *self.command],
            cwd=self.repo.path,
            env=self.repo.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )

    def finish(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> float:
        """Waits for its success, and returns its CPU time."""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        complaint = log.read()[-300:].decode(errors="replace")
        require(process.returncode == self.code, f"exit code {process.returncode}: {complaint}")
        return usage.ru_utime + usage.ru_stime


def peak_memory(job: Timed) -> int:
    """Linux starts a child's peak at its parent's size, so the parent here is GNU time, not Python."""
    with tempfile.NamedTemporaryFile("r") as report:
        job.time([program("time"), "--quiet", "--format=%M", f"--output={report.name}"])
        return int(report.read()) * 1024


def compare(jobs: Sequence[Timed], runs: int) -> list[Cost]:
    """The medians of each job. A first run, which also warms the caches, gives the memory."""
    peaks = [peak_memory(job) for job in jobs]
    rounds = [[job.time([]) for job in jobs] for _ in range(runs)]
    return [
        Cost(statistics.median(c.wall for c in costs), statistics.median(c.cpu for c in costs), peak)
        for peak, costs in zip(peaks, zip(*rounds, strict=True), strict=True)
    ]

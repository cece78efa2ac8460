"""What it costs `web` to serve a long proposal with 100 concerns in its margin."""

import http.client
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from support.bench import Bench
from support.inputs import DOC
from support.report import Table, Targets
from support.sandbox import require
from support.stopwatch import Cost, Job

from groups.concerns import QUOTES, reviewed


@dataclass
class PageLoad:
    """One request to a server that is running. Only its wall time is measured."""

    link: str

    def time(self, wrapper: Sequence[str]) -> Cost:
        if wrapper:
            subprocess.run([*wrapper, "true"], check=True)
        url = urlsplit(self.link)
        connection = http.client.HTTPConnection(url.netloc)
        began = time.perf_counter()
        connection.request("GET", url.path)
        page = connection.getresponse().read()
        wall = time.perf_counter() - began
        connection.close()
        require(
            page.count(b'class="note major"') == len(QUOTES) <= page.count(b"<mark "), "notes are missing"
        )
        return Cost(wall, 0)


def measure(bench: Bench) -> Iterator[Table]:
    table, repo = Targets("The browser"), reviewed(bench, "served", True)
    server = Job(repo, ["git-discuss", "web", DOC, "--no-open", "--port", "0"])
    with (
        tempfile.TemporaryFile() as log,
        server.start([], subprocess.DEVNULL, subprocess.PIPE, log) as process,
    ):
        assert process.stdout is not None
        try:
            load = PageLoad(process.stdout.readline().decode().strip())
            ours, theirs = bench.compare([load, Job(repo, ["git-discuss", "status", DOC])], 51)
        finally:
            process.send_signal(signal.SIGINT)
    table.at_most(("A page of 400 KB with 100 concerns", "`status`"), ours, theirs, "wall", 10)
    yield table

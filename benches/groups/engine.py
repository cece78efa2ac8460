"""The embedded engine beside llama-server, by way of engine.py. One round, as each takes minutes."""

import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from support.bench import Bench
from support.report import Table, Targets
from support.sandbox import require
from support.stopwatch import Cost

ROOT = Path(__file__).parents[2]


def measure(bench: Bench) -> Iterator[Table]:
    options = ["--binary", str(bench.sandbox.home / "bin/git-discuss"), "--rounds", str(bench.runs or 1)]
    command = [str(ROOT / ".ci/with-servers"), sys.executable, str(ROOT / "benches/engine.py"), *options]
    # The engine takes every core, so the server must too.
    env = os.environ | {"TEST_THREADS": str(len(os.sched_getaffinity(0)))}
    printed = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False).stdout

    def median(side: str) -> Cost:
        seconds = re.findall(rf"(?m)^ +{side} +([\d.]+) s", printed)
        require(bool(seconds), f"engine.py did not time the {side}: {printed}")
        return Cost(statistics.median(map(float, seconds)), cpu=0)

    ours, theirs = median("engine"), median("llama-server")
    setup = next(line for line in printed.splitlines() if "llama-server" in line)
    table = Targets("The embedded engine")
    table.at_most(("Five participants, a 2,000-token proposal", setup), ours, theirs, "wall", 1)
    yield table

"""Time git-discuss beside its peers and beside git, and print markdown tables.

    cargo build --release && python3 benches/run.py [GROUP...]

It needs Linux, Python 3.11, git and GNU time. `review` and `turn` install the peers from PyPI into the user's cache
folder, and `engine` fetches a small model and llama-server. Every other call goes to a mock on loopback.
The exit code is 1 if a target is missed, and 2 if a command failed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from groups import (
    archive,
    bill,
    comment,
    concerns,
    engine,
    features,
    lookups,
    records,
    review,
    threads,
    turn,
    web,
    wide,
)
from support.bench import Bench
from support.report import FAILED, MISSED, Table, hardware
from support.sandbox import BenchmarkError, Repo, Sandbox
from support.vendor import mock_vendor

GROUPS: dict[str, Callable[[Bench], Iterator[Table]]] = {
    "review": review.measure,
    "features": features.measure,
    "turn": turn.measure,
    "bill": bill.measure,
    "lookups": lookups.measure,
    "comment": comment.measure,
    "concerns": concerns.measure,
    "archive": archive.measure,
    "records": records.measure,
    "threads": threads.measure,
    "web": web.measure,
    "wide": wide.measure,
    "engine": engine.measure,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} [default: all]")
    release = Path(__file__).parents[1] / "target/release/git-discuss"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument(
        "--runs", type=int, help="timed runs of each command [default: 5 to 101; 1 for engine]"
    )
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="the commands of `features`, `threads` and `wide`"
    )
    parser.add_argument("--keep", action="store_true", help="keep the generated repositories, to profile in")
    chosen = parser.parse_args()
    if unknown := set(chosen.groups) - GROUPS.keys():
        parser.error(f"no such group: {', '.join(unknown)}")
    if not chosen.binary.is_file():
        parser.error(f"{chosen.binary} is missing: run `cargo build --release`")
    return chosen


def main() -> int:
    chosen, tables, began = arguments(), [], time.monotonic()
    with tempfile.TemporaryDirectory(prefix="git-discuss-bench-") as temporary, mock_vendor() as vendor:
        home = Path(tempfile.mkdtemp(prefix="git-discuss-bench-") if chosen.keep else temporary).resolve()
        sandbox = Sandbox(home, chosen.binary)
        sandbox.env |= vendor.env()
        anywhere = Repo(home, sandbox.env)
        print(f"{anywhere.discuss('--version').strip()}, {anywhere.git('--version')}, {hardware()}.")
        print("Times are medians of interleaved runs. CPU time and memory include git's own processes.\n")
        for name in dict.fromkeys(chosen.groups or GROUPS):
            print(f"{name}, in {home}", file=sys.stderr)
            try:
                measured = list(GROUPS[name](Bench(sandbox, vendor, chosen.runs, chosen.only)))
            except BenchmarkError as error:
                measured = [Table(name, ["Error"], [[f"{FAILED}: {' '.join(str(error).split())}"]])]
            print(*(table for table in measured if table.rows), sep="\n", flush=True)
            tables += measured
    print(f"The run took {time.monotonic() - began:.0f} s.")
    return (
        2 if any(table.has(FAILED) for table in tables) else int(any(table.has(MISSED) for table in tables))
    )


if __name__ == "__main__":
    sys.exit(main())

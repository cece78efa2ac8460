"""Time eight jobs that share pending discussions and one remote, beside one job.

    cargo build --release && python3 benches/scale.py

Each job is a clone that runs `git discuss turn --push` on its share, as in docs/pending.yml. The vendor
is a mock on loopback with a fixed delay, and the remote is a bare repository on the same disk.
The run fails if a reply is lost, doubled or paid for twice.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import inputs
from support.sandbox import Repo, Sandbox, require
from support.vendor import Vendor, mock_vendor

PANEL = ["architect", "pragmatist", "security"]


def measure(sandbox: Sandbox, vendor: Vendor, discussions: int, jobs: int) -> str:
    proposals = {
        f"docs/proposal-{number}.md": inputs.proposal(4000 + number) for number in range(discussions)
    }
    plan = sandbox.repo("plan", [proposals])
    for path in proposals:
        plan.discuss("new", path)
    plan.git("clone", "--bare", "--no-local", ".", "../remote.git")
    paths = [found["path"] for found in plan.json("list", "--pending")]
    require(len(paths) == discussions, f"{len(paths)} discussions are pending")

    def job(share: int) -> None:
        plan.git("clone", "--no-local", str(sandbox.home / "remote.git"), f"../job{share}")
        clone = Repo(sandbox.home / f"job{share}", sandbox.env)
        for path in paths[share::jobs]:
            clone.discuss("turn", "--push", path)

    earlier, started = vendor.count("calls"), time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(job, range(jobs)))
    seconds, calls = time.monotonic() - started, vendor.count("calls") - earlier

    plan.git("pull", "--ff-only", "../remote.git", "main")
    for path in paths:
        authors = sorted(comment["author"] for comment in plan.json("status", path)["comments"])
        require(authors == PANEL, f"{path} has lost or doubled a reply")
    require(calls == discussions * len(PANEL), f"{calls} calls were made")
    merges = plan.git("rev-list", "--merges", "--count", "HEAD")
    return f"{jobs} job(s): {seconds:6.1f} s, {calls} calls, {merges} merge commits, no reply lost"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--binary", type=Path, default=Path(__file__).parent.parent / "target/release/git-discuss"
    )
    parser.add_argument("--discussions", type=int, default=40)
    parser.add_argument("--delay", type=float, default=1.0, help="seconds that each call takes")
    parser.add_argument("--jobs", type=int, nargs="+", default=[8, 1])
    options = parser.parse_args()
    with mock_vendor() as vendor:
        for jobs in options.jobs:
            with tempfile.TemporaryDirectory() as home:
                sandbox = Sandbox(Path(home), options.binary)
                sandbox.env |= vendor.env() | {"OPENAI_BASE_URL": vendor.url(options.delay, "READY")}
                print(measure(sandbox, vendor, options.discussions, jobs), flush=True)


if __name__ == "__main__":
    main()

"""Time eight jobs that share pending discussions and one remote, beside one job.

    cargo build --release && python3 benches/scale.py

Each job is a clone that runs `git discuss turn --push` on its share, as in docs/ci.md. The vendor
is a mock on loopback with a fixed delay, and the remote is a bare repository on the same disk.
The run fails if a reply is lost, doubled or paid for twice.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PANEL = ["architect", "pragmatist", "security"]
REPLY = json.dumps({"comment": "Sound.", "concerns": [], "resolved": [], "vote": "READY"})
CHUNK = {"choices": [{"index": 0, "delta": {"content": REPLY}, "finish_reason": "stop"}]}


class Vendor(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, delay: float) -> None:
        super().__init__(("127.0.0.1", 0), Completion)
        self.delay = delay
        self.requests: list[str] = []


class Completion(BaseHTTPRequestHandler):
    server: Vendor

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self.path)
        time.sleep(self.server.delay)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(CHUNK)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(home: Path, binary: Path, vendor: Vendor, discussions: int, jobs: int) -> str:
    environment = {
        "PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DISCUSS_MODEL": "openai:mock",
        "OPENAI_API_KEY": "unused",
        "OPENAI_BASE_URL": f"http://127.0.0.1:{vendor.server_port}/v1",
    }
    (home / ".gitconfig").write_text(
        "[user]\nname = Job\nemail = job@example.com\n[init]\ndefaultBranch = main\n"
    )

    def git(folder: str, *args: str) -> str:
        done = subprocess.run(
            ["git", *args], cwd=home / folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"git {' '.join(args)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    git(".", "init", "--bare", "remote.git")
    git(".", "clone", "remote.git", "plan")
    for number in range(discussions):
        git("plan", "discuss", "new", f"Proposal number {number}")
    git("plan", "push", "origin", "main")
    paths = [found["path"] for found in json.loads(git("plan", "discuss", "list", "--pending", "--json"))]

    def job(share: int) -> None:
        git(".", "clone", "--no-local", "remote.git", f"job{share}")
        for path in paths[share::jobs]:
            git(f"job{share}", "discuss", "turn", "--push", path)

    vendor.requests.clear()
    started = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(job, range(jobs)))
    seconds = time.monotonic() - started

    git("plan", "pull", "--ff-only", "origin", "main")
    for path in paths:
        comments = json.loads(git("plan", "discuss", "status", "--json", path))["comments"]
        if sorted(comment["author"] for comment in comments) != PANEL:
            sys.exit(f"{path} has lost or doubled a reply")
    if len(paths) != discussions or len(vendor.requests) != discussions * len(PANEL):
        sys.exit(f"{len(vendor.requests)} calls were made for {len(paths)} discussions")
    merges = git("plan", "rev-list", "--merges", "--count", "HEAD").strip()
    return f"{jobs} job(s): {seconds:6.1f} s, {len(vendor.requests)} calls, {merges} merge commits, no reply lost"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--binary", type=Path, default=Path(__file__).parent.parent / "target/release/git-discuss"
    )
    parser.add_argument("--discussions", type=int, default=200)
    parser.add_argument("--delay", type=float, default=1.0, help="seconds that each call takes")
    parser.add_argument("--jobs", type=int, nargs="+", default=[8, 1])
    options = parser.parse_args()
    vendor = Vendor(options.delay)
    threading.Thread(target=vendor.serve_forever, daemon=True).start()
    for jobs in options.jobs:
        with tempfile.TemporaryDirectory() as home:
            print(
                measure(Path(home), options.binary.resolve(strict=True), vendor, options.discussions, jobs),
                flush=True,
            )


if __name__ == "__main__":
    main()

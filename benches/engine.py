"""Time a turn of five participants on the embedded engine, beside llama-server.

    cargo build --release && .ci/with-servers python3 benches/engine.py

Both run the same GGUF file on the same prompts, through `git discuss turn`, from an empty cache.
Replies differ between the two, so a relay makes the server write exactly as many tokens as the
engine did. The server is spared loading the model and following a schema; the engine is not.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PANEL = ["architect", "security", "pragmatist", "skeptic", "operator"]
PROPOSAL_TOKENS = 2000
RELAYED_REPLY = json.dumps({"comment": "Timed.", "concerns": [], "resolved": [], "vote": "READY"})

SERVICES = ["billing", "search", "inventory", "mail", "reporting", "checkout", "identity"]
CHANGES = [
    "The {} service keeps each GET response in Redis for {} seconds, under its path and query.",
    "A write to {} publishes an event, and its readers drop their entries within {} milliseconds.",
    "If Redis is down, {} reads from its database, with at most {} requests in flight.",
    "We roll {} out behind a flag, to {} tenants first, and compare error rates for a week.",
    "An alert fires when the hit rate of {} stays below its target for {} minutes.",
    "Entries of {} that are larger than {} kilobytes are compressed before they are stored.",
    "At start-up, {} warms its {} most requested keys from yesterday's access log.",
    "Support staff can clear the cache of {} by hand, which is logged and kept for {} days.",
    "Prices and personal data in {} are encrypted with a key that changes every {} hours.",
    "We measured {} in staging, where the slowest page in a hundred took {} milliseconds less.",
    "The old client library of {} stays supported for {} weeks after the last tenant has moved.",
]


@dataclass
class Run:
    seconds: float
    evaluated: int
    written: int

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s ({self.evaluated} prompt tokens evaluated, {self.written} written)"


def ask(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def proposal(server: str) -> str:
    text = ""
    for index, (change, service) in enumerate(zip(itertools.cycle(CHANGES), itertools.cycle(SERVICES))):
        text += change.format(service, 10 + 7 * index) + ("\n\n" if index % 4 == 3 else " ")
        if len(ask(f"{server}/tokenize", {"content": text})["tokens"]) >= PROPOSAL_TOKENS:
            break
    return text.strip() + "\n"


def turn(binary: Path, text: str, model: str, base_url: str = "") -> Run:
    with tempfile.TemporaryDirectory() as folder:
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "GIT_CONFIG_NOSYSTEM": "1"}
        if base_url:
            environment |= {"OPENAI_BASE_URL": base_url, "OPENAI_API_KEY": "unused"}

        def run(*command: str | Path) -> str:
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True, check=False
            )
            if done.returncode != 0:
                sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
            return done.stdout

        run("git", "init")
        run("git", "config", "user.name", "Benchmark")
        run("git", "config", "user.email", "benchmark@example.com")
        Path(folder, "cache.md").write_text(text, encoding="utf-8")
        run(binary, "new", "cache.md", *(f"@{name}" for name in PANEL))
        start = time.perf_counter()
        usage = json.loads(run(binary, "turn", "cache.md", "--model", model, "--json"))["usage"]
        seconds = time.perf_counter() - start
        return Run(seconds, usage["input_tokens"] - usage["cached_tokens"], usage["output_tokens"])


def turn_on_server(binary: Path, text: str, server: str, tokens: int) -> Run:
    """Spreads `tokens` evenly over the replies."""
    arrivals = itertools.count()

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            index = next(arrivals)
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = {
                "messages": request["messages"],
                "max_tokens": (tokens + index) // len(PANEL),
                "ignore_eos": True,
                "temperature": 0,
                "cache_prompt": index > 0,
            }
            usage = ask(f"{server}/v1/chat/completions", body)["usage"]
            choice = {"delta": {"content": RELAYED_REPLY}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            event = json.dumps({"choices": [choice], "usage": usage})
            self.wfile.write(f"data: {event}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        run = turn(binary, text, "openai:relay", f"http://127.0.0.1:{relay.server_port}/v1")
        relay.shutdown()
    if run.written != tokens:
        sys.exit(f"llama-server wrote {run.written} tokens, not {tokens}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--binary", type=Path, default=Path(__file__).parents[1] / "target/release/git-discuss"
    )
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if not {"TEST_LLAMA_URL", "TEST_GGUF"} <= os.environ.keys():
        parser.error("run this under .ci/with-servers, or set TEST_LLAMA_URL and TEST_GGUF")
    server, gguf = os.environ["TEST_LLAMA_URL"].removesuffix("/v1"), Path(os.environ["TEST_GGUF"]).resolve()
    binary = arguments.binary.resolve()

    about = ask(f"{server}/props")
    print(
        f"{gguf.name}, {os.cpu_count()} CPUs, llama-server {about['build_info']}, slots: {about['total_slots']}"
    )
    body, ratios = proposal(server), []
    for number in range(1, arguments.rounds + 1):
        # The server remembers earlier prompts, so each round has its own title.
        text = f"# Cache API responses, draft {number}\n\n{body}"
        engine = turn(binary, text, f"local:{gguf}")
        peer = turn_on_server(binary, text, server, engine.written)
        ratios.append(engine.seconds / peer.seconds)
        print(f"round {number}\n  engine       {engine}\n  llama-server {peer}", flush=True)
    ratio = statistics.median(ratios)
    print(f"The engine takes {ratio:.2f} of llama-server's time (median; the target is 1.00 at most).")
    sys.exit(ratio > 1)


if __name__ == "__main__":
    main()

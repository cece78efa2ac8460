"""A turn on the embedded engine, beside llama-server. One round, as each takes minutes.

Both run the same GGUF file on the same prompts, through `git discuss turn`, from an empty cache.
Replies differ between the two, so a relay makes the server write exactly as many tokens as the
engine did. The server is spared loading the model and following a schema; the engine is not.
"""

import itertools
import json
import os
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.bench import Bench
from support.inputs import DOC, PANEL
from support.relay import REPLY, relay
from support.report import Table, Targets
from support.sandbox import require
from support.stopwatch import Cost

WITH_SERVERS = Path(__file__).parents[2] / ".ci/with-servers"
PROPOSAL_TOKENS = 2000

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


@contextmanager
def llama_server() -> Iterator[tuple[str, str]]:
    """Its origin and its model's file."""
    # The engine takes every core, so the server must too.
    env = os.environ | {"TEST_THREADS": str(len(os.sched_getaffinity(0)))}
    tell_and_wait = ["sh", "-c", 'echo "$TEST_LLAMA_URL"; echo "$TEST_GGUF"; cat']
    with subprocess.Popen(
        [WITH_SERVERS, *tell_and_wait], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as servers:
        assert servers.stdout is not None
        url = next((line.strip() for line in servers.stdout if line.startswith("http://")), "")
        require(bool(url), "llama-server did not start")
        yield url.removesuffix("/v1"), servers.stdout.readline().strip()


def turn(bench: Bench, text: str, model: str, base_url: str) -> tuple[float, int]:
    """The seconds that it took, and the tokens written."""
    repo = bench.sandbox.repo("engine", [{DOC: text}])
    repo.env["OPENAI_BASE_URL"] = base_url
    repo.discuss("new", DOC, *(f"@{name}" for name in PANEL))
    began = time.perf_counter()
    written = repo.json("turn", DOC, "--model", model)["usage"]["output_tokens"]
    return time.perf_counter() - began, written


def turn_on_server(bench: Bench, text: str, server: str, tokens: int) -> float:
    """Spreads `tokens` evenly over the replies."""
    arrivals = itertools.count()

    def pass_on(request: Any) -> Iterator[object]:
        index = next(arrivals)
        exactly = {"max_tokens": (tokens + index) // len(PANEL), "ignore_eos": True}
        body = {"messages": request["messages"], "temperature": 0, "cache_prompt": index > 0, **exactly}
        usage = ask(f"{server}/v1/chat/completions", body)["usage"]
        yield {"choices": [{"delta": {"content": REPLY}, "finish_reason": "stop"}], "usage": usage}

    with relay(pass_on) as origin:
        seconds, written = turn(bench, text, "openai:relay", f"{origin}/v1")
    require(written == tokens, f"llama-server wrote {written} tokens, not {tokens}")
    return seconds


def measure(bench: Bench) -> Iterator[Table]:
    rounds = []
    with llama_server() as (server, gguf):
        about, body = ask(f"{server}/props"), proposal(server)
        for number in range(bench.runs or 1):
            # The server remembers earlier prompts, so each round has its own title.
            text = f"# Cache API responses, draft {number}\n\n{body}"
            seconds, written = turn(bench, text, f"local:{gguf}", bench.vendor.url())
            rounds.append((seconds, turn_on_server(bench, text, server, written)))
    ours, theirs = (Cost(statistics.median(side), cpu=0) for side in zip(*rounds, strict=True))
    table = Targets("The embedded engine")
    work = f"Five participants, a 2,000-token proposal, {Path(gguf).name}"
    table.at_most((work, f"llama-server {about['build_info']}"), ours, theirs, "wall", 1)
    yield table

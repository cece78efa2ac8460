"""The input that is billed over the input that is sent, at a mock that caches as Anthropic documents it."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from support import inputs
from support.bench import Bench
from support.inputs import DOC, PANEL
from support.relay import REPLY, relay
from support.report import Table

WRITE, READ = 1.25, 0.1
FIRST_TOKEN = 0.2
#: How many blocks before a mark are searched for a prefix.
LOOK_BACK = 20


class Cache:
    def __init__(self, reply: Callable[[Any], str] = lambda _: REPLY) -> None:
        self.reply = reply
        self.prefixes: set[str] = set()
        #: Of each call, in characters.
        self.sent: list[int] = []
        self.billed: list[float] = []

    def answer(self, request: Any) -> Iterator[object]:
        prefixes, marks = [request["system"]], []
        for block in (block for message in request["messages"] for block in message["content"]):
            marks += [len(prefixes)] if "cache_control" in block else []
            prefixes.append(prefixes[-1] + block["text"])
        searched = [prefix for mark in marks for prefix in prefixes[max(0, mark - LOOK_BACK) : mark + 1]]
        read = max((len(prefix) for prefix in searched if prefix in self.prefixes), default=0)
        marked, whole = len(prefixes[marks[-1]]), len(prefixes[-1])
        self.sent.append(whole)
        self.billed.append(READ * read + WRITE * (marked - read) + whole - marked)
        # A prefix can be read only once the call that writes it has begun to answer.
        time.sleep(FIRST_TOKEN)
        self.prefixes.update(prefixes[mark] for mark in marks)
        content = [{"type": "text", "text": self.reply(request)}]
        yield {"type": "message", "content": content, "stop_reason": "end_turn"}


def measure(bench: Bench) -> Iterator[Table]:
    cache, repo = Cache(), bench.sandbox.repo("bill", [{DOC: inputs.proposal(20_000)}])
    table = Table("The input bill: five participants, 20 KB", ["Turns", "Billed over sent"])
    repo.discuss("new", DOC, *(f"@{name}" for name in PANEL))
    with relay(cache.answer) as origin:
        repo.env["ANTHROPIC_BASE_URL"] = origin
        for turns in (1, 2, 3):
            repo.discuss("turn", DOC, "@all", "--model", "anthropic")
            table.rows.append([str(turns), f"{sum(cache.billed) / sum(cache.sent):.2f}"])
    yield table

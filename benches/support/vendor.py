"""A mock of OpenAI's chat completions on loopback, in a process of its own.

One event loop serves all calls and parses no request, so 32 at once do not wait for each other.
A URL is /SECONDS/VOICE/v1. The mock is also everyone's proxy, and counts what was meant for another host.
"""

import asyncio
import json
import re
import subprocess
import sys
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

#: The share of a call's time that passes before its first token.
FIRST_TOKEN = 0.2
PIECES = 20
#: The one sentence of a proposal that the editor changes.
EDITED = "The rollout takes one week."
REMARK = (
    "The cache key omits the tenant (src/cache.rs:12), so one customer could be served another's data. "
    "Eviction on write is sound, but `retry` has no limit, and a slow database would be hit by every "
    "reader at once. I would add the tenant to the key, cap the retries, and say how the rollout is undone."
)


def answer(voice: str, request: bytes, number: int) -> str:
    """What each tool takes for a valid reply."""
    remark = f"Remark {number}. {REMARK}"
    reply: dict[str, object]
    if voice == "star-chamber":
        reply = {"quality_rating": "good", "issues": [], "praise": [], "summary": remark}
    elif voice == "council":
        advice = {"priority": "should_fix", "recommendation": remark}
        reply = {"review_summary": remark, "verdict": "approve", "reasoning": remark, "issues": []}
        reply["recommendations"] = [advice]
    elif b'"required":["edits"' in request:
        reply = {"edits": [{"concern": "", "old": EDITED, "new": f"{EDITED} {remark}"}], "comment": "Done."}
    elif b'"required":["agreements"' in request:
        reply = {"agreements": [remark], "disagreements": []}
    else:
        reply = {"comment": remark, "concerns": [], "resolved": [], "vote": voice}
    return json.dumps(reply)


def completion(request: bytes, choice: dict[str, object], is_last: bool) -> str:
    body: dict[str, object] = {"id": "mock", "object": "chat.completion", "created": 1, "model": "mock"}
    body["choices"] = [{"index": 0, "finish_reason": "stop" if is_last else None, **choice}]
    if is_last:
        tokens = len(request) // 4
        body["usage"] = {"prompt_tokens": tokens, "completion_tokens": 80, "total_tokens": tokens + 80}
    return json.dumps(body)


class Server:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            length = re.search(r"(?im)^content-length: *(\d+)", head)
            request = await reader.readexactly(int(length[1]) if length else 0)
            if call := re.match(r"POST /([\d.]+)/([\w-]+)/v1/chat/completions ", head):
                self.counts["calls"] += 1
                await self.reply(
                    writer, request, float(call[1]), answer(call[2], request, self.counts["calls"])
                )
            elif head.startswith("GET /counts "):
                writer.write(f"{header('application/json')}{json.dumps(self.counts)}".encode())
            else:
                self.counts["strays"] += 1
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            await writer.drain()
        writer.close()

    async def reply(self, writer: asyncio.StreamWriter, request: bytes, last: float, text: str) -> None:
        first, clock = last * FIRST_TOKEN, asyncio.get_running_loop().time
        began = clock()
        if not re.search(rb'"stream": ?true', request):
            await asyncio.sleep(last)
            whole = completion(request, {"message": {"role": "assistant", "content": text}}, True)
            writer.write((header("application/json") + whole).encode())
            return
        unsent = header("text/event-stream")
        for place in range(PIECES):
            piece = text[len(text) * place // PIECES : len(text) * (place + 1) // PIECES]
            unsent += f"data: {completion(request, {'delta': {'content': piece}}, place == PIECES - 1)}\n\n"
            if last > 0:
                await asyncio.sleep(began + first + (last - first) * place / (PIECES - 1) - clock())
                writer.write(unsent.encode())
                unsent = ""
        writer.write(f"{unsent}data: [DONE]\n\n".encode())


def header(content_type: str) -> str:
    return f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nConnection: close\r\n\r\n"


@dataclass
class Vendor:
    origin: str

    def url(self, seconds: float = 0, voice: str = "CHANGES") -> str:
        """Where a call takes so long. `voice` is the vote of every reply, or the name of a peer."""
        return f"{self.origin}/{seconds}/{voice}/v1"

    def env(self) -> dict[str, str]:
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], self.origin)
        return {"OPENAI_BASE_URL": self.url(), "NO_PROXY": "127.0.0.1", **proxies}

    def count(self, kind: str) -> int:
        """Of `calls` or `strays`."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.origin}/counts") as response:
            return int(json.load(response).get(kind, 0))


@contextmanager
def mock_vendor() -> Iterator[Vendor]:
    command = [sys.executable, "-I", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        yield Vendor(f"http://127.0.0.1:{int(process.stdout.readline())}")


async def serve_until_stdin_ends() -> None:
    server = await asyncio.start_server(Server().serve, "127.0.0.1", 0, limit=1 << 24)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve_until_stdin_ends())

"""A scripted model that reviews as one does: it looks things up, raises concerns, groups and revises."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .codebase import Function
from .vendor import EDITED, FIRST_TOKEN, REMARK

PERSONAS = ["architect", "security", "pragmatist"]
BYTES_A_TOKEN = 4
#: The share of its price that a cached token costs, and the shortest prefix that is cached.
CACHED, SHORTEST_CACHED = 0.1, 1024


@dataclass(frozen=True)
class Call:
    began: float
    prompt: str
    answer: str


@dataclass
class Reviewer:
    #: What the proposal names, and words of it to quote.
    about: Sequence[Function]
    quotes: Sequence[str]
    steps: int = 3
    seconds: float = 0
    calls: list[Call] = field(default_factory=list)

    def events(self, request: Any) -> Iterator[object]:
        began = time.monotonic()
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
        said = [text_of(message) for message in request["messages"]]
        done = sum(message["role"] == "assistant" for message in request["messages"])
        answer = self.answer(schema, said, done) if schema else self.answer_peer(said[-1])
        self.calls.append(Call(began, "".join([json.dumps(schema) if schema else "", *said]), answer))
        if request.get("stream"):
            time.sleep(max(0, began + self.seconds * FIRST_TOKEN - time.monotonic()))
            yield {"choices": [{"delta": {"content": answer[0]}}]}
            last = {"delta": {"content": answer[1:]}}
        else:
            last = {"message": {"role": "assistant", "content": answer}}
        time.sleep(max(0, began + self.seconds - time.monotonic()))
        choice = {"index": 0, "finish_reason": "stop", **last}
        yield {"id": "mock", "object": "chat.completion", "created": 1, "model": "mock", "choices": [choice]}

    def answer(self, schema: Any, said: list[str], done: int) -> str:
        keys = schema["properties"]
        if "groups" in keys:
            ids = re.findall(r"^(\w{6}) \(new\): Problem 0,", said[-1], re.MULTILINE)
            return json.dumps({"groups": [ids], "doubts": []})
        if "edits" in keys:
            edit = {"concern": "", "old": EDITED, "new": f"{EDITED} {REMARK}"}
            return json.dumps({"edits": [edit], "comment": "Done."})
        seat = PERSONAS.index(re.findall(r"Your name in the thread is (\w+)", "".join(said))[-1])
        if done < self.steps:
            return json.dumps({"lookups": self.lookups(seat + len(PERSONAS) * done), "vote": "NONE"})
        is_code_review = "at" in keys["concerns"]["items"]["properties"]
        concerns = []
        for text, function, quote in self.findings(seat):
            place = {"at": f"{function.path}:{function.line}"} if is_code_review else {"quote": quote}
            evidence = [{"path": function.path, "line": function.line + 2, "quote": f"func {function.name}("}]
            concerns.append(
                {"text": text, "detail": REMARK, "fix": "Cap them.", "evidence": evidence, **place}
            )
        return json.dumps({"concerns": concerns, "comment": "", "vote": "CHANGES"})

    def lookups(self, number: int) -> list[str]:
        """Two searches of the whole repository, a file and its history."""
        one, other = (self.about[(number + ahead) % len(self.about)] for ahead in (0, 1))
        searches = [rf"grep -C 3 \b{one.name}\(", f"search {other.name}"]
        return [*searches, f"read {one.path}:{one.line}-{one.line + 80}", f"history {other.path}"]

    def findings(self, seat: int) -> Iterator[tuple[str, Function, str]]:
        for number, quote in enumerate(self.quotes[seat :: len(PERSONAS)]):
            function = self.about[(seat + number) % len(self.about)]
            yield f"Problem {number}, as {PERSONAS[seat]} sees it: retries have no limit.", function, quote

    def answer_peer(self, prompt: str) -> str:
        """As many findings, of the same length, in star-chamber's form."""
        if "closing assessment" in prompt:
            return "The council agrees that the retries need a limit."
        issue = {"severity": "medium", "category": "correctness", "suggestion": "Cap them."}
        issues = [
            issue | {"location": f"{function.path}:{function.line}", "description": f"{text} {REMARK}"}
            for text, function, _ in self.findings(len(self.calls) % len(PERSONAS))
        ]
        return json.dumps({"quality_rating": "fair", "issues": issues, "praise": [], "summary": "See above."})

    def tokens(self) -> tuple[int, int, int]:
        """Sent, billed and written. A prefix is cached once a call that has it has begun to answer."""
        sent = billed = 0.0
        for call in self.calls:
            earlier = [one for one in self.calls if one.began + self.seconds * FIRST_TOKEN < call.began]
            shared = (len(os.path.commonprefix([one.prompt, call.prompt])) for one in earlier)
            whole, cached = len(call.prompt) / BYTES_A_TOKEN, max(shared, default=0) / BYTES_A_TOKEN
            sent += whole
            billed += whole - (1 - CACHED) * cached * (cached >= SHORTEST_CACHED)
        return round(sent), round(billed), sum(len(call.answer) for call in self.calls) // BYTES_A_TOKEN


def text_of(message: Any) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)

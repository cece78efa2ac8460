"""A reviewer's searches beside `git grep`, the background's share of a turn, and the bill of many steps."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from support import inputs
from support.bench import Bench
from support.inputs import DOC, WORDS
from support.relay import REPLY, relay
from support.report import Table, Targets, figures
from support.sandbox import Repo
from support.stopwatch import Job

from .bill import Cache

Steps = Sequence[Sequence[str]]
#: None of them matches, so that no search can end early.
PATTERNS = [f"fn {word}_(cache|queue)_missing" for word in WORDS[10:22]]
RUNAWAY = r"([a-z_ (){}>0-9\s-]*[a-m][a-z_ (){}>0-9\s-]{20,90}){3}[^\x00-\x7f]"


def reply(steps: Steps, request: Any) -> str:
    done = sum(message["role"] == "assistant" for message in request["messages"])
    return json.dumps({"lookups": steps[done], "vote": "NONE"}) if done < len(steps) else REPLY


def asking(steps: Steps) -> Callable[[Any], list[object]]:
    return lambda request: [
        {"choices": [{"delta": {"content": reply(steps, request)}, "finish_reason": "stop"}]}
    ]


def turn(repo: Repo, origin: str) -> Job:
    """A draft writes nothing, so every run does the same work."""
    at_mock = Repo(repo.path, repo.env | {"OPENAI_BASE_URL": f"{origin}/v1"})
    return Job(at_mock, ["git-discuss", "open", DOC, "@architect", "--draft"], prints="READY")


def searches(bench: Bench) -> Iterator[Table]:
    repo = bench.sandbox.repo("searches", [inputs.tree(100_000, functions=10) | {DOC: inputs.proposal(4000)}])
    requests = [f"grep {pattern}" for pattern in PATTERNS]
    greps = Job(repo, ["sh", "-c", 'for p; do git grep -nE "$p" HEAD; done; true', "sh", *PATTERNS])
    with (
        relay(asking([requests])) as together,
        relay(asking([[request] for request in requests])) as apart,
        relay(asking([])) as none,
        relay(asking([[f"grep {RUNAWAY}"]])) as runaway,
    ):
        jobs = [greps, *(turn(repo, origin) for origin in (together, apart, none, runaway))]
        git, in_one, in_twelve, without, stopped = bench.compare(jobs, 3)
    table, against = Targets("A turn with twelve searches of 100,000 files"), "twelve runs of `git grep`"
    table.at_most(("In one step", against), in_one, git, "wall", 0.5)
    table.at_most(("In twelve steps", against), in_twelve, git, "wall", 0.5)
    table.at_most(("A runaway pattern instead", "a turn with no lookup"), stopped, without, "wall", None)
    yield table


def background(bench: Bench) -> Iterator[Table]:
    files = inputs.tree(5000, functions=100)
    names = [line.split()[1].removesuffix("()") for line in files["src/cache.rs"].splitlines()[::3]]
    proposal = f"{inputs.proposal(4000)}\nIt changes {', '.join(names)}.\n"
    repo = bench.sandbox.repo("background", [files | {DOC: proposal}])
    with relay(asking([])) as origin:
        (cost,) = bench.compare([turn(repo, origin)], 9)
    columns = ["Work", "Wall time / CPU time / peak memory"]
    yield Table(
        "The background", columns, [["A turn that names 20 identifiers, in 5,000 files", figures(cost)]]
    )


def bill(bench: Bench) -> Iterator[Table]:
    files = inputs.tree(9, functions=150)
    steps = [[f"read {path}"] for path in list(files)[1:]]
    repo = bench.sandbox.repo("steps", [files | {DOC: inputs.proposal(20_000)}])
    cache = Cache(lambda request: reply(steps, request))
    with relay(cache.answer) as origin:
        repo.env["ANTHROPIC_BASE_URL"] = origin
        repo.discuss("open", DOC, "--model", "anthropic")
    row = [str(len(cache.sent)), f"{sum(cache.billed) / sum(cache.sent):.2f}"]
    yield Table("The input bill: three personas, eight steps each", ["Calls", "Billed over sent"], [row])


def measure(bench: Bench) -> Iterator[Table]:
    for part in (bill, background, searches):
        yield from part(bench)

"""What it costs `status` to place 100 passages in a long proposal, also after an edit."""

import json
from collections.abc import Iterator

from support import inputs
from support.bench import Bench
from support.inputs import DOC
from support.report import Table, Targets
from support.sandbox import Repo, require
from support.stopwatch import Job

PROPOSAL = inputs.proposal(400_000)
LINES = [line for line in PROPOSAL.splitlines() if len(line.split()) > 12]
QUOTES = [" ".join(line.split()[2:12]) for line in LINES[:: len(LINES) // 100][:100]]


def reviewed(bench: Bench, name: str, has_passages: bool) -> Repo:
    repo = bench.sandbox.repo(name, [{DOC: PROPOSAL}])
    repo.discuss("new", DOC, "@architect")
    concerns = [
        {"text": f"Problem {number}.", "quote" if has_passages else "detail": quote}
        for number, quote in enumerate(QUOTES)
    ]
    program = bench.sandbox.home / "bin/discussion-architect"
    program.write_text(f"#!/bin/sh\ncat >/dev/null\necho '{json.dumps({'concerns': concerns})}'\n")
    program.chmod(0o755)
    repo.discuss("turn", DOC)
    program.unlink()
    return repo


def measure(bench: Bench) -> Iterator[Table]:
    table = Targets("Passages")
    placed, plain = reviewed(bench, "passages", True), reviewed(bench, "no-passages", False)
    jobs = [Job(repo, ["git-discuss", "status", DOC]) for repo in (placed, plain)]
    cases = [("`status`, 100 passages in 400 KB", 2), ("The same with a word of each passage changed", None)]
    for work, limit in cases:
        found = sum(concern["line"] is not None for concern in placed.json("status", DOC)["concerns"])
        require(found == len(QUOTES), f"only {found} passages were placed")
        ours, theirs = bench.compare(jobs, 51)
        table.at_most((work, "100 concerns without passages"), ours, theirs, "wall", limit)
        for repo in (placed, plain):
            text = repo.read(DOC)
            for quote in QUOTES:
                words = quote.split()
                text = text.replace(quote, " ".join([*words[:4], "otherwise", *words[5:]]), 1)
            repo.write(DOC, text)
    yield table

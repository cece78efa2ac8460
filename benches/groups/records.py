"""`why`, `search` and a turn among 2,000 decision records that were never adopted."""

import random
from collections.abc import Iterator

from support import inputs
from support.bench import PLAIN_COMMIT, Bench, plain_commit
from support.inputs import DOC
from support.report import Table, Targets, figure, verdict
from support.sandbox import Repo, require
from support.stopwatch import Job

RECORDS = 2_000
NEEDLE, FILE = "ticket777x", "src/module7/file777.rs"
TURN_SECONDS = 0.1


def record(number: int) -> str:
    """About 4 KB. Each has a word of its own and names one file, and one in five is superseded."""
    rng, file = random.Random(number), number % 999 + 1
    status = "Accepted" if number % 5 else f"Superseded by ADR {number + 1}"
    context, consequences = ("\n\n".join(inputs.paragraph(rng) for _ in range(7)) for _ in range(2))
    return (
        f"# {number}. {inputs.sentence(rng)[:-1]}\n\nDate: 2024-03-04\n\n## Status\n\n{status}\n\n"
        f"## Context\n\nThis follows from ticket{number}x.\n\n{context}\n\n## Decision\n\n"
        f"It holds in `src/module{file // 100}/file{file}.rs`. {inputs.paragraph(rng)}\n\n"
        f"## Consequences\n\n{consequences}\n"
    )


def repository(bench: Bench) -> Repo:
    records = {f"docs/adr/{number:04}-topic.md": record(number) for number in range(RECORDS)}
    proposal = f"{inputs.proposal(4000)}\nIt changes [this](../{FILE}).\n"
    repo = bench.sandbox.repo("records", [inputs.tree(1000) | records | {DOC: proposal}])
    repo.env["OPENAI_BASE_URL"] = bench.vendor.url(0)
    repo.discuss("new", DOC)
    repo.settle()
    return repo


def measure(bench: Bench) -> Iterator[Table]:
    table, repo = Targets("2,000 records"), repository(bench)
    for ours, theirs, found in [(["search", NEEDLE], ["-il", NEEDLE], 1), (["why", FILE], ["-lF", FILE], 3)]:
        listed = [item for item in repo.json(*ours) if item.get("via") != "words"]
        require(len(listed) == found, f"{ours} does not find {found}")
        jobs = [Job(repo, ["git-discuss", *ours]), Job(repo, ["git", "grep", *theirs])]
        mine, grep = bench.compare(jobs, 21)
        table.at_most((f"`{ours[0]}`", f"`git grep {theirs[0]}`"), mine, grep, "wall", 1.5)

    commit = plain_commit(repo, "Text.\n")
    start = repo.git("rev-parse", "HEAD")
    command = ["git-discuss", "turn", DOC, "--json"]
    turn = Job(
        repo, command, before=lambda: repo.git("reset", "--quiet", "--hard", start), prints="best-ranked"
    )
    whole, gits = bench.compare([turn, commit], 21)
    own = whole.wall - gits.wall
    judged = [f"{TURN_SECONDS * 1000:g} ms more at most", verdict(own <= TURN_SECONDS)]
    figures = [figure(whole, "wall"), figure(gits, "wall"), f"{own * 1000:.0f} ms more"]
    table.rows.append(["A turn of three with no delay", PLAIN_COMMIT, "wall time", *figures, *judged])
    yield table

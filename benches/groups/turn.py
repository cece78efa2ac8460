"""A turn beside the peers, beside a plain commit, and with 32 participants."""

from collections.abc import Iterator
from dataclasses import replace

from support import inputs, peers
from support.bench import PLAIN_COMMIT, Bench, plain_commit
from support.inputs import DOC
from support.report import Table, Targets
from support.sandbox import require
from support.stopwatch import Job

PROPOSAL = inputs.proposal(20_000)
PACED = "Five participants, 20 KB, 1 s a call"
INSTANT = "The same with no delay"


def first_turn(bench: Bench, participants: int, seconds: float) -> Job:
    names = [f"seat{number}" for number in range(participants)]
    personas = {f".discuss/participants/{name}.md": f"You review as {name}.\n" for name in names}
    repo = bench.sandbox.repo(
        f"turn-{seconds}-{participants}", [inputs.tree(100) | personas | {DOC: PROPOSAL}]
    )
    repo.env["OPENAI_BASE_URL"] = bench.vendor.url(seconds)
    repo.discuss("new", DOC, *(f"@{name}" for name in names))
    start = repo.git("rev-parse", "HEAD")
    return Job(
        repo,
        ["git-discuss", "turn", DOC, "--json"],
        before=lambda: repo.git("reset", "--quiet", "--hard", start),
        prints=f'"CHANGES": {participants}',
    )


def measure(bench: Bench) -> Iterator[Table]:
    table, vendor = Targets("A turn"), bench.vendor
    theirs = bench.sandbox.repo("peers", [inputs.tree(100) | {DOC: PROPOSAL}])
    paced = [first_turn(bench, 5, seconds=1), first_turn(bench, 32, seconds=1)]
    peer = peers.star_chamber(theirs, [DOC], vendor.url(1, "star-chamber"), peers.SEATS, "--no-synthesis")
    five, many, star = bench.compare([*paced, peer], 5)
    table.less((PACED, peers.STAR_CHAMBER), five, star, "wall", 2)
    table.at_most(("32 participants", "5 participants"), many, five, "wall", 1.1)

    instant = first_turn(bench, 5, seconds=0)
    turn, commit = bench.compare([instant, plain_commit(theirs, PROPOSAL)], 31)
    ours, council = bench.compare([instant, peers.council(theirs, DOC, vendor, seconds=0)], 9)
    table.less((INSTANT, peers.COUNCIL), ours, council, "cpu", 25)
    # The two run side by side during the commit.
    with_git = replace(ours, peak=ours.peak + commit.peak)
    table.less((f"{INSTANT}, our peak and git's added", peers.COUNCIL), with_git, council, "peak", 3)
    table.at_most((INSTANT, PLAIN_COMMIT), turn, commit, "wall", 4)
    require(vendor.count("strays") == 0, "a request was meant for something other than the mock")
    yield table

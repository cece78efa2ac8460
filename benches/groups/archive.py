"""`list`, `search` and `why` over 10,000 discussions, beside `git grep`."""

from collections.abc import Iterator

from support import inputs
from support.bench import Bench
from support.inputs import DOC
from support.report import Table, Targets
from support.sandbox import Repo, require
from support.stopwatch import Job

DISCUSSIONS = 10_000
NEEDLE, FILE = "ticket777x", "src/module7/file777.rs"


def repository(bench: Bench, discussions: int) -> Repo:
    """Four in five are accepted. Each has its own title, a word of its own, and one file as context."""
    sample = f"---\ntitle: Topic NUMBER\n---\n\n{inputs.proposal(4000)}"
    repo = bench.sandbox.repo(f"archive-{discussions}", [inputs.tree(1000) | {DOC: sample}])
    repo.env["OPENAI_BASE_URL"] = bench.vendor.url(voice="READY")
    repo.discuss("new", DOC, "--context", FILE)
    repo.discuss("turn", DOC, "-m", "This follows from ticketNUMBERx.")
    undecided = repo.read(DOC)
    repo.discuss("vote", DOC, "ready")
    accepted = repo.read(DOC)
    repo.git("rm", "--quiet", DOC)
    repo.git("commit", "--quiet", "--message", "Drop the sample")

    def copy(number: int) -> str:
        text = (accepted if number % 5 else undecided).replace("NUMBER", str(number))
        return text.replace(FILE, f"src/module{number % 1000 // 100}/file{number % 1000}.rs")

    repo.add_history([{f"discussions/{n % 100}/topic-{n}.md": copy(n) for n in range(discussions)}])
    repo.settle()
    return repo


def measure(bench: Bench) -> Iterator[Table]:
    table, repo = Targets("10,000 discussions"), repository(bench, DISCUSSIONS)
    for ours, theirs, found in [
        (["list"], ["-c", "status:"], DISCUSSIONS),
        (["search", NEEDLE], ["-il", NEEDLE], 1),
        (["why", FILE], ["-lF", FILE], DISCUSSIONS // 1000),
    ]:
        listed = [item for item in repo.json(*ours) if item.get("via") != "words"]
        require(len(listed) == found, f"{ours} does not find {found}")
        jobs = [Job(repo, ["git-discuss", *ours]), Job(repo, ["git", "grep", *theirs])]
        mine, grep = bench.compare(jobs, 9)
        table.at_most((f"`{ours[0]}`", f"`git grep {theirs[0]}`"), mine, grep, "wall", 1.5)
    yield table

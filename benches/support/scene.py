"""A repository with one discussion, which each command finds in the same state."""

import itertools
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import inputs
from .bench import Bench
from .inputs import DOC, Thread
from .sandbox import Repo, require
from .stopwatch import Job

#: The proposal as a document that nobody has discussed yet.
DRAFT = "docs/draft.md"


@dataclass(frozen=True)
class Shape:
    name: str
    proposal_bytes: int = 4000
    entries: int = 12
    revisions: int = 2
    #: Commits to other files, since the discussion began.
    commits: int = 0
    #: The files that the branch under review changes.
    changed: int = 5
    #: Other discussions, of a few entries each.
    neighbours: int = 0


class Checkout:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.base = repo, repo.git("rev-parse", "HEAD")

    def reset(self, commit: str = "") -> None:
        self.repo.git("checkout", "--quiet", "--force", "-B", "main", commit or self.base)

    def job(self, *args: str, stdin: str = "", before: Callable[[], object] = lambda: None) -> Job:
        """Each run starts from the commit that is checked out now."""
        start = self.repo.git("rev-parse", "HEAD")

        def rewind() -> None:
            self.reset(start)
            # A saved preview would be applied with no call.
            shutil.rmtree(self.repo.path / ".git/discuss", ignore_errors=True)
            before()

        return Job(self.repo, ["git-discuss", *args], stdin, rewind)

    def web(self) -> Job:
        return replace(self.job("web", DOC, "--no-open", "--port", "0"), code=130)


class Scene(Checkout):
    def __init__(self, bench: Bench, shape: Shape) -> None:
        self.shape, self.thread = shape, Thread(inputs.proposal(shape.proposal_bytes))
        files, draft = inputs.tree(500, functions=10), self.thread.proposal
        short = Thread(inputs.proposal(4000)).grow(6).text()
        others = {f"discussions/{n % 100}/topic-{n}.md": short for n in range(shape.neighbours)}
        first, *later = self.thread.revisions(shape.revisions, shape.entries // shape.revisions)
        history = itertools.chain(
            [files | others | {DRAFT: draft}, first], inputs.churn(shape.commits, files), later
        )
        super().__init__(bench.sandbox.repo(shape.name.replace(" ", "-"), history))
        self.repo.discuss("check", DOC)
        self.status = self.repo.json("status", DOC)
        require(len(self.status["comments"]) == shape.entries, f"{shape.name}: entries are missing")
        self.repo.settle()

    def with_an_edit(self) -> str:
        return self.repo.read(DOC).replace("API responses", "API replies", 1)

    def diverge(self) -> str:
        """Two lines of history each lengthen the thread by half. Ours is checked out; returns theirs."""
        tips = []
        for seed in (1, 2):
            self.reset()
            self.repo.add_history([{DOC: self.thread.branch(seed).grow(self.shape.entries // 2).text()}])
            tips.append(self.repo.git("rev-parse", "HEAD"))
        return tips[0]

"""A comment beside a plain commit, in a small and in a large repository."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from support import inputs
from support.bench import PLAIN_COMMIT, Bench, plain_commit
from support.inputs import DOC
from support.report import Table, Targets
from support.sandbox import Repo, require
from support.stopwatch import Cost, Job

PROPOSAL = inputs.proposal(20_000)


class Comment:
    """Says something new each time, since a comment that repeats the last one is not written."""

    def __init__(self, repo: Repo) -> None:
        self.job, self.numbers = Job(repo, ["git-discuss", "comment", DOC, "-m"]), itertools.count()

    def time(self, wrapper: Sequence[str]) -> Cost:
        return replace(self.job, command=[*self.job.command, f"Line {next(self.numbers)}."]).time(wrapper)


def measure(bench: Bench) -> Iterator[Table]:
    table = Targets("A comment")
    # Without its look for housekeeping, git's own commit is at its fastest, and our share weighs most.
    for files, runs, limit in [(100, 101, 2.5), (100_000, 15, 1.2), (100, 101, None)]:
        repo = bench.sandbox.repo(f"files-{files}", [inputs.tree(files) | {DOC: PROPOSAL}])
        repo.git("config", "maintenance.auto", str(limit is not None))
        repo.discuss("new", DOC)
        commit, comment = plain_commit(repo, PROPOSAL), Comment(repo)
        repo.settle()
        ours, theirs = bench.compare([comment, commit], runs)
        require(len(repo.json("status", DOC)["comments"]) == next(comment.numbers), "a comment is missing")
        work = f"A comment, {files:,} tracked files" + ("" if limit else ", `maintenance.auto` off")
        table.at_most((work, PLAIN_COMMIT), ours, theirs, "wall", limit)
    yield table

"""What each group is given: the sandbox, the mock and the command line's choices."""

from collections.abc import Sequence
from dataclasses import dataclass

from .sandbox import Repo, Sandbox
from .stopwatch import Cost, Job, Timed, compare
from .vendor import Vendor

PLAIN_COMMIT = "`git commit --only`"


@dataclass
class Bench:
    sandbox: Sandbox
    vendor: Vendor
    #: In place of each measurement's own number of runs.
    runs: int | None
    #: A pattern for the commands that `features`, `threads` and `wide` time.
    only: str

    def compare(self, jobs: Sequence[Timed], runs: int) -> list[Cost]:
        return compare(jobs, self.runs or runs)


def plain_commit(repo: Repo, text: str) -> Job:
    """Commits one more line of a file that holds `text`."""
    path = "docs/plain.md"
    repo.add_history([{path: text}])
    command = ["git", "commit", "--quiet", "--only", "--message", "Append", path]
    return Job(repo, command, before=lambda: repo.write(path, repo.read(path) + "One more line.\n"))

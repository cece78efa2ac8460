"""A scratch home, and repositories in it whose commands see none of the user's keys or settings."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NAME, EMAIL = "Benchmark", "benchmark@example.com"
# Git looks for housekeeping after each commit as it does by default, but never repacks while we time.
GIT_CONFIG = f"""[user]
name = {NAME}
email = {EMAIL}
[init]
defaultBranch = main
[gc]
auto = 0
[discuss]
price = openai:mock input=0.1 output=0.5 context=1000000
"""
#: Seconds since 1970. Generated entries are from a little before.
FIRST_COMMIT = 1_701_000_000

Files = Mapping[str, str]


class BenchmarkError(Exception):
    """A command failed or did other work than it should, so its time means nothing."""


def require(is_so: bool, complaint: str) -> None:
    if not is_so:
        raise BenchmarkError(complaint)


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise BenchmarkError(f"`{name}` is not on PATH")
    return found


@dataclass
class Repo:
    path: Path
    env: dict[str, str]

    def run(self, *command: str, stdin: str = "", code: int = 0) -> str:
        done = subprocess.run(
            command, cwd=self.path, env=self.env, input=stdin, capture_output=True, text=True, check=False
        )
        require(done.returncode == code, f"{' '.join(command)}: {done.stderr[-500:]}{done.stdout[-500:]}")
        return done.stdout

    def git(self, *args: str) -> str:
        return self.run("git", *args).strip()

    def discuss(self, *args: str, stdin: str = "") -> str:
        return self.run("git-discuss", *args, stdin=stdin)

    def json(self, *args: str) -> Any:
        return json.loads(self.discuss(*args, "--json"))

    def read(self, path: str) -> str:
        return (self.path / path).read_text(encoding="utf-8")

    def write(self, path: str, text: str) -> None:
        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
        (self.path / path).write_text(text, encoding="utf-8")

    def add_history(self, commits: Iterable[Files]) -> None:
        """Adds one commit for each set of files to the current branch, and checks the last one out."""
        branch = self.git("symbolic-ref", "HEAD")
        tip = self.git("for-each-ref", "--format=%(objectname) %(committerdate:unix)", branch).split()
        parent, clock = ([f"from {tip[0]}"], int(tip[1]) + 1) if tip else ([], FIRST_COMMIT)
        stream = []
        for number, files in enumerate(commits):
            stream += [f"commit {branch}", f"committer {NAME} <{EMAIL}> {clock + number} +0000"]
            stream += [blob(f"Change {number}"), *(parent if number == 0 else [])]
            stream += [f"M 644 inline {path}\n{blob(text)}" for path, text in files.items()]
        # Else each file would be a delta of the unrelated one before it, as in no pack that git makes.
        self.run("git", "fast-import", "--quiet", "--big-file-threshold=1k", stdin="\n".join(stream) + "\n")
        self.git("reset", "--quiet", "--hard")

    def settle(self) -> None:
        """Git reads again each file that is as new as its index, which it would not in a tree in use."""
        os.sync()
        time.sleep(1.1)
        self.git("update-index", "--refresh", "--force-write-index")


def blob(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"


class Sandbox:
    def __init__(self, home: Path, binary: Path) -> None:
        self.home = home
        (home / "bin").mkdir()
        # A copy, so that a build in the meantime cannot change what is timed.
        shutil.copy(binary, home / "bin/git-discuss")
        (home / "bin/git").symlink_to(program("git"))
        (home / ".gitconfig").write_text(GIT_CONFIG, encoding="utf-8")
        self.env = {
            "HOME": str(home),
            "PATH": f"{home}/bin:/usr/bin:/bin",
            "TMPDIR": str(home),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_DISCUSS_MODEL": "openai:mock",
        }

    def repo(self, name: str, commits: Iterable[Files]) -> Repo:
        repo = Repo(Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.home)), dict(self.env))
        repo.git("init", "--quiet")
        repo.add_history(commits)
        return repo

"""Every command that depends on its input, as a job for any scene."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from . import inputs
from .bench import Bench
from .inputs import DOC
from .report import FAILED
from .sandbox import BenchmarkError
from .scene import DRAFT, Checkout, Scene
from .stopwatch import Cost, Job, Timed

Recipe = Callable[[Scene], Timed]
Place = TypeVar("Place", bound=Checkout)
REASON = ("-m", "For the record.")
RUNS = 5


def plain(*args: str, after: Sequence[str] = ()) -> Recipe:
    def recipe(scene: Scene) -> Job:
        if after:
            scene.repo.discuss(*after)
        return scene.job(*args)

    return recipe


def edited(*args: str, typed: str = "") -> Recipe:
    """After text was typed below the thread, or else after an edit of the proposal."""

    def recipe(scene: Scene) -> Job:
        text = scene.repo.read(DOC) + typed if typed else scene.with_an_edit()
        return scene.job(*args, before=lambda: scene.repo.write(DOC, text))

    return recipe


def stage(*args: str, fed_by: Sequence[str] = ()) -> Recipe:
    def recipe(scene: Scene) -> Job:
        text = scene.repo.read(DOC)
        for step in fed_by:
            text = scene.repo.discuss("stage", step, stdin=text)
        replies = [{"participant": name, "comment": "A remark.", "vote": "CHANGES"} for name in inputs.PANEL]
        scene.repo.write(".git/replies.json", json.dumps(replies))
        return scene.job("stage", *args, stdin=text)

    return recipe


def resolve(scene: Scene) -> Job:
    return scene.job("resolve", DOC, scene.status["concerns"][0]["id"], *REASON)


def advance(scene: Scene) -> Job:
    scene.repo.discuss("new", DRAFT, "--template", "feature")
    return scene.job("advance", DRAFT, *REASON)


def review(scene: Scene) -> Job:
    scene.repo.git("branch", "--force", "trunk")
    scene.repo.add_history([inputs.tree(scene.shape.changed, functions=10, seed=1)])
    return scene.job("review", "trunk...main")


def merge(scene: Scene) -> Job:
    theirs = scene.diverge()
    return scene.job("merge", before=lambda: scene.repo.run("git", "merge", theirs, code=1))


def merge_driver(scene: Scene) -> Job:
    commits = {".git/base": scene.base, ".git/theirs": scene.diverge(), ".git/ours": "HEAD"}
    versions = {path: scene.repo.run("git", "show", f"{commit}:{DOC}") for path, commit in commits.items()}

    def write_versions() -> None:
        for path, text in versions.items():
            scene.repo.write(path, text)

    return scene.job("merge-driver", ".git/base", ".git/ours", ".git/theirs", "7", DOC, before=write_versions)


def sync(scene: Scene) -> Job:
    repo, theirs, remote = scene.repo, scene.diverge(), f"{scene.repo.path}.git"
    repo.git("clone", "--quiet", "--bare", ".", remote)
    repo.git("remote", "add", "origin", remote)
    rewind_remote = ["push", "--quiet", "--force", "origin", f"{theirs}:refs/heads/main"]
    return scene.job("sync", before=lambda: repo.git(*rewind_remote))


DEBATE = ("debate", DOC)
COMMANDS: dict[str, Recipe] = {
    "status": plain("status", DOC),
    "status --json": plain("status", DOC, "--json"),
    "show": plain("show", DOC),
    "list": plain("list"),
    "list --pending": plain("list", "--pending"),
    "search": plain("search", "stale replica"),
    "why": plain("why", "src/cache.rs"),
    "log": plain("log", DOC),
    "diff": plain("diff", DOC),
    "check": plain("check", DOC),
    "check --base": plain("check", "--base", "HEAD~1"),
    "new": plain("new", DRAFT),
    "open": plain("open", DRAFT),
    "comment": plain("comment", DOC, *REASON),
    "comment, after typed text": edited("comment", DOC, *REASON, typed="\nTyped by hand.\n"),
    "vote": plain("vote", DOC, "changes"),
    "turn": plain("turn", DOC, "@all"),
    "turn, after an edit": edited("turn", DOC),
    "turn --dry-run": plain("turn", DOC, "@all", "--dry-run"),
    "run": edited("run", DOC),
    "revise": plain("revise", DOC),
    "debate": plain(*DEBATE),
    "next": plain("next", DOC, after=DEBATE),
    "stop": plain("stop", DOC, after=DEBATE),
    "consensus": plain("consensus", DOC),
    "review": review,
    "resolve": resolve,
    "overrule": plain("overrule", DOC, "@security", *REASON),
    "reaffirm": edited("reaffirm", DOC, *REASON),
    "advance": advance,
    "close": plain("close", DOC, *REASON),
    "reopen": plain("reopen", DOC, *REASON, after=("close", DOC, *REASON)),
    "merge": merge,
    "merge-driver": merge_driver,
    "sync": sync,
    "stage parse": stage("parse"),
    "stage route": stage("route", fed_by=["parse"]),
    "stage call": stage("call", "security"),
    "stage append": stage("append", "--responses", ".git/replies.json"),
    "stage count": stage("count", fed_by=["parse"]),
    "stage promote": stage("promote", fed_by=["parse", "count"]),
}

#: Those that read no discussion, or only to see who takes part.
SETUP: dict[str, Recipe] = {
    "--version": plain("--version"),
    "participants": plain("participants"),
    "templates": plain("templates"),
    "completions": plain("completions", "bash"),
    "doctor": plain("doctor"),
    "init": plain("init"),
    "manual": plain("manual", "--dir", ".git/man"),
    "demo": plain("demo"),
}


def time_each(
    bench: Bench, recipes: Mapping[str, Callable[[Place], Timed]], build: Callable[[], Sequence[Place]]
) -> Iterator[tuple[str, list[Cost] | str]]:
    """Each command's name with its cost in each of the scenes that `build` gives, or with why it failed."""
    chosen = {name: recipe for name, recipe in recipes.items() if re.search(bench.only, name)}
    scenes = build() if chosen else []
    for name, recipe in chosen.items():
        print(f"  {name}", file=sys.stderr)
        try:
            for scene in scenes:
                scene.reset()
            yield f"`{name}`", bench.compare([recipe(scene) for scene in scenes], RUNS)
        except BenchmarkError as error:
            yield f"`{name}`", f"{FAILED}: {' '.join(str(error).split())}"

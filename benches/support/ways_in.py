"""The ways in beside the command line, as jobs for any scene: `export`, `mcp`, `ui` and `ci`."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from .commands import Recipe
from .forge import Forge
from .inputs import DOC
from .sandbox import Repo
from .scene import DRAFT, Scene
from .sessions import KeyPress, ToolCall
from .stopwatch import Job


def export(is_fresh: bool) -> Recipe:
    def recipe(scene: Scene) -> Job:
        folder = tempfile.mkdtemp(dir=scene.repo.path.parent)
        job = scene.job("export", "--output", folder)
        return replace(job, before=lambda: shutil.rmtree(folder)) if is_fresh else job

    return recipe


def tool(name: str, **arguments: object) -> Recipe:
    return lambda scene: ToolCall(scene.job("mcp"), name, arguments)


def key(pressed: bytes) -> Recipe:
    return lambda scene: KeyPress(scene.job("ui", DOC), pressed)


def ci(is_rerun: bool) -> Recipe:
    """A pull request edits the proposal. The first job has the panel review it; a rerun finds nothing to do."""

    def recipe(scene: Scene) -> Job:
        repo, forge = scene.repo, Forge(Path(tempfile.mkdtemp(dir=scene.repo.path.parent)))
        remote = Repo(forge.remote, repo.env)
        repo.add_history([{DOC: scene.with_an_edit()}])
        repo.git("clone", "--quiet", "--bare", ".", str(remote.path))
        remote.git("config", "uploadpack.allowFilter", "true")
        head = remote.git("rev-parse", "main")
        remote.git("update-ref", "refs/heads/main", scene.base)
        remote.git("symbolic-ref", "refs/pull/1/head", "refs/heads/topic")

        def open_anew() -> None:
            forge.lists.clear()
            remote.git("update-ref", "refs/heads/topic", head)

        job = Job(Repo(repo.path, repo.env | forge.job_env), ["git-discuss", "ci"], prints=DOC)
        open_anew()
        job.time([])
        return job if is_rerun else replace(job, before=open_anew)

    return recipe


WAYS_IN: dict[str, Recipe] = {
    "export": export(is_fresh=True),
    "export, unchanged": export(is_fresh=False),
    "mcp list": tool("list"),
    "mcp why": tool("why", path="src/cache.rs"),
    "mcp status": tool("status", file=DOC),
    "mcp read": tool("read", file=DOC),
    "mcp comment": tool("comment", file=DOC, message="For the record."),
    "mcp turn": tool("turn", file=DOC, participants=["all"]),
    "mcp open": tool("open", subject=DRAFT),
    "ui, start": key(b""),
    "ui, a letter": key(b"x"),
    "ui, PgUp": key(b"\x1b[5~"),
    "ui, Home": key(b"\x1b[H"),
    "ui, F2": key(b"\x1bOQ"),
    "ci": ci(is_rerun=False),
    "ci, rerun": ci(is_rerun=True),
}

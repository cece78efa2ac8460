"""The ways in beside the command line, as jobs for any scene: `export`, `mcp`, `ui`, `web` and `ci`."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .commands import Recipe
from .forge import Forge
from .inputs import DOC
from .sandbox import Repo
from .scene import DRAFT, Checkout, Scene
from .sessions import KeyPress, ToolCall, Visit
from .stopwatch import Job


def export(is_fresh: bool) -> Callable[[Checkout], Job]:
    def recipe(scene: Checkout) -> Job:
        folder = tempfile.mkdtemp(dir=scene.repo.path.parent)
        job = scene.job("export", "--output", folder)
        return replace(job, before=lambda: shutil.rmtree(folder)) if is_fresh else job

    return recipe


def tool(name: str, **arguments: object) -> Recipe:
    return lambda scene: ToolCall(scene.job("mcp"), name, arguments)


def key(pressed: bytes) -> Recipe:
    return lambda scene: KeyPress(scene.job("ui", DOC), pressed)


def pull_request(scene: Checkout, path: str) -> tuple[Job, Forge]:
    """The job for a pull request with the commits that the scene has gained, which change `path`."""
    repo = scene.repo
    forge = Forge(Path(tempfile.mkdtemp(dir=repo.path.parent)), repo, scene.base)
    return Job(Repo(repo.path, repo.env | forge.job_env), ["git-discuss", "ci"], prints=path), forge


def ci(is_rerun: bool) -> Recipe:
    """A pull request edits the proposal. The first job has the panel review it; a rerun finds nothing to do."""

    def recipe(scene: Scene) -> Job:
        scene.repo.add_history([{DOC: scene.with_an_edit()}])
        job, forge = pull_request(scene, DOC)
        if is_rerun:
            job.time([])
        return replace(job, before=forge.checkpoint())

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
    "web, the page": lambda scene: Visit(scene.web()),
    "web, the index": lambda scene: Visit(scene.web(), page="index.html"),
    "web, comment": lambda scene: Visit(scene.web(), form={"action": "comment", "text": "For the record."}),
    "ci": ci(is_rerun=False),
    "ci, rerun": ci(is_rerun=True),
}

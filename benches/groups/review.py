"""A whole review with lookups and grouping: beside the model's own time, and beside star-chamber."""

from collections.abc import Iterator
from dataclasses import replace

from support import peers
from support.bench import Bench
from support.inputs import DOC
from support.project import FILES, Project, project
from support.report import Table, Targets, figure
from support.reviewer import PERSONAS
from support.sandbox import require
from support.stopwatch import Cost, Job

SIZE, SECONDS, STEPS = 10, 1, 3
COLUMNS = ["Tool", "Wall time", "CPU time", "Requests", "Tokens sent", "Billed", "Written"]


def row(bench: Bench, scene: Project, name: str, job: Job, steps: int) -> tuple[Cost, list[str]]:
    """The requests and tokens are those of the last run, which starts with an empty cache as each does."""
    reviewer = scene.reviewer
    reviewer.steps = steps

    def start_afresh() -> None:
        job.before()
        reviewer.calls.clear()

    (cost,) = bench.compare([replace(job, before=start_afresh)], 3)
    requests = len(reviewer.calls)
    require(requests == len(PERSONAS) * (steps + 1) + 1, f"{name} made {requests} requests")
    counts = [f"{count:,}" for count in (requests, *reviewer.tokens())]
    return cost, [name, figure(cost, "wall"), figure(cost, "cpu"), *counts]


def measure(bench: Bench) -> Iterator[Table]:
    title = f"A whole review in {FILES * SIZE:,} files, {SECONDS} s a call"
    beside, limits = Table(title, COLUMNS), Targets("The same beside the model's own time")
    with project(bench, SIZE, proposal_bytes=20_000, concerns=12) as scene:
        repo = scene.repo
        scene.reviewer.seconds = SECONDS
        # It cannot look anything up, so it is handed the files that the proposal names.
        handed = list(dict.fromkeys([DOC, *(function.path for function in scene.reviewer.about)]))
        peer = peers.star_chamber(repo, handed, repo.env["OPENAI_BASE_URL"], ["mock"] * len(PERSONAS))
        peer = replace(peer, prints="The council agrees")
        beside.rows.append(row(bench, scene, f"{peers.STAR_CHAMBER}, with synthesis", peer, 0)[1])
        proposal = scene.job("open", DOC)
        beside.rows.append(row(bench, scene, "`open`, with no lookups", proposal, 0)[1])
        scene.reset()
        repo.git("branch", "trunk")
        repo.add_history([scene.change()])
        code = scene.job("review", "trunk...main")
        # Each step of lookups, the reply and the grouping.
        in_series = Cost(SECONDS * (STEPS + 2), cpu=0)
        for name, job in [("`open`", proposal), (f"`review` of {len(scene.change())} files", code)]:
            cost, cells = row(bench, scene, f"{name}, with {STEPS} steps of lookups", job, STEPS)
            beside.rows.append(cells)
            limits.at_most((name, f"{STEPS + 2} calls in series"), cost, in_series, "wall", 1.1)
    yield from (beside, limits)

"""Every command through each way in, on small and on large inputs. These have no targets."""

from collections.abc import Iterator, Mapping

from support.bench import Bench
from support.commands import COMMANDS, SETUP, Recipe, time_each
from support.report import Table, figures
from support.scene import Scene, Shape
from support.ways_in import WAYS_IN

SMALL = Shape("4 KB and 12 entries")
LARGE = [Shape("A 400 KB proposal", proposal_bytes=400_000), Shape("50,000 commits", commits=50_000)]
LARGE_DIFF = Shape("A diff of 500 files", changed=500)
CROWDED = Shape("2,000 discussions", neighbours=2000)
#: The commands that read other discussions than their own, or might.
MAY_SCAN = [
    "status",
    "list --pending",
    "check --base",
    "new",
    "comment",
    "turn",
    "review",
    "export",
    "export, unchanged",
    "mcp list",
    "mcp why",
    "ui, start",
    "ui, a letter",
    "web, the page",
    "web, the index",
    "ci",
]


def tabulate(bench: Bench, title: str, recipes: Mapping[str, Recipe], shapes: list[Shape]) -> Table:
    columns = ["Command", *(shape.name for shape in shapes)]
    table = Table(f"{title}: wall time / CPU time / peak memory", columns)
    for name, costs in time_each(bench, recipes, lambda: [Scene(bench, shape) for shape in shapes]):
        table.rows.append([name, costs] if isinstance(costs, str) else [name, *map(figures, costs)])
    return table


def measure(bench: Bench) -> Iterator[Table]:
    everything = COMMANDS | WAYS_IN
    yield tabulate(bench, "Large inputs", everything, [SMALL, *LARGE])
    yield tabulate(bench, "A large diff", {"review": COMMANDS["review"]}, [SMALL, LARGE_DIFF])
    scanning = {name: everything[name] for name in MAY_SCAN}
    yield tabulate(bench, "Many discussions", scanning, [SMALL, CROWDED])
    yield tabulate(bench, "Setting up", SETUP, [SMALL])

"""Every command through each way in, on small and on large inputs. These have no targets."""

from collections.abc import Iterator, Mapping

from support.bench import Bench
from support.commands import COMMANDS, Recipe, time_each
from support.report import Table, figures
from support.scene import Scene, Shape

SMALL = Shape("4 KB and 12 entries")
LARGE = [Shape("A 400 KB proposal", proposal_bytes=400_000), Shape("50,000 commits", commits=50_000)]
LARGE_DIFF = Shape("A diff of 500 files", changed=500)


def tabulate(bench: Bench, title: str, recipes: Mapping[str, Recipe], scenes: list[Scene]) -> Table:
    columns = ["Command", *(scene.shape.name for scene in scenes)]
    table = Table(f"{title}: wall time / CPU time / peak memory", columns)
    for name, costs in time_each(bench, recipes, scenes):
        table.rows.append([name, costs] if isinstance(costs, str) else [name, *map(figures, costs)])
    return table


def measure(bench: Bench) -> Iterator[Table]:
    small = Scene(bench, SMALL)
    yield tabulate(bench, "Large inputs", COMMANDS, [small, *(Scene(bench, shape) for shape in LARGE)])
    yield tabulate(bench, "A large diff", {"review": COMMANDS["review"]}, [small, Scene(bench, LARGE_DIFF)])

"""Each command on a thread of 5,000 entries, beside one of 500."""

from collections.abc import Iterator

from support.bench import Bench
from support.commands import COMMANDS, time_each
from support.report import Table, figures, verdict
from support.scene import Shape
from support.ways_in import WAYS_IN

SHAPES = [Shape("500 entries", entries=500, revisions=5), Shape("5,000 entries", entries=5000, revisions=50)]
LIMIT = 10


def measure(bench: Bench) -> Iterator[Table]:
    columns = ["Command", *(shape.name for shape in SHAPES), "Time", "Memory", f"{LIMIT}x at most"]
    table = Table("A long thread: wall time / CPU time / peak memory", columns)
    for name, costs in time_each(bench, COMMANDS | WAYS_IN, SHAPES):
        if isinstance(costs, str):
            table.rows.append([name, costs])
            continue
        short, long = costs
        ratios = [long.wall / short.wall, long.peak / short.peak]
        judged = [*(f"{ratio:.1f}x" for ratio in ratios), verdict(max(ratios) <= LIMIT)]
        table.rows.append([name, figures(short), figures(long), *judged])
    yield table

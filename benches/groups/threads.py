"""Each command on a thread of 5,000 entries, beside one of 500."""

from collections.abc import Iterator

from support.bench import Bench
from support.commands import COMMANDS, time_each
from support.report import Table, growth
from support.scene import Scene, Shape
from support.ways_in import WAYS_IN

SHAPES = [Shape("500 entries", entries=500, revisions=5), Shape("5,000 entries", entries=5000, revisions=50)]


def measure(bench: Bench) -> Iterator[Table]:
    timed = time_each(bench, COMMANDS | WAYS_IN, lambda: [Scene(bench, shape) for shape in SHAPES])
    yield growth("A long thread", [shape.name for shape in SHAPES], timed)

"""What it costs `web` to serve a long proposal with 100 concerns in its margin."""

from collections.abc import Iterator

from support.bench import Bench
from support.inputs import DOC
from support.report import Table, Targets
from support.scene import Checkout
from support.sessions import Visit

from groups.concerns import QUOTES, reviewed


def has_all_notes(page: bytes) -> bool:
    return page.count(b'class="note major"') == len(QUOTES) <= page.count(b"<mark ")


def measure(bench: Bench) -> Iterator[Table]:
    table, scene = Targets("The browser"), Checkout(reviewed(bench, "served", True))
    ours, theirs = bench.compare([Visit(scene.web(), is_whole=has_all_notes), scene.job("status", DOC)], 21)
    table.at_most(("A page of 400 KB with 100 concerns", "`status`"), ours, theirs, "wall", 10)
    yield table

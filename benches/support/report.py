"""Markdown tables of costs, ratios and targets."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .stopwatch import Cost

Measure = Literal["wall", "cpu", "peak"]
MEASURES: dict[Measure, str] = {"wall": "wall time", "cpu": "CPU time", "peak": "peak memory"}
MISSED, FAILED = "**missed**", "**failed**"


def figure(cost: Cost, measure: Measure) -> str:
    value: float = getattr(cost, measure)
    if measure == "peak":
        return f"{value / 2**20:.1f} MiB"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.1f} ms"


def figures(cost: Cost) -> str:
    return " / ".join(figure(cost, measure) for measure in MEASURES)


def verdict(is_met: bool) -> str:
    return "met" if is_met else MISSED


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def has(self, mark: str) -> bool:
        return any(mark in cell for row in self.rows for cell in row)

    def __str__(self) -> str:
        rows = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


class Targets(Table):
    def __init__(self, title: str) -> None:
        super().__init__(title, ["Work", "Against", "Measure", "Ours", "Theirs", "Ratio", "Target", ""])

    def at_most(
        self, names: tuple[str, str], ours: Cost, theirs: Cost, measure: Measure, limit: float | None
    ) -> None:
        ratio = getattr(ours, measure) / getattr(theirs, measure)
        target = ["none", ""] if limit is None else [f"{limit:g}x at most", verdict(ratio <= limit)]
        judged = [f"{ratio:.2f}x", *target]
        self.rows.append([*names, MEASURES[measure], figure(ours, measure), figure(theirs, measure), *judged])

    def less(self, names: tuple[str, str], ours: Cost, theirs: Cost, measure: Measure, factor: float) -> None:
        ratio = getattr(theirs, measure) / getattr(ours, measure)
        judged = [f"{ratio:.1f}x less", f"{factor:g}x less", verdict(ratio >= factor)]
        self.rows.append([*names, MEASURES[measure], figure(ours, measure), figure(theirs, measure), *judged])


def growth(title: str, sizes: list[str], timed: Iterable[tuple[str, list[Cost] | str]]) -> Table:
    """Ten times the input may cost ten times as much."""
    columns = ["Command", *sizes, "Time", "Memory", "10x at most"]
    table = Table(f"{title}: wall time / CPU time / peak memory", columns)
    for name, costs in timed:
        if isinstance(costs, str):
            table.rows.append([name, costs])
            continue
        small, large = costs
        ratios = [large.wall / small.wall, large.peak / small.peak]
        judged = [*(f"{ratio:.1f}x" for ratio in ratios), verdict(max(ratios) <= 10)]
        table.rows.append([name, figures(small), figures(large), *judged])
    return table


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} CPUs ({model[1] if model else platform.machine()}), "
        f"{memory:.0f} GiB, {platform.system()} {platform.release()}, load {os.getloadavg()[0]:.1f} at the start"
    )

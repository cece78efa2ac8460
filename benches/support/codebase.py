"""A seeded codebase with decision records and a proposal. Its words are as unevenly used as real ones."""

import itertools
import random
from dataclasses import dataclass
from pathlib import PurePosixPath

from .vendor import EDITED

SYLLABLES = [first + second for first in "bcdfgklmnprstvw" for second in ("a", "e", "i", "o", "un", "er")]
VOCABULARY = 6000
FILES_IN_A_FOLDER = 12


@dataclass(frozen=True)
class Function:
    name: str
    path: str
    line: int


class Codebase:
    def __init__(self, files: int) -> None:
        self.rng = rng = random.Random(files)
        self.words = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(VOCABULARY)]
        # Zipf's law.
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
        self.functions: list[Function] = []
        areas = self.some(1 + files // 200)
        folders = [f"{rng.choice(areas)}/{self.name()}" for _ in range(files // FILES_IN_A_FOLDER)]
        paths = [f"{rng.choice(folders)}/{self.name()}_{number}.go" for number in range(files)]
        #: About 6 KB each on average, and a few of 50 KB.
        self.files = {path: self.source(path) for path in paths}

    def some(self, count: int) -> list[str]:
        return self.rng.choices(self.words, cum_weights=self.weights, k=count)

    def name(self) -> str:
        return self.rng.choice(self.words)

    def sentence(self) -> str:
        return " ".join(self.some(self.rng.randint(8, 22))).capitalize() + "."

    def paragraph(self) -> str:
        return " ".join(self.sentence() for _ in range(self.rng.randint(2, 5)))

    def source(self, path: str) -> str:
        lines = [f"package {PurePosixPath(path).parent.name}", ""]
        for _ in range(min(150, 1 + int(self.rng.lognormvariate(2.1, 0.9)))):
            name = self.name().title() + "".join(word.title() for word in self.some(2))
            lines += [f"// {name}: {self.sentence()}", f"func {name}(state *State) error {{"]
            self.functions.append(Function(name, path, len(lines)))
            for callee in self.rng.choices(self.functions, k=self.rng.randint(1, 4)):
                field, *message = self.some(4)
                lines += [f"\tif err := {callee.name}(state.{field}); err != nil {{"]
                lines += [f'\t\treturn fmt.Errorf("{" ".join(message)}: %w", err)', "\t}"]
            lines += ["\treturn nil", "}", ""]
        return "\n".join(lines)

    def record(self, number: int) -> str:
        """About 4 KB. It names a file and a function, and one in five is superseded."""
        one, other = self.rng.sample(self.functions, 2)
        status = "Accepted" if number % 5 else f"Superseded by ADR {number + 1}"
        context, consequences = ("\n\n".join(self.paragraph() for _ in range(5)) for _ in range(2))
        return (
            f"# {number}. {self.sentence()[:-1]}\n\nDate: 2024-03-04\n\n## Status\n\n{status}\n\n"
            f"## Context\n\n{context}\n\n## Decision\n\n`{one.path}` goes through `{other.name}`. "
            f"{self.paragraph()}\n\n## Consequences\n\n{consequences}\n"
        )

    def proposal(self, size: int, about: list[Function]) -> str:
        """About `size` bytes, which name these functions and their files."""
        named = "".join(
            f"- `{function.name}` in `{function.path}`: {self.sentence()}\n" for function in about
        )
        text = f"# Retry the writes\n\n{EDITED}\n\n{named}"
        while len(text) < size:
            text += f"\n## {self.sentence()[:-1]}\n" if self.rng.random() < 0.2 else f"\n{self.paragraph()}\n"
        return text

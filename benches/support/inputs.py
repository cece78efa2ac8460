"""Seeded proposals, threads and source trees. Threads are written in format 1, as docs/format.md has it."""

import hashlib
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from .sandbox import EMAIL, NAME, Files
from .vendor import EDITED

DOC = "docs/cache.md"
PANEL = ["architect", "security", "pragmatist", "skeptic", "operator"]
PEOPLE = [f"Reviewer {n} <reviewer{n}@example.com>" for n in range(1, 7)]
VOCABULARY = """the a of each when unless after before every and or with without cache tenant key request
reader writer queue region replica index expires holds drops retries limits logs measures stale slow shared
signed second minute budget failure rollout client service entry quota version schema backlog"""
WORDS = VOCABULARY.split()
CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def sentence(rng: random.Random) -> str:
    words = rng.choices(WORDS, k=rng.randint(6, 16))
    if rng.random() < 0.3:
        words[3] = f"`{words[3]}`"
    return " ".join(words).capitalize() + "."


def paragraph(rng: random.Random) -> str:
    return " ".join(sentence(rng) for _ in range(rng.randint(2, 5)))


def proposal(size: int) -> str:
    """About `size` bytes of sections, prose, lists and code."""
    rng, text = random.Random(size), f"# Cache API responses\n\n{EDITED}\n"
    while len(text) < size:
        items = "".join(f"- {sentence(rng)}\n" for _ in range(3))
        heading, code = f"## {sentence(rng)[:-1]}\n", f"```rust\n{source(rng, 1)}```\n"
        text += "\n" + rng.choices([heading, items, code, paragraph(rng) + "\n"], [2, 2, 1, 8])[0]
    return text


def source(rng: random.Random, functions: int) -> str:
    names = ["_".join(rng.choices(WORDS, k=3)) for _ in range(functions)]
    return "".join(f"fn {name}() -> u32 {{\n    {rng.randrange(9999)}\n}}\n" for name in names)


def tree(count: int, functions: int = 1, seed: int = 0) -> dict[str, str]:
    """`count` source files, a hundred to a folder. The mock's replies cite the first."""
    rng = random.Random(seed)
    paths = (f"src/module{n // 100}/file{n}.rs" for n in range(1, count))
    return {"src/cache.rs": source(rng, 20)} | {path: source(rng, functions) for path in paths}


def churn(commits: int, files: Files) -> Iterator[Files]:
    """Commits that each rewrite one of these files."""
    rng, paths = random.Random(commits), sorted(files.keys() - {"src/cache.rs"})
    return ({rng.choice(paths): source(rng, 2)} for _ in range(commits))


@dataclass
class Thread:
    """A discussion that stays open: turns of five, remarks by people, mentions, concerns and revisions."""

    proposal: str
    rng: random.Random = field(default_factory=lambda: random.Random(0))
    entries: list[str] = field(default_factory=list)
    #: Entries that the next turn answers.
    unread: list[str] = field(default_factory=list)

    def text(self) -> str:
        return (
            "---\ndiscuss:\n  format: 1\n  thread: 7m2xq4\n  template: review\n"
            f"  participants: [{', '.join(PANEL)}]\n  context: [src/cache.rs]\n"
            f"  phase: review\n  status: open\n---\n\n{self.proposal}\n"
            "<!-- discussion 7m2xq4 -->\n## Discussion\n" + "".join(self.entries)
        )

    def branch(self, seed: int) -> "Thread":
        return Thread(self.proposal, random.Random(seed), list(self.entries), list(self.unread))

    def grow(self, count: int) -> "Thread":
        """Adds `count` entries on the present revision."""
        revision = hashlib.sha256(self.proposal.encode()).hexdigest()[:32]
        for number in range(len(self.entries), len(self.entries) + count):
            turn, seat = divmod(number, len(PANEL) + 1)
            if seat < len(PANEL):
                answers = f" answers={','.join(self.unread)}" if self.unread else ""
                facts = f"model=openai:mock phase=review rev={revision} turn={turn + 1}{answers}"
                self.add(f"{PANEL[seat]} · {self.rng.choice(['READY', 'CHANGES'])}", facts)
            else:
                # The caller speaks first and never again, so that `diff` has the longest way to go.
                person = self.rng.choice(PEOPLE) if turn else f"{NAME} <{EMAIL}>"
                self.unread = [self.add(person, f"phase=review rev={revision}")]
        return self

    def add(self, heading: str, facts: str) -> str:
        rng, seconds = self.rng, 1_700_000_000 + 60 * len(self.entries)
        bits = (seconds * 1000) << 80 | rng.getrandbits(80)
        ulid = "".join(CROCKFORD[bits >> shift & 31] for shift in range(125, -1, -5))
        parts = [paragraph(rng), paragraph(rng)]
        if rng.random() < 0.25:
            parts.append(f"What does @{rng.choice(PANEL)} make of src/cache.rs:{rng.randint(1, 60)}?")
        if rng.random() < 0.1 or not self.entries:
            parts.append(f"CONCERN: {sentence(rng)}")
        body = "\n>\n".join(f"> {part}" for part in parts)
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
        self.entries.append(f"\n### {heading}\n\n{body}\n\n<!-- entry {ulid} {facts} at={at} -->\n")
        return ulid

    def revisions(self, count: int, entries_each: int) -> Iterator[Files]:
        """Commits that each change the proposal and add entries."""
        for _ in range(count):
            self.proposal += f"\n{sentence(self.rng)}\n"
            yield {DOC: self.grow(entries_each).text()}

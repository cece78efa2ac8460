"""A codebase with records, a proposal that nobody has discussed, and a scripted model to review it."""

from collections.abc import Iterator
from contextlib import contextmanager

from .bench import Bench
from .codebase import Codebase
from .inputs import DOC
from .relay import relay
from .reviewer import Reviewer
from .sandbox import require
from .scene import DRAFT, Checkout

#: What a project of size 1 has. Each grows with the size.
FILES, RECORDS, COMMITS, PROPOSAL_BYTES, CONCERNS, CHANGED = 500, 30, 200, 8000, 12, 5
#: How many functions the proposal names.
NAMED = 8


class Project(Checkout):
    def __init__(self, bench: Bench, size: int, proposal_bytes: int, concerns: int) -> None:
        self.size, self.code = size, Codebase(FILES * size)
        code, rng = self.code, self.code.rng
        about = rng.sample(code.functions, NAMED)
        self.proposal = code.proposal(proposal_bytes, about)
        paragraphs = [line.split() for line in self.proposal.splitlines() if len(line.split()) > 20]
        quotes = [" ".join(words[2:12]) for words in rng.sample(paragraphs, concerns)]
        self.reviewer = Reviewer(about, quotes)
        self.records = {
            f"docs/adr/{n:04}-{code.name()}.md": code.record(n) for n in range(1, RECORDS * size + 1)
        }
        edited = rng.choices(list(code.files), k=COMMITS * size)
        edits = ({path: f"{code.files[path]}// {code.sentence()}\n"} for path in edited)
        first = code.files | self.records | {DOC: self.proposal, DRAFT: self.proposal}
        super().__init__(bench.sandbox.repo(f"project-{size}", [first, *edits]))
        self.concern = ""

    def discuss(self) -> None:
        """Has the proposal reviewed, and starts from there."""
        self.repo.discuss("open", DOC)
        concerns = self.repo.json("status", DOC)["concerns"]
        is_checked = all(concern["line"] and concern["evidence"][0]["verified"] for concern in concerns)
        require(
            len(concerns) == len(self.reviewer.quotes) and is_checked, "concerns are missing or not placed"
        )
        self.concern, self.base = concerns[0]["id"], self.repo.git("rev-parse", "HEAD")

    def change(self) -> dict[str, str]:
        """New versions of the files that the proposal names first, and of more."""
        paths = dict.fromkeys([*(function.path for function in self.reviewer.about), *self.code.files])
        chosen = list(paths)[: CHANGED * self.size]
        return {path: self.repo.read(path).replace("return nil", "return retry(state)", 2) for path in chosen}


@contextmanager
def project(bench: Bench, size: int, proposal_bytes: int = 0, concerns: int = 0) -> Iterator[Project]:
    made = Project(bench, size, proposal_bytes or PROPOSAL_BYTES * size, concerns or CONCERNS * size)
    with relay(made.reviewer.events) as origin:
        made.repo.env["OPENAI_BASE_URL"] = f"{origin}/v1"
        made.repo.settle()
        yield made

"""Review a few cases with the default panel and with one plain call, and print what each found.

    cargo build --release && python3 benches/quality.py --model openai:gpt-6.2-sol [CASE...]

It calls that model with your own key, and so costs money: --budget for each case's panel at most, and
three short calls. The plain call gets the whole repository and is only asked to review. A model then
marks each review against the case's key, without being told whose it is.
"""

import argparse
import json
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support.chat import Model
from support.report import Table
from support.sandbox import BenchmarkError, Repo, Sandbox, require

CASES = Path(__file__).parent / "cases"
PANEL, PLAIN = "The panel", "One plain call"
COLUMNS = ["Found", "Missed", "False", "Words", "Tokens in", "Tokens out"]
MARKING = """Mark a review against a key. Reply with one JSON object and nothing else:
{"found": [the number of each known flaw whose cause the review states],
 "false": [a few words for each fault that it says must be fixed, and that the material shows to be none]}
A real fault that the key lacks is neither."""


@dataclass
class Case:
    name: str
    #: The repository.
    files: dict[str, str]
    #: What is reviewed: one proposal, or the files of a commit.
    change: dict[str, str]
    flaws: list[str]
    #: The commit's message. A proposal has none.
    message: str = ""

    def commit(self, sandbox: Sandbox) -> Repo:
        repo = sandbox.repo(self.name, [self.files])
        repo.git("checkout", "--quiet", "-b", "topic")
        for path, text in self.change.items():
            repo.write(path, text)
        repo.git("add", "--all")
        repo.git("commit", "--quiet", "--message", self.message or "Add a proposal")
        return repo

    def material(self, repo: Repo) -> str:
        files = "".join(f"=== {path}\n{text}\n" for path, text in self.files.items())
        if self.message:
            return f"The repository:\n\n{files}The change:\n\n{repo.git('show', '--format=%B')}\n"
        return f"The repository:\n\n{files}The proposal:\n\n{''.join(self.change.values())}\n"


@dataclass
class Review:
    text: str
    tokens_in: int
    tokens_out: int


def by_panel(case: Case, repo: Repo, options: list[str]) -> Review:
    """What the terminal shows. A minor concern that it only counts is neither read nor found."""
    shown = repo.discuss(*(["review"] if case.message else ["open", *case.change]), *options)
    usage = repo.json("status")["usage"]
    return Review(shown, usage["input_tokens"], usage["output_tokens"])


def mark(judge: Model, case: Case, material: str, review: Review) -> tuple[Counter[str], list[str]]:
    """The figures, and a line for each miss and each false claim."""
    key = "".join(f"{number}. {flaw}\n" for number, flaw in enumerate(case.flaws, 1)) or "None.\n"
    said, _, _ = judge.ask(f"{MARKING}\n\n{material}\nKnown flaws:\n{key}\nThe review:\n\n{review.text}")
    try:
        marks = json.loads(said[said.index("{") : said.rindex("}") + 1])
        found, false = {int(number) for number in marks["found"]}, list(marks["false"])
    except (ValueError, KeyError, TypeError) as error:
        raise BenchmarkError(f"the judge gave no marks: {said[:200]}") from error
    missed = [flaw for number, flaw in enumerate(case.flaws, 1) if number not in found]
    figures = [len(case.flaws) - len(missed), len(missed), len(false), len(review.text.split())]
    counts = Counter(dict(zip(COLUMNS, [*figures, review.tokens_in, review.tokens_out], strict=True)))
    return counts, [f"missed: {flaw}" for flaw in missed] + [f"false: {claim}" for claim in false]


def arguments() -> argparse.Namespace:
    names = sorted(path.stem for path in CASES.glob("*.toml"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(names)} [default: all]")
    parser.add_argument("--model", required=True, help="PROVIDER:NAME, on both sides")
    parser.add_argument("--judge", help="the model that marks [default: the same]")
    parser.add_argument("--budget", default="2", metavar="DOLLARS", help="for each case's panel [default: 2]")
    release = Path(__file__).parents[1] / "target/release/git-discuss"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--reviews", type=Path, metavar="FOLDER", help="save each review, to check the marks")
    chosen = parser.parse_args()
    if unknown := set(chosen.cases) - set(names):
        parser.error(f"no such case: {', '.join(unknown)}")
    chosen.cases = chosen.cases or names
    return chosen


def measure(chosen: argparse.Namespace, home: Path, table: Table, notes: list[str]) -> None:
    require(chosen.binary.is_file(), f"{chosen.binary} is missing: run `cargo build --release`")
    model, judge = Model.named(chosen.model), Model.named(chosen.judge or chosen.model)
    sandbox = Sandbox(home, chosen.binary)
    sandbox.env |= model.environment()
    totals: dict[str, Counter[str]] = {PANEL: Counter(), PLAIN: Counter()}
    for name in chosen.cases:
        print(name, file=sys.stderr)
        case = Case(name, **tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8")))
        repo = case.commit(sandbox)
        material = case.material(repo)
        reviews = {
            PLAIN: Review(*model.ask(f"{material}\nPlease review this.")),
            PANEL: by_panel(case, repo, ["--model", chosen.model, "--budget", chosen.budget]),
        }
        for side, total in totals.items():
            if chosen.reviews:
                chosen.reviews.mkdir(parents=True, exist_ok=True)
                (chosen.reviews / f"{name}, {side.lower()}.txt").write_text(reviews[side].text, "utf-8")
            counts, faults = mark(judge, case, material, reviews[side])
            total.update(counts)
            table.rows.append([name, side, *(f"{counts[column]:,}" for column in COLUMNS)])
            notes += [f"- {side}, {name}, {fault}" for fault in faults]
    table.rows += [
        ["All", side, *(f"{total[column]:,}" for column in COLUMNS)] for side, total in totals.items()
    ]


def main() -> int:
    chosen = arguments()
    table = Table(f"Review quality with {chosen.model}, model-labelled", ["Case", "Reviewer", *COLUMNS])
    notes: list[str] = []
    try:
        with tempfile.TemporaryDirectory(prefix="git-discuss-quality-") as home:
            measure(chosen, Path(home).resolve(), table, notes)
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        # The cases that were finished are paid for.
        if table.rows:
            print(table, *notes, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

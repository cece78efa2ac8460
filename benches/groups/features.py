"""Concerns, people, lookups and decisions through each way in, in a project and in one ten times as large."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from support.bench import Bench
from support.commands import REASON, time_each
from support.inputs import DOC
from support.project import Project, project
from support.report import Table, growth
from support.sandbox import EMAIL
from support.scene import DRAFT
from support.sessions import KeyPress, ToolCall, Visit
from support.stopwatch import Job, Timed
from support.ways_in import export, pull_request

Recipe = Callable[[Project], Timed]
F3 = b"\x1bOR"
#: In arguments, these stand for what differs from project to project.
ID, QUOTE, FILE, RECORD = "<id>", "<quote>", "<file>", "<record>"


def filled(scene: Project, argument: str) -> str:
    record = next(iter(scene.records))
    file = scene.records[record].split("`")[1]
    known = {ID: scene.concern, QUOTE: scene.reviewer.quotes[-1], FILE: file, RECORD: record}
    return known.get(argument, argument)


def command(*args: str, after: Callable[[Project], object] = lambda _: None) -> Recipe:
    def recipe(scene: Project) -> Job:
        after(scene)
        return scene.job(*(filled(scene, argument) for argument in args))

    return recipe


def tool(name: str, after: Callable[[Project], object] = lambda _: None, **given: str | bool) -> Recipe:
    def recipe(scene: Project) -> ToolCall:
        after(scene)
        arguments = {
            key: filled(scene, value) if isinstance(value, str) else value for key, value in given.items()
        }
        return ToolCall(scene.job("mcp"), name, arguments)

    return recipe


def act(**form: object) -> Recipe:
    def recipe(scene: Project) -> Visit:
        sent = {key: filled(scene, value) if isinstance(value, str) else value for key, value in form.items()}
        return Visit(scene.web(), form=sent | {"text": "For the record, @all."})

    return recipe


def an_edit(scene: Project) -> None:
    """Changes a word in each passage."""
    text = scene.repo.read(DOC)
    for quote in scene.reviewer.quotes:
        text = text.replace(quote, " otherwise ".join(quote.split(" ", 1)), 1)
    scene.repo.add_history([{DOC: text}])


def an_answer(scene: Project) -> None:
    scene.repo.discuss("comment", "--on", scene.concern, *REASON)


def a_branch(scene: Project) -> None:
    scene.repo.git("branch", "--force", "trunk")
    scene.repo.add_history([scene.change()])


def a_rename(scene: Project) -> None:
    scene.repo.git("mv", filled(scene, FILE), "moved.go")
    scene.repo.git("commit", "--quiet", "--message", "Move a file")


def a_merged_review(scene: Project) -> None:
    repo = scene.repo
    repo.git("checkout", "--quiet", "-B", "topic")
    repo.add_history([scene.change()])
    path = repo.json("review", "main")["path"]
    open_ids = [concern["id"] for concern in repo.json("status", path)["concerns"]]
    repo.discuss("resolve", path, *open_ids, "--as", "accepted", *REASON)
    repo.discuss("vote", path, "ready")
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")


def why_after_merge(scene: Project) -> Job:
    a_merged_review(scene)
    return replace(scene.job("why", scene.reviewer.about[0].path), prints="accepted")


def uncommitted(scene: Project) -> Job:
    scene.repo.git("branch", "--force", "trunk")
    change = scene.change()

    def write() -> None:
        for path, text in change.items():
            scene.repo.write(path, text)

    return scene.job("review", "trunk", "--draft", before=write)


def ci(is_reply: bool) -> Recipe:
    """A pull request brings a proposal, and gets inline comments. Then a writer replies below one."""

    def recipe(scene: Project) -> Job:
        scene.repo.discuss("new", DRAFT)
        scene.repo.add_history([{DRAFT: scene.repo.read(DRAFT).replace("Retry the", "Repeat the", 1)}])
        job, forge = pull_request(scene, DRAFT)
        if is_reply:
            job.time([])
            forge.reply("Is that so with the new gateway?")
        return replace(job, before=forge.checkpoint())

    return recipe


SELECTION = {"words": "Retry the writes", "line": 1, "before": ""}
FEATURES: dict[str, Recipe] = {
    "open": command("open", DRAFT),
    "open --draft": command("open", DRAFT, "--draft"),
    "open --supersedes": command("open", DRAFT, "--supersedes", RECORD),
    "new --reviewer": command("new", DRAFT, "--reviewer", EMAIL),
    "new, a folder of records": command("new", "docs/adr/"),
    "status": command("status", DOC),
    "status --json": command("status", DOC, "--json"),
    "status, after an edit": command("status", DOC, after=an_edit),
    "show ID": command("show", ID),
    "comment --on": command("comment", "--on", ID, *REASON),
    "comment --quote": command("comment", DOC, "--quote", QUOTE, "--concern", *REASON),
    "turn, after an answer": command("turn", DOC, after=an_answer),
    "turn, after an edit": command("turn", DOC, after=an_edit),
    "revise ID": command("revise", ID),
    "resolve --as": command("resolve", ID, "--as", "accepted", *REASON),
    "list --mine": command("list", "--mine"),
    "review": command("review", "trunk...main", after=a_branch),
    "review --against": command("review", "trunk...main", "--against", RECORD, after=a_branch),
    "review --draft": uncommitted,
    "why": command("why", FILE),
    "why, through a rename": command("why", "moved.go", after=a_rename),
    "why, after a merged review": why_after_merge,
    "search": command("search", "goes through", FILE),
    "close --by": command("close", DOC, "--as", "superseded", "--by", RECORD, *REASON),
    "export": export(is_fresh=True),
    "mcp open, a draft": tool("open", subject=DRAFT, draft=True),
    "mcp open, a range": tool("open", after=a_branch, range="trunk...main"),
    "mcp status": tool("status", file=DOC),
    "mcp read, a concern": tool("read", concern=ID),
    "mcp comment, on a concern": tool("comment", on=ID, message="For the record."),
    "mcp why": tool("why", path=FILE),
    "mcp list, a search": tool("list", search=FILE),
    "ui, start": lambda scene: KeyPress(scene.job("ui", DOC)),
    "ui, F3": lambda scene: KeyPress(scene.job("ui", DOC), F3),
    "ui, the next concern": lambda scene: KeyPress(scene.job("ui", DOC), b"n", first=F3),
    "ui, settle": lambda scene: KeyPress(scene.job("ui", DOC), b"\r", first=F3 + b"aAgreed.", commits=True),
    "web, the page": lambda scene: Visit(scene.web()),
    "web, the index": lambda scene: Visit(scene.web(), page="index.html"),
    "web, the search": lambda scene: Visit(scene.web(), page="words.js"),
    "web, cited code": lambda scene: Visit(scene.web(), page=f"discussions/code.html?{filled(scene, FILE)}"),
    "web, comment on a passage": act(action="comment", selection=SELECTION),
    "web, settle": act(action="settle", concern=ID, settlement="accepted"),
    "web, preview a revision": act(action="preview", concern=ID),
    "web, turn": act(action="turn"),
    "ci, inline comments": ci(is_reply=False),
    "ci, a reply": ci(is_reply=True),
}


def measure(bench: Bench) -> Iterator[Table]:
    with project(bench, 1) as small, project(bench, 10) as large:
        for scene in (small, large):
            scene.discuss()
        timed = time_each(bench, FEATURES, lambda: [small, large])
        yield growth("Features", ["500 files", "5,000 files"], timed)

"""As much of GitHub's API as `ci` needs for one pull request, from `topic` to `main`, on loopback."""

import copy
import itertools
import json
import re
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .sandbox import Repo, require

PROJECT = "team/project"
BOT = {"id": 1, "login": "github-actions[bot]"}
AUTHOR = {"id": 2, "login": "author"}
REPOSITORY = {"id": 1, "default_branch": "main"}
PULL = {
    "number": 1,
    "state": "open",
    "title": "Cache the invoices",
    "user": AUTHOR,
    "head": {"ref": "topic", "repo": REPOSITORY},
    "base": {"ref": "main", "repo": REPOSITORY},
}
TIMES = dict.fromkeys(["created_at", "updated_at", "submitted_at"], "2024-01-01T00:00:00Z")


class Forge(ThreadingHTTPServer):
    """Its `topic` is what the repository has checked out, and its `main` is `base`."""

    def __init__(self, folder: Path, repo: Repo, base: str) -> None:
        super().__init__(("127.0.0.1", 0), Api)
        #: The comments, reviews and inline comments, and each commit's statuses.
        self.lists: dict[str, list[dict[str, Any]]] = {}
        self.ids = itertools.count(1)
        self.remote = Repo(folder / f"{PROJECT}.git", repo.env)
        repo.git("clone", "--quiet", "--bare", "--single-branch", ".", str(self.remote.path))
        self.remote.git("config", "uploadpack.allowFilter", "true")
        self.remote.git("update-ref", "refs/heads/topic", "main")
        self.remote.git("update-ref", "refs/heads/main", base)
        self.remote.git("symbolic-ref", "refs/pull/1/head", "refs/heads/topic")
        (folder / "event.json").write_text(json.dumps({"pull_request": PULL}), encoding="utf-8")
        self.job_env = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_SERVER_URL": folder.as_uri(),
            "GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}",
            "GITHUB_REPOSITORY": PROJECT,
            "GITHUB_TOKEN": "unused-token",
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def checkpoint(self) -> Callable[[], None]:
        """What puts the pull request back as it is now, with the record that CI keeps in a ref."""

        def refs(line: str) -> str:
            return self.remote.run("git", "for-each-ref", f"--format={line}", "refs/heads", "refs/discuss")

        lists, restoring = copy.deepcopy(self.lists), refs("update %(refname) %(objectname)")

        def restore() -> None:
            self.lists = copy.deepcopy(lists)
            for commands in (refs("delete %(refname)"), restoring):
                self.remote.run("git", "update-ref", "--stdin", stdin=commands)

        return restore

    def reply(self, text: str) -> None:
        """The author replies below the first inline comment."""
        require(bool(self.lists.get("inline")), "the job posted no inline comment")
        self.add_reply(self.lists["inline"][0]["id"], {"body": text, "user": AUTHOR})

    def add(self, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        item = {"user": BOT, "creator": BOT, **TIMES, **fields, "id": next(self.ids)}
        self.lists.setdefault(name, []).append(item)
        return item

    def add_reply(self, first: int, fields: dict[str, Any]) -> object:
        (above,) = (item for item in self.lists["inline"] if item["id"] == first)
        return self.add("inline", above | {"in_reply_to_id": first} | fields)

    def add_review(self, review: dict[str, Any]) -> object:
        for comment in review["comments"]:
            place = {"original_line": comment["line"], "original_commit_id": review["commit_id"]}
            self.add("inline", comment | place | {"html_url": f"{self.job_env['GITHUB_API_URL']}/comment"})
        return self.add("reviews", review | {"state": "COMMENTED"})

    def respond(self, method: str, path: str, body: dict[str, Any]) -> object:
        commit = re.search(r"[0-9a-f]{40}", path)
        name = commit[0] if commit else "comments"
        match method, path.removeprefix(f"/repos/{PROJECT}").strip("/").split("/"):
            case "POST", ["graphql"]:
                nothing_resolved: object = {"pullRequest": {"reviewThreads": {"nodes": []}}}
                return {"data": {"viewer": BOT, "repository": nothing_resolved}}
            case "GET", ["pulls", _]:
                return PULL
            case "GET", ["pulls", _, "reviews"]:
                return self.lists.get("reviews", [])
            case "GET", ["pulls", _, "comments"]:
                return self.lists.get("inline", [])
            case "POST", ["pulls", _, "reviews"]:
                return self.add_review(body)
            case "POST", ["pulls", _, "comments", first, "replies"]:
                return self.add_reply(int(first), body)
            case "POST", [*_, "reactions"]:
                return {}
            case "GET", ["collaborators", _, "permission"]:
                return {"permission": "write", "role_name": "write", "user": AUTHOR}
            case "GET", ["issues", _, "comments"]:
                return self.lists.get(name, [])
            case "GET", ["commits", _, "statuses"]:
                return self.lists.get(name, [])[::-1]
            case "POST", ["issues", _, "comments"] | ["statuses", _]:
                return self.add(name, body)
            case "PATCH", ["issues", "comments", number]:
                (comment,) = (item for item in self.lists[name] if item["id"] == int(number))
                comment |= body
                return comment
        return None


class Api(BaseHTTPRequestHandler):
    server: Forge

    def answer(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        value = self.server.respond(self.command, self.path.partition("?")[0], body)
        self.send_response(404 if value is None else 201 if self.command == "POST" else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, format: str, *args: object) -> None:
        pass

"""As much of GitHub's API as `ci` needs for one pull request, from `topic` to `main`, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PROJECT = "team/project"
BOT = {"id": 1, "login": "github-actions[bot]"}
REPOSITORY = {"id": 1, "default_branch": "main"}
PULL = {
    "number": 1,
    "state": "open",
    "user": {"id": 2, "login": "author"},
    "head": {"ref": "topic", "repo": REPOSITORY},
    "base": {"ref": "main", "repo": REPOSITORY},
}
POSTED = {"user": BOT, "creator": BOT, **dict.fromkeys(["created_at", "updated_at"], "2024-01-01T00:00:00Z")}


class Forge(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Api)
        #: The comments, and each commit's statuses.
        self.lists: dict[str, list[dict[str, Any]]] = {}
        self.remote = folder / f"{PROJECT}.git"
        self.remote.mkdir(parents=True)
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

    def respond(self, method: str, path: str, body: dict[str, Any]) -> object:
        commit = re.search(r"[0-9a-f]{40}", path)
        items = self.lists.setdefault(commit[0] if commit else "comments", [])
        match method, path.removeprefix(f"/repos/{PROJECT}").strip("/").split("/"):
            case "POST", ["graphql"]:
                return {"data": {"viewer": BOT}}
            case "GET", ["pulls", _]:
                return PULL
            case "GET", ["pulls", _, "reviews" | "comments"]:
                return []
            case "GET", ["collaborators", _, "permission"]:
                return {"permission": "write", "role_name": "write", "user": PULL["user"]}
            case "GET", ["issues", _, "comments"]:
                return items
            case "GET", ["commits", _, "statuses"]:
                return items[::-1]
            case "POST", ["issues", _, "comments"] | ["statuses", _]:
                items.append({"id": len(items) + 1, **POSTED, **body})
                return items[-1]
            case "PATCH", ["issues", "comments", number]:
                items[int(number) - 1] |= body
                return items[int(number) - 1]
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

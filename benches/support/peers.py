"""The other multi-model review tools, from PyPI, each set to call only the mock."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .sandbox import Repo
from .stopwatch import Job
from .vendor import Vendor

STAR_CHAMBER, COUNCIL = "star-chamber 0.9.0", "the-llm-council 0.8.5"
PINS = [STAR_CHAMBER.replace(" ", "=="), COUNCIL.replace(" ", "[openai,anthropic]==")]
SEATS = ["p1", "p2", "p3", "p4", "p5"]


def installed(name: str) -> str:
    """The path of a peer's program. Only the first use installs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    venv = cache / "git-discuss-bench/peers"
    stamp = venv / "pins.txt"
    if not stamp.exists() or stamp.read_text(encoding="utf-8").split() != PINS:
        print(f"Installing {' and '.join(PINS)} into {venv}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *PINS], check=True, stdout=sys.stderr)
        stamp.write_text("\n".join(PINS), encoding="utf-8")
    return str(venv / "bin" / name)


def star_chamber(repo: Repo, files: Sequence[str], url: str, models: Sequence[str], *options: str) -> Job:
    endpoint = {"provider": "openai", "api_key": "unused", "api_base": url}
    providers = [endpoint | {"display_name": f"p{seat}", "model": model} for seat, model in enumerate(models)]
    repo.write(".git/providers.json", json.dumps({"providers": providers}))
    command = [installed("star-chamber"), "review", *files, "--config", ".git/providers.json", *options]
    return Job(repo, [*command, "--format", "json"], prints='"failed_providers": []')


def council(repo: Repo, document: str, vendor: Vendor, seconds: float) -> Job:
    env = repo.env | {"OPENROUTER_API_KEY": "unused", "OPENROUTER_BASE_URL": vendor.url(seconds, "council")}
    # `--files` would cut the document short. Some other roles and modes fetch web pages; this one does not.
    task = ["run", "critic", "--mode", "review", "--input", document, "--json"]
    models = ["--providers", "openrouter", "--models", ",".join(f"mock/{seat}" for seat in SEATS)]
    return Job(Repo(repo.path, env), [installed("council"), *task, *models], prints='"success": true')

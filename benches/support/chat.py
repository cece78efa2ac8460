"""One plain call with the user's own key, through the OpenAI-style endpoint that each vendor has."""

import json
import os
import urllib.request
from dataclasses import dataclass

from .sandbox import BenchmarkError, require

#: The variables for the key and the address, the usual address, and the path below it.
VENDORS = {
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", ""),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "/v1"),
    "gemini": (
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        "/v1beta/openai",
    ),
    "openrouter": ("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1", ""),
    "ollama": ("OLLAMA_API_KEY", "OLLAMA_HOST", "http://127.0.0.1:11434", "/v1"),
}
NETWORK_VARIABLES = ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"]


@dataclass
class Model:
    name: str
    url: str
    key_variable: str
    base_variable: str

    @staticmethod
    def named(model: str) -> "Model":
        provider, _, name = model.partition(":")
        known = ", ".join(VENDORS)
        require(provider in VENDORS and name != "", f"write {model} as PROVIDER:NAME, with one of {known}")
        key, base, usual, path = VENDORS[provider]
        require(provider == "ollama" or bool(os.getenv(key) or os.getenv(base)), f"{key} is not set")
        origin = (os.getenv(base) or usual).rstrip("/").removesuffix(path)
        return Model(
            name, f"{'' if '://' in origin else 'http://'}{origin}{path}/chat/completions", key, base
        )

    def environment(self) -> dict[str, str]:
        """What git-discuss needs to reach the same model."""
        names = [self.key_variable, self.base_variable, *NETWORK_VARIABLES]
        return {name: os.environ[name] for name in names if name in os.environ}

    def ask(self, prompt: str) -> tuple[str, int, int]:
        """The answer, and the tokens in and out."""
        body = {
            "model": self.name,
            "messages": [{"role": "user", "content": prompt}],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        request = urllib.request.Request(
            self.url, json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        if key := os.getenv(self.key_variable):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urllib.request.urlopen(request, timeout=600) as response:
                events = [json.loads(line[5:]) for line in response if line[5:].lstrip().startswith(b"{")]
        except (OSError, ValueError) as error:
            raise BenchmarkError(f"{self.name}: {error}") from error
        choices = [choice for event in events for choice in event.get("choices") or []]
        text = "".join(choice.get("delta", {}).get("content") or "" for choice in choices)
        is_whole = any(choice.get("finish_reason") == "stop" for choice in choices)
        require(is_whole, f"{self.name} did not finish its answer")
        usage: dict[str, int] = next((event["usage"] for event in reversed(events) if event.get("usage")), {})
        return text, usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)

"""A vendor whose answers a function gives, for the measurements that read each request."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

REPLY = json.dumps({"comment": "Sound. " * 50, "concerns": [], "resolved": [], "vote": "READY"})


@contextmanager
def relay(events: Callable[[Any], Iterable[object]]) -> Iterator[str]:
    """Sends the events for each request's JSON, and yields its origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            is_streamed = request.get("stream")
            self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
            self.end_headers()
            for event in map(json.dumps, events(request)):
                self.wfile.write((f"data: {event}\n\n" if is_streamed else event).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()

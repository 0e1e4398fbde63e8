"""The API of the `desk` fixture, with answers that a test sets."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.recorder import Request


@dataclass
class Desk:
    url: str = ""
    # Without one, the API is down.
    role: str | None = "owner"
    contacts: dict[str, str] = field(default_factory=lambda: {"7": "María González", "8": "Tom Becker"})
    write_status: int = 201
    # While it is clear, a write gets no answer.
    answering: threading.Event = field(default_factory=threading.Event)
    writes: list[Request] = field(default_factory=list)

    def answer(self, request: Request) -> tuple[int, Any]:
        if request.target == "/me":
            return (200, {"id": "ana", "name": "Ana", "role": self.role}) if self.role else (500, {})
        if request.method == "GET":
            name = self.contacts.get(request.target.removeprefix("/contacts/"))
            return (200, {"name": name}) if name else (404, {})
        self.writes.append(request)
        self.answering.wait()
        return self.write_status, {"said": f"status {self.write_status}"}


@contextmanager
def start() -> Iterator[Desk]:
    api = Desk()
    api.answering.set()

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            status, answer = api.answer(Request(self.command, self.path, headers, body))
            with suppress(ConnectionError):
                self.send_response_only(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = do_DELETE = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        api.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield api
        finally:
            api.answering.set()
            server.shutdown()

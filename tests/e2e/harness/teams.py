"""The API and the OAuth provider of the `teams` fixture, with answers that a test sets."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.recorder import Request


@dataclass
class Teams:
    url: str = ""
    teams: list[str] = field(default_factory=lambda: ["a", "b"])
    current: str | None = "a"
    token_answer: tuple[int, Any] = (503, {})
    identity_answer: tuple[int, Any] | None = None
    # The scopes that the provider's introspection tells. Without any, it publishes no metadata.
    introspected: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    payments: list[Request] = field(default_factory=list)
    token_requests: list[Request] = field(default_factory=list)

    def answer(self, request: Request) -> tuple[int, Any]:
        if request.target.endswith("/me"):
            person = {"id": "ana", "current": self.current, "teams": [{"id": team} for team in self.teams]}
            return self.identity_answer or (200, person)
        if request.target == "/.well-known/openid-configuration":
            return (200, {"introspection_endpoint": f"{self.url}/introspect"}) if self.introspected else (404, {})
        if request.target == "/introspect":
            return 200, {"active": True, "scope": self.introspected}
        if request.target == "/token":
            self.token_requests.append(request)
            return self.token_answer
        self.payments.append(request)
        return 201, {}


@contextmanager
def start() -> Iterator[Teams]:
    api = Teams()

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            status, answer = api.answer(Request(self.command, self.path, headers, body))
            self.send_response_only(status)
            for name, value in ({"Content-Type": "application/json"} | api.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        api.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield api
        finally:
            server.shutdown()

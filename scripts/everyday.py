"""Builds a folder's documents, and does an everyday task with each server that has an example config.

.ci/python scripts/everyday.py FOLDER

A task runs where the folder has a document of its name, such as github.json. Its requests go to a recorder on loopback,
and must be those of the vendor's own guide.
"""

import argparse
import json
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import corpus
from harness import programs

TOKEN = "everyday-token"


@dataclass
class Request:
    line: str
    headers: dict[str, str]
    body: str

    def is_like(self, line: str, content_type: str | None = None, authorization: str = f"Bearer {TOKEN}") -> None:
        assert self.line == line, self
        assert self.headers.get("content-type") == content_type, self
        assert self.headers["authorization"] == authorization, self


class Recorder(HTTPServer):
    requests: list[Request]
    reply = b"{}"


class Handler(BaseHTTPRequestHandler):
    server: Recorder

    def record(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0))).decode()
        self.server.requests.append(Request(f"{self.command} {self.path}", headers, body))
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(self.server.reply)

    do_GET = do_POST = do_PUT = do_PATCH = record


@dataclass
class Server:
    program: Path
    recorder: Recorder

    def run(self, *arguments: str) -> str:
        options = ["--base-url", f"http://127.0.0.1:{self.recorder.server_port}", "--allow-write", "*"]
        env = {"TOKEN": TOKEN, "WHOLEAPI_STATE_DIR": f"{self.program}-state"}
        return programs.run([self.program, *options, "--token-env", "TOKEN", *arguments], env=env)

    def call(self, operation: str, params: dict[str, Any], body: Any = None) -> Request:
        self.recorder.requests = []
        self.run("call", operation, "--params", json.dumps(params), *(["--body", json.dumps(body)] if body else []))
        [request] = self.recorder.requests
        return request

    def fails(self, operation: str, params: dict[str, Any], body: Any = None) -> int:
        """The number of requests that a failed call has sent."""
        try:
            self.call(operation, params, body)
        except programs.Failed:
            return len(self.recorder.requests)
        raise AssertionError(f"{operation} succeeded")


def github(server: Server) -> None:
    file = {"owner": "octocat", "repo": "hello", "path": "docs/guides/read me.md"}
    path = "/repos/octocat/hello/contents/docs/guides/read%20me.md"
    server.call("repos_get_content", {**file, "ref": "main"}).is_like(f"GET {path}?ref=main")
    change = {"message": "Fix a typo", "content": "aGVsbG8K", "sha": "95b966ae1c166bd92f8ae7d1c313e738c731dfc3"}
    request = server.call("repos_create_or_update_file_contents", file, change)
    request.is_like(f"PUT {path}", "application/json")
    assert json.loads(request.body) == change
    assert request.headers["user-agent"]


def stripe(server: Server) -> None:
    shirt = {"currency": "usd", "unit_amount": 2000, "product_data": {"name": "Shirt & tie"}}
    items = [{"price": "price_1", "quantity": 2}, {"price_data": shirt, "quantity": 1}]
    session = {"mode": "payment", "success_url": "https://example.com/ok", "line_items": items, "expand": ["customer"]}
    request = server.call("post_checkout_sessions", {}, session)
    request.is_like("POST /v1/checkout/sessions", "application/x-www-form-urlencoded")
    assert request.headers["idempotency-key"] and request.headers["stripe-version"]
    assert parse_qsl(request.body) == [
        ("mode", "payment"),
        ("success_url", "https://example.com/ok"),
        ("line_items[0][price]", "price_1"),
        ("line_items[0][quantity]", "2"),
        ("line_items[1][price_data][currency]", "usd"),
        ("line_items[1][price_data][unit_amount]", "2000"),
        ("line_items[1][price_data][product_data][name]", "Shirt & tie"),
        ("line_items[1][quantity]", "1"),
        ("expand[]", "customer"),
    ], request


def slack(server: Server) -> None:
    message = {"channel": "C123456", "text": "Deployed :tada: 100%"}
    server.recorder.reply = b'{"ok":false,"error":"not_in_channel"}'
    assert server.fails("chat_post_message", {}, message) == 1
    # The failure is not remembered, so the same call is sent again.
    server.recorder.reply = b'{"ok":true}'
    request = server.call("chat_post_message", {}, message)
    request.is_like("POST /chat.postMessage", "application/x-www-form-urlencoded")
    assert dict(parse_qsl(request.body)) == message
    assert "token" not in request.headers


def kubernetes(server: Server) -> None:
    web = {"namespace": "default", "name": "web"}
    image = {"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "nginx:1.27"}]}}}}
    patches: list[tuple[str | None, Any]] = [
        (None, {"spec": {"replicas": 3, "paused": None}}),
        ("application/strategic-merge-patch+json", image),
        ("application/json-patch+json", [{"op": "replace", "path": "/spec/replicas", "value": 3}]),
    ]
    for media, patch in patches:
        request = server.call("patch_apps_v1_namespaced_deployment", {**web, "Content-Type": media}, patch)
        line = "PATCH /apis/apps/v1/namespaces/default/deployments/web"
        request.is_like(line, media or "application/merge-patch+json")
        assert json.loads(request.body) == patch
    assert server.fails("read_core_v1_namespaced_secret", web) == 0


def gitea(server: Server) -> None:
    issue, file = {"owner": "ana", "repo": "garage", "index": 1}, {"text": "brakes", "filename": "log.txt"}
    request = server.call("issue_create_issue_attachment", issue, {"attachment": file})
    boundary = request.body.split("\r\n")[0].removeprefix("--")
    line = "POST /repos/ana/garage/issues/1/assets"
    request.is_like(line, f"multipart/form-data; boundary={boundary}", f"token {TOKEN}")
    assert 'name="attachment"; filename="log.txt"' in request.body
    assert "\r\n\r\nbrakes\r\n" in request.body


TASKS: dict[str, Callable[[Server], None]] = {
    task.__name__: task for task in [github, stripe, slack, kubernetes, gitea]
}


def build_and_try(name: str, document: Path, server: Server) -> str:
    config: programs.Command = (
        ["--config", programs.ROOT / "examples" / name / "wholeapi.toml"] if name in TASKS else []
    )
    checked = json.loads(programs.run([programs.optimised_wholeapi(), "check", document, *config, "--json"]))
    assert not checked["skipped"], checked["skipped"]
    programs.run([programs.optimised_wholeapi(), "build", document, *config, "-o", server.program])
    assert json.loads(server.run("search"))["total"] == checked["operations"]
    outcome = f"{checked['operations']} served, {checked['hidden']} hidden, none skipped"
    if task := TASKS.get(name):
        task(server)
        outcome += "; the task holds"
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with (
        corpus.documents_in(folder) as documents,
        tempfile.TemporaryDirectory() as scratch,
        Recorder(("127.0.0.1", 0), Handler) as recorder,
    ):
        threading.Thread(target=recorder.serve_forever, daemon=True).start()
        for name, document in documents.items():
            print(f"{name}: {build_and_try(name, document, Server(Path(scratch, name), recorder))}", flush=True)


if __name__ == "__main__":
    main()

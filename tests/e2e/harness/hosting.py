"""A server on HTTP, and the least client and browser that can talk to it."""

import base64
import hashlib
import html
import json
import re
import secrets
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import parse_qsl, urlsplit

import httpx2

from harness import programs, servers
from harness.assistant import Answer

MCP_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
REDIRECT = "http://127.0.0.1/back"


@dataclass
class Hosted:
    process: subprocess.Popen[bytes]
    port: int
    log_file: Path
    http: httpx2.Client

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def log(self) -> list[Any]:
        return [json.loads(line) for line in self.log_file.read_text().splitlines()]

    def post(
        self, token: str | None, method: str = "tools/list", params: Any = None, **options: Any
    ) -> httpx2.Response:
        """One MCP request."""
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        headers = {**MCP_HEADERS, **bearer, **options.get("headers", {})}
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.http.post(options.get("path", "/mcp"), json=message, headers=headers)

    def use(self, token: str | None, tool: str, /, **arguments: Any) -> Answer:
        response = self.post(token, "tools/call", {"name": tool, "arguments": arguments})
        assert response.status_code == 200, response.text
        result = response.json()["result"]
        return Answer([block["text"] for block in result["content"]], result.get("isError", False))

    def call(self, token: str | None, operation_id: str, **arguments: Any) -> Answer:
        return self.use(token, "call_operation", operation_id=operation_id, **arguments)

    def offers(self, token: str, operation_id: str) -> bool:
        answer = self.use(token, "describe_operation", operation_id=operation_id)
        assert not answer.is_error or answer.text.startswith("Unknown operation"), answer
        return not answer.is_error


class Host(Protocol):
    """The type of the `host` fixture."""

    def __call__(self, server: Path, base_url: str, *options: str, port: int = 0, **variables: str) -> Hosted: ...


@contextmanager
def hosted(command: programs.Command, port: int, variables: Mapping[str, str], folder: Path) -> Iterator[Hosted]:
    log_file = folder / f"{port}.log"
    redirected: programs.Command = ["sh", "-c", 'exec "$@" 2>"$0"', log_file, *command]
    with (
        programs.running(redirected, ready=lambda: programs.listens(port), env=variables) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http,
    ):
        yield Hosted(process, port, log_file, http)


def minutes_later(minutes: int) -> dict[str, str]:
    """The variables that put a server's clock ahead."""
    library = programs.run([programs.debian("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"]).strip()
    return {"LD_PRELOAD": library, "FAKETIME": f"+{minutes}m", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


def refusal_to_start(*options: str, **variables: str) -> str:
    """Why the pinned server, or the one that FIXTURE names, will not start."""
    server = servers.fixture_server() if "FIXTURE" in variables else servers.pinned_server()
    done = subprocess.run([server, *options], check=False, env=variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    return done.stderr


@dataclass
class Application:
    """A registered OAuth client, in the middle of one authorization."""

    registration: dict[str, Any]
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(32))

    @classmethod
    def register(cls, server: Hosted, **metadata: Any) -> "Application":
        defaults = {"client_name": "Notebook", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        return cls(server.http.post("/oauth/register", json=defaults | metadata).raise_for_status().json())

    def request(self, **changes: str) -> dict[str, str]:
        """The query of `/authorize`."""
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")
        pkce = {"code_challenge": challenge, "code_challenge_method": "S256"}
        return {"response_type": "code", "client_id": self.registration["client_id"], "state": "a&b"} | pkce | changes

    def send(self, server: Hosted, path: str, **form: str) -> httpx2.Response:
        return server.http.post(path, data={"client_id": self.registration["client_id"]} | form)

    def redeem(self, server: Hosted, code: str, **changes: str) -> httpx2.Response:
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": self.verifier}
        return self.send(server, "/oauth/token", **form | changes)

    def refresh(self, server: Hosted, token: str) -> httpx2.Response:
        return self.send(server, "/oauth/token", grant_type="refresh_token", refresh_token=token)


class Visitor(httpx2.Client):
    """Keeps cookies and fills in forms, as a browser does."""

    def submit(self, page: httpx2.Response, action: str, **fields: Any) -> httpx2.Response:
        """Posts to `action`, with the page's hidden fields."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
        return self.post(page.url.join(action), data={name: html.unescape(value) for name, value in hidden} | fields)

    def consent(self, url: str | httpx2.URL, key: str, *areas: str, workspace: str = "northside") -> dict[str, str]:
        """Allows an authorization request with a pasted key, and gives what its client is sent."""
        page = self.submit(self.get(url), "authorize", decision="allow", key=key, area=areas)
        if page.status_code == 200:
            page = self.submit(page, "oauth/finish", workspace=workspace)
        return query_of(page.headers["location"])

    def sign_in(self, server: Hosted, **proof: str) -> "Visitor":
        page = self.submit(self.get(f"{server.url}/console/sign-in"), "sign-in", **proof)
        assert page.status_code == 303, page.text
        self.base_url = httpx2.URL(server.url)
        return self


def authorize(server: Hosted, application: Application, key: str, *areas: str, **choices: str) -> str:
    """The code that a person's consent leads to."""
    url = httpx2.URL(f"{server.url}/authorize", params=application.request())
    with Visitor() as visitor:
        return visitor.consent(url, key, *areas, **choices)["code"]


def access_token(server: Hosted, key: str, *areas: str, **choices: str) -> str:
    application = Application.register(server)
    tokens = application.redeem(server, authorize(server, application, key, *areas, **choices))
    return str(tokens.raise_for_status().json()["access_token"])


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))

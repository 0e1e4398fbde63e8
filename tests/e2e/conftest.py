"""Fixtures. What is slow to start or build is made once in a run, and only if a test asks for it."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from harness import assistant, programs, servers
from harness import gitea as live_gitea
from harness import postgres as live_postgres


@pytest.fixture(scope="session")
def gitea() -> Iterator[live_gitea.Gitea]:
    with live_gitea.start() as started:
        yield started


@pytest.fixture(scope="session")
def gitea_document(gitea: live_gitea.Gitea, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The document that the live Gitea serves about itself."""
    document = tmp_path_factory.mktemp("gitea") / "swagger.json"
    document.write_bytes(httpx2.get(f"{gitea.url}/swagger.v1.json", timeout=60).raise_for_status().content)
    return document


@pytest.fixture(scope="session")
def gitea_server(gitea_document: Path) -> Path:
    return servers.build(gitea_document, gitea_document.with_name("gitea-mcp"))


@pytest.fixture(scope="session")
def postgres() -> Iterator[live_postgres.Postgres]:
    with live_postgres.start() as started:
        yield started


@pytest.fixture
def demo_api() -> Iterator[str]:
    with servers.demo_api() as base_url:
        yield base_url


@pytest.fixture
def connect(tmp_path: Path) -> Iterator[assistant.Connect]:
    """Starts a server on stdio and connects to it. The servers of one test share the store in `tmp_path/state`."""
    with ExitStack() as connections:

        def start(server: Path, base_url: str, token: str, *options: str) -> assistant.Assistant:
            command: programs.Command = [server, "--base-url", base_url, "--token-env", "TOKEN", *options]
            client = assistant.on_stdio(command, {"TOKEN": token, "WHOLEAPI_STATE_DIR": str(tmp_path / "state")})
            return connections.enter_context(assistant.connected(client))

        yield start

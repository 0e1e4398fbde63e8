"""Two programs that we did not write judge the pinned server's requests: progenitor and Prism."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from harness import programs, servers
from harness.assistant import Answer, Assistant, Connect
from harness.recorder import Request, recording

KEY = "demo-key-ana"
OWNER = ["--allow-write", "*", "--vertical", "dealership"]
DOCUMENT = programs.ROOT / "openapi.json"
PRISM = "@stoplight/prism-cli@5.14.2"

# The calls reach every operation of the document: demo/tests/api.rs sees to that.
HIDDEN = {"GET /api-keys", "GET /contacts/export", "POST /internal/reset"}
ALL_CALLS = json.loads((programs.ROOT / "tests/demo/calls.json").read_text(encoding="utf-8"))
CALLS = [call for call in ALL_CALLS if call["operation"] not in HIDDEN]


@pytest.fixture(scope="session")
def progenitor() -> Path:
    target = programs.CACHE / "progenitor"
    manifest = programs.ROOT / "tests/progenitor/Cargo.toml"
    programs.run(["cargo", "build", "--locked", "--manifest-path", manifest, "--target-dir", target])
    return target / "debug/progenitor-peer"


@pytest.mark.slow
def test_progenitor_and_call_operation_send_the_same_requests(progenitor: Path, connect: Connect) -> None:
    with servers.demo_api() as api, recording(api) as theirs:
        statuses = programs.run([progenitor, theirs.base_url, KEY], input=json.dumps(CALLS))
    with servers.demo_api() as api, recording(api) as ours:
        assistant = connect(servers.pinned_server(), ours.base_url, KEY, *OWNER)
        failed = [make(call, assistant).is_error for call in CALLS]

    assert [int(status) for status in statuses.split()] == [call["status"] for call in CALLS]
    assert failed == [call["status"] >= 400 for call in CALLS]
    assert [meaning(request) for request in ours.requests] == [meaning(request) for request in theirs.requests]
    offered = assistant.use("search_operations", limit=100).json()["operations"]
    assert {f"{each['method']} {each['path']}" for each in offered} == {call["operation"] for call in CALLS}


def test_a_null_that_progenitor_drops_reaches_the_api(progenitor: Path, connect: Connect, demo_api: str) -> None:
    [update] = [call for call in CALLS if call["operation"] == "PATCH /contacts/{id}"]
    clear = {**update, "body": {"city": None}}
    with recording(demo_api) as wire:
        programs.run([progenitor, wire.base_url, KEY], input=json.dumps([clear]))
        contact = make(clear, connect(servers.pinned_server(), wire.base_url, KEY, *OWNER)).json()

    assert [request.body for request in wire.requests] == [b"{}", b'{"city":null}']
    assert contact["city"] is None


def test_prism_finds_no_violation_in_requests_or_answers(connect: Connect, demo_api: str) -> None:
    port = programs.free_port()
    prism = programs.npm(PRISM) / ".bin/prism"
    command: programs.Command = [prism, "proxy", "--errors", "-h", "127.0.0.1", "-p", str(port), DOCUMENT, demo_api]
    with programs.running(command, ready=lambda: programs.listens(port)):
        assistant = connect(servers.pinned_server(), f"http://127.0.0.1:{port}", KEY, *OWNER)
        for call in CALLS:
            answer = make(call, assistant)
            # Prism answers a violation with 422 or 500.
            assert f" answered {call['status']}: " in answer.text if call["status"] >= 400 else not answer.is_error, (
                answer.blocks
            )


def make(call: dict[str, Any], assistant: Assistant) -> Answer:
    return assistant.call(call["operation"], **{part: call[part] for part in ["params", "body"] if part in call})


def meaning(request: Request) -> dict[str, Any]:
    """A request without what an API cannot tell apart: the order of names, and optional escapes."""
    target = urlsplit(request.target)
    return {
        "method": request.method,
        "path": [unquote(segment) for segment in target.path.split("/")],
        "query": sorted(parse_qsl(target.query, keep_blank_values=True), key=lambda pair: pair[0]),
        "authorization": request.headers["authorization"],
        "content type": request.headers.get("content-type"),
        "body": json.loads(request.body) if request.body else None,
    }

"""examples/library: a handwritten tool beside the generated ones, on stdio and in an axum application."""

import json
import os
import subprocess

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness import assistant, programs, servers

ANA, CHLOE = "demo-key-ana", "demo-key-chloe"


def assert_the_handwritten_tool_calls_the_api(showroom):
    tools = [tool.name for tool in showroom.tools()]
    assert tools == ["search_operations", "describe_operation", "call_operation", "monthly_payment"]
    vehicle = showroom.call("vehicles_list").json()["data"][0]
    answer = showroom.use("monthly_payment", vehicle_id=vehicle["id"], months=1)
    assert (answer.text, answer.is_error) == (f"${vehicle['price']} a month", False)


def test_a_handwritten_tool_has_only_what_its_caller_has(connect, demo_api):
    server = servers.cargo_programs()["showroom"]
    assert_the_handwritten_tool_calls_the_api(connect(server, demo_api, ANA, "--vertical", "dealership"))
    refused = connect(server, demo_api, ANA).use("monthly_payment", vehicle_id="any", months=1)
    assert refused.is_error and "Unknown operation" in refused.text


def test_the_server_is_mounted_beside_the_applications_own_pages(demo_api, tmp_path):
    port = programs.free_port()
    site = f"http://127.0.0.1:{port}"

    def signed_in(key):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"})
        return assistant.connected(Client(streamable_http_client(f"{site}/assistant/mcp", http_client=http)))

    command = [servers.cargo_programs()["showroom-site"], f"127.0.0.1:{port}", "--base-url", demo_api]
    with programs.running(command, lambda: programs.listens(port), env={"WHOLEAPI_STATE_DIR": str(tmp_path / "state")}):
        assert httpx2.get(site).text == "Welcome to the showroom"
        assert httpx2.post(f"{site}/assistant/mcp", json={}).status_code == 401
        with signed_in(ANA) as showroom:
            assert_the_handwritten_tool_calls_the_api(showroom)
        with signed_in(CHLOE) as elsewhere:
            assert "Unknown operation" in elsewhere.use("monthly_payment", vehicle_id="any", months=1).text


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"schema": {"type": "integer"}}, "expected `i64`, found `&String`"),
        ({"name": "vin"}, "has no field named `id`"),
        ({"name": "lot", "in": "query"}, "missing field `lot`"),
    ],
)
def test_a_change_in_the_document_breaks_the_tools_compilation(change, error, tmp_path):
    servers.cargo_programs()  # it compiles as it stands
    document = json.loads((programs.ROOT / "openapi.json").read_text())
    item = document["paths"].pop("/vehicles/{id}")
    old = item["parameters"][0]
    item["parameters"] = [old, old | change] if "in" in change else [old | change]
    document["paths"]["/vehicles/{" + item["parameters"][0]["name"] + "}"] = item
    (tmp_path / "openapi.json").write_text(json.dumps(document))

    command = ["cargo", "build", "--workspace", "--all-targets", "--locked"]
    env = os.environ | {"SHOWROOM_DOCUMENT": str(tmp_path / "openapi.json")}
    built = subprocess.run(command, cwd=programs.ROOT, env=env, capture_output=True, text=True, check=False)
    assert built.returncode and "api::VehicleGet" in built.stderr and error in built.stderr, built.stderr

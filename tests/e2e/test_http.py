"""A server on HTTP: the protocol, `--auth token`, `key` and `jwt`, bad input, and what an operator sees."""

import base64
import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness import assistant, programs, servers
from harness.hosting import MCP_HEADERS, refusal_to_start

TOKEN = "a-secret-for-callers"
ANA, BEN, CHLOE = "demo-key-ana", "demo-key-ben", "demo-key-chloe"
BY_TOKEN = {"WHOLEAPI_ACCESS_TOKEN": TOKEN, "WHOLEAPI_DEMO_TOKEN": ANA}


@pytest.mark.parametrize(
    ("revision", "scenario"),
    [
        ("2025-11-25", "server-initialize"),
        ("2025-11-25", "ping"),
        ("2025-11-25", "tools-list"),
        ("2026-07-28", "tools-list"),
        ("2026-07-28", "http-header-validation"),
        ("2026-07-28", "dns-rebinding-protection"),
        ("2026-07-28", "server-stateless"),
        ("2026-07-28", "caching"),
    ],
)
def test_conformance(crm, conformance, revision, scenario):
    checks = conformance("server", "--url", f"{crm().url}/mcp", "--spec-version", revision, "--scenario", scenario)
    assert "SUCCESS" in checks.values()
    assert {name for name, status in checks.items() if status == "FAILURE"} == NEED_FIXTURES.get(scenario, set())


# The checks that call tools or prompts which only the suite's own server has.
NEED_FIXTURES = {
    "caching": {"sep-2549-prompts-list-caching-hints"},
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
    },
}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_client_gets_the_servers_credential_for_the_token(crm, crm_wire, mode):
    server = crm("--auth", "token", "--allow-write", "Contacts", **BY_TOKEN)
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"})
    with assistant.connected(
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode)
    ) as client:
        assert len(client.tools()) == 3
        assert client.call("contacts_create", body={"name": "Zoë"}).json()["name"] == "Zoë"
    assert {request.headers["authorization"] for request in crm_wire.requests} == {f"Bearer {ANA}"}


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25", "2026-07-28"])
def test_the_shortcut_for_tool_calls_answers_as_the_transport_does(crm, revision):
    server, headers, meta = crm(), {"MCP-Protocol-Version": revision}, {}
    if revision == "2026-07-28":
        meta = {"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}}
    for tool, named in [
        ("search_operations",) * 2,
        ("call_operation",) * 2,
        ("missing",) * 2,
        ("search_operations", "x"),
    ]:
        params = {"name": tool, "arguments": {"query": "leads"}, "_meta": meta}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": named}
        short, long = (
            server.post(None, "tools/call", params, headers=headers | {"Accept": accept})
            for accept in ("application/json, text/event-stream", "text/event-stream, application/json")
        )
        assert (short.status_code, short.json()) == (long.status_code, long.json())


def test_strangers_and_other_sites_are_refused(crm, crm_wire):
    server = crm("--auth", "token", "--allow-origin", "https://app.test", "--allow-host", "mcp.test", **BY_TOKEN)
    for token, error in [(None, ""), (ANA, ', error="invalid_token"'), (TOKEN[:-1], ', error="invalid_token"')]:
        response = server.post(token)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, f'Bearer realm="mcp"{error}')
    assert server.post(None, path=f"/mcp?access_token={TOKEN}").status_code == 401
    for name, value in [
        ("Host", "other.test"),
        ("Origin", "https://other.test"),
        ("Origin", "null"),
        ("Origin", "http://127.0.0.1:1"),
    ]:
        assert server.post(TOKEN, headers={name: value}).status_code == 403
    assert crm_wire.requests == []

    assert server.post(TOKEN, headers={"Host": "mcp.test"}).status_code == 200
    guest = server.post(TOKEN, headers={"Origin": "https://app.test"})
    assert (guest.status_code, guest.headers["access-control-allow-origin"]) == (200, "https://app.test")


def test_start_up_refuses_what_would_be_unsafe():
    assert "would lend it to anyone" in refusal_to_start("--http", "0", WHOLEAPI_DEMO_TOKEN=ANA)
    assert "beyond loopback" in refusal_to_start("--http", "0", "--public-url", "https://mcp.test")
    assert "needs --http" in refusal_to_start("--auth", "key")
    assert "WHOLEAPI_ACCESS_TOKEN" in refusal_to_start("--http", "0", "--auth", "token")
    assert "must differ" in refusal_to_start(
        "--http", "0", "--auth", "token", WHOLEAPI_OPERATOR_SECRET=TOKEN, **BY_TOKEN
    )
    assert "HTTPS" in refusal_to_start("--http", "0", "--auth", "oauth", "--public-url", "http://mcp.test")
    assert "HTTPS" in refusal_to_start("--http", "0", "--auth", "jwt", "--jwt-issuer", "http://issuer.test")


def test_start_up_refuses_a_secret_that_could_let_a_stranger_in():
    in_the_open = ["--http", "0", "--header", f"Authorization=Bearer {ANA}"]
    assert "would lend it to anyone" in refusal_to_start(*in_the_open)
    assert "the header authorization" in refusal_to_start(*in_the_open, "--auth", "key")
    for mode in ("key", "oauth"):
        options = ["--http", "0", "--auth", mode]
        assert "the header x-gate" in refusal_to_start(*options, "--header-env", "X-Gate=GATE", GATE=TOKEN)
        assert "SECRET_AUTHORIZATION could" in refusal_to_start(*options, WHOLEAPI_DEMO_SECRET_AUTHORIZATION=ANA)


def test_start_up_refuses_what_would_have_no_effect():
    assert "needs --auth jwt" in refusal_to_start("--http", "0", "--jwt-issuer", "http://127.0.0.1:1")
    assert "needs --auth oauth" in refusal_to_start("--http", "0", "--auth", "key", "--oauth-client-id", "one")
    assert "needs --auth token or jwt" in refusal_to_start("--http", "0", "--auth", "key", "--workspace", "carmatch")
    assert "--base-url" in refusal_to_start("--http", "0", "--auth", "key", FIXTURE="teams")
    for scheme in ("http", "javascript:", "cursor://app"):
        assert "own scheme" in refusal_to_start("--http", "0", "--auth", "oauth", "--allow-redirect-scheme", scheme)


def test_each_key_has_its_own_catalogue_and_replays(crm, crm_wire):
    server = crm("--auth", "key", "--allow-write", "Contacts,Account", WHOLEAPI_DEMO_TOKEN="the-servers-own")
    assert server.post("no-such-key").status_code == 401
    assert [server.offers(key, "business_profile_replace") for key in (ANA, BEN, CHLOE)] == [True, False, False]
    assert [server.offers(key, "contacts_create") for key in (ANA, BEN, CHLOE)] == [True, True, False]
    assert not server.offers(ANA, "faqs_create")

    first, others, again = (server.call(key, "contacts_create", body={"name": "Twin"}) for key in (ANA, BEN, ANA))
    assert first.json()["id"] == again.json()["id"] != others.json()["id"]
    assert "replay" in again.notice
    assert "Bearer the-servers-own" not in {request.headers["authorization"] for request in crm_wire.requests}


def test_a_key_names_its_workspace_in_the_url(crm, crm_wire):
    server = crm("--auth", "key", "--allow-write", "*")
    call = {"name": "call_operation", "arguments": {"operation_id": "locations_list"}}
    server.post(ANA, "tools/call", call, path="/mcp?workspace=carmatch").raise_for_status()
    assert crm_wire.requests[-1].headers["x-workspace"] == "carmatch"
    assert server.post(BEN, path="/mcp?workspace=carmatch").status_code == 403


def test_cursors_and_rate_limits_do_not_cross(crm):
    server = crm("--auth", "key", "--allow-write", "*", "--answer-limit", "200")
    cursor = server.call(ANA, "contacts_list").notice["cursor"]
    assert server.call(BEN, "contacts_list", cursor=cursor).is_error
    assert not server.call(ANA, "contacts_list", cursor=cursor).is_error

    limited = crm("--auth", "key", "--rate-limit", "1")
    with ThreadPoolExecutor(8) as pool:
        assert any(pool.map(lambda _: "rate limit" in limited.call(ANA, "locations_list").text, range(8)))
    assert not limited.call(BEN, "locations_list").is_error


def test_nothing_is_offered_while_identity_cannot_be_had(host):
    with servers.demo_api() as base_url:
        server = host(servers.pinned_server(), base_url, "--auth", "key")
    response = server.post(ANA)
    assert (response.status_code, response.json()["error"]) == (503, "temporarily_unavailable")


def test_tokens_of_an_outside_issuer(crm, crm_wire):
    key, port = rsa.generate_private_key(65537, 2048), programs.free_port()
    issuer = f"http://127.0.0.1:{port}"
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    command = [programs.node(), Path(__file__).parent / "hosting/issuer.mjs", str(port), pem]
    modules = {"NODE_PATH": str(programs.npm("oidc-provider@9"))}
    with programs.running(command, ready=lambda: programs.listens(port), env=modules):
        options = ["--auth", "jwt", "--jwt-issuer", issuer, "--allow-write", "Contacts,Messages"]
        server = crm(*options, WHOLEAPI_DEMO_TOKEN=ANA)
        audience = f"{server.url}/mcp"

        def issued(client, scope, resource=audience):
            form = {"grant_type": "client_credentials", "scope": scope, "resource": resource}
            return httpx2.post(f"{issuer}/token", data=form, auth=(client, "secret")).json()["access_token"]

        metadata = server.http.get(server.post(None).headers["www-authenticate"].split('"')[1]).json()
        assert metadata["authorization_servers"] == [issuer]
        assert metadata["scopes_supported"] == ["write:contacts", "write:messages"]
        assert 'scope="write:contacts write:messages"' in server.post(None).headers["www-authenticate"]

        one, two = issued("one", "write:contacts write:faqs"), issued("two", "write:contacts")
        assert [server.offers(one, id) for id in ("contacts_create", "messages_create", "faqs_create")] == [
            True,
            False,
            False,
        ]
        ids = [server.call(token, "contacts_create", body={"name": "Twin"}).json()["id"] for token in (one, two, one)]
        assert ids[0] == ids[2] != ids[1]
        assert {request.headers["authorization"] for request in crm_wire.requests} == {f"Bearer {ANA}"}

        claims = {"iss": issuer, "aud": audience, "sub": "one", "exp": int(time.time()) + 600}

        def signed(claims, key=key, algorithm="RS256"):
            return jwt.encode(claims, jwt.Key.load(key, algorithm), algorithm)

        assert server.post(signed(claims)).status_code == 200
        assert server.post(signed(claims | {"exp": time.time() + 600.5, "nbf": time.time()})).status_code == 200
        unsupported = signed(claims, ec.generate_private_key(ec.SECP521R1()), "ES512")
        assert "ES256, ES384" in server.post(unsupported).json()["error_description"]
        for token in [
            issued("one", "write:contacts", "https://other.test/mcp"),
            signed(claims | {"exp": int(time.time()) - 60}),
            signed(claims | {"exp": time.time() - 60.5}),
            signed(claims | {"nbf": time.time() + 60.5}),
            signed(claims | {"iss": "https://other.test"}),
            *(signed({name: claims[name] for name in claims.keys() - {left_out}}) for left_out in claims),
            signed(claims, rsa.generate_private_key(65537, 2048)),
            signed(claims, "a shared secret of thirty-two bytes", "HS256"),
            jwt.encode(claims, None, "none"),
        ]:
            assert server.post(token).status_code == 401


def test_the_advertised_scopes_can_be_spelt_as_the_issuer_wants(crm):
    scopes = ["api://crm/use", "api://crm/write:contacts"]
    options = ["--auth", "jwt", "--jwt-issuer", "http://127.0.0.1:1"]
    server = crm(*options, "--jwt-scopes", ",".join(scopes), WHOLEAPI_DEMO_TOKEN=ANA)
    assert server.http.get("/.well-known/oauth-protected-resource/mcp").json()["scopes_supported"] == scopes
    assert f'scope="{" ".join(scopes)}"' in server.post(None).headers["www-authenticate"]
    assert "scope=" not in crm(*options, WHOLEAPI_DEMO_TOKEN=ANA).post(None).headers["www-authenticate"]
    assert "no spaces, quotes" in refusal_to_start("--http", "0", *options, "--jwt-scopes", 'a"b')


def test_each_algorithm_is_checked_against_a_key_of_its_kind(crm, teams):
    def keys():
        return dict.fromkeys(
            ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"], rsa.generate_private_key(65537, 2048)
        ) | {
            "ES256": ec.generate_private_key(ec.SECP256R1()),
            "ES384": ec.generate_private_key(ec.SECP384R1()),
            "EdDSA": ed25519.Ed25519PrivateKey.generate(),
        }

    own, others, shared = keys(), keys(), "a shared secret of thirty-two bytes"
    published = [jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True) for name, key in own.items()]
    published.append({"kty": "oct", "k": base64.urlsafe_b64encode(shared.encode()).decode().rstrip("=")})
    teams.identity_answer = 200, {"keys": published}
    options = ["--auth", "jwt", "--jwt-issuer", teams.url, "--jwks-url", f"{teams.url}/me", "--jwt-audience", "crm"]
    server = crm(*options, WHOLEAPI_DEMO_TOKEN=ANA)

    def status(key, algorithm, **changes):
        claims = {"iss": teams.url, "aud": ["other", "crm"], "sub": "one", "exp": int(time.time()) + 600} | changes
        return server.post(jwt.encode(claims, jwt.Key.load(key, algorithm), algorithm)).status_code

    for algorithm in own:
        assert (status(own[algorithm], algorithm), status(others[algorithm], algorithm)) == (200, 401), algorithm
    assert status(shared, "HS256") == status(own["ES256"], "ES256", aud=["other"]) == 401


def test_oversized_slow_and_malformed_requests_are_refused(crm):
    server = crm("--read-timeout", "1", "--max-request-bytes", "100000")

    def status_of(request):
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            connection.sendall(request.encode())
            return connection.recv(12)[9:]

    start = "POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
    assert status_of(f"{start}Content-Length: 9999999999\r\n\r\n") == b"413"
    assert status_of(f"{start}Transfer-Encoding: chunked\r\n\r\n{100_001:x}\r\n{'x' * 100_001}") == b"413"
    assert status_of(f"{start}Padding: {'x' * 40_000}") == b"431"
    assert status_of(f"{start}Content-Length: 10\r\n\r\n{{") == b"408"
    assert status_of(start) == b""
    for body in [b"", b"{", b"[]", b"\xff", b"[" * 50_000]:
        response = httpx2.post(
            f"{server.url}/mcp", content=body, headers=MCP_HEADERS | {"Content-Type": "application/json"}
        )
        assert response.status_code == 400, body[:9]
    assert httpx2.get(f"{server.url}/mcp").status_code == 405
    assert not server.use(None, "search_operations").is_error


def test_probes_metrics_logs_and_traces(crm, crm_wire):
    port, trace = programs.free_port(), "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    server = crm("--auth", "key", "--metrics", str(port))
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 404]

    call = {"name": "call_operation", "arguments": {"operation_id": "locations_list"}}
    for params, headers, passed_on in [
        (call, {"traceparent": trace}, trace),
        (call | {"_meta": {"traceparent": trace}}, {}, trace),
        (call, {"traceparent": "nonsense"}, None),
    ]:
        server.post(ANA, "tools/call", params, headers=headers).raise_for_status()
        assert crm_wire.requests[-1].headers.get("traceparent") == passed_on

    metrics = httpx2.get(f"http://127.0.0.1:{port}/metrics").text
    assert 'wholeapi_http_request_duration_seconds_count{route="/mcp",status="200"} 3' in metrics
    server.process.terminate()
    assert server.process.wait(30) == 0
    [traced] = [line for line in server.log() if "trace_id" in line]
    assert (traced["trace_id"], traced["caller"]) == (trace[3:35], "Ana Ruiz (Northside Motors)")
    assert ANA not in server.log_file.read_text()


def test_faults_of_the_store_are_logged_as_json(crm, tmp_path):
    (tmp_path / "state").write_text("a file, not a folder")
    server = crm("--auth", "key")
    assert not server.call(ANA, "locations_list").is_error
    assert server.http.get("/readyz").status_code == 503
    server.process.terminate()
    assert server.process.wait(30) == 0
    assert any(line["event"] == "activity" and "cannot be used" in line["reason"] for line in server.log())
    assert any(line.get("route") == "/readyz" and "cannot be used" in line["reason"] for line in server.log())


def test_shutdown_finishes_a_write_in_flight(host):
    arrived, release = threading.Event(), threading.Event()

    class SlowApi(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            arrived.set()
            release.wait(60)
            self.wfile.write(b'HTTP/1.0 201 Created\r\nContent-Type: application/json\r\n\r\n{"id":"1"}')

    with ThreadingHTTPServer(("127.0.0.1", 0), SlowApi) as api, ThreadPoolExecutor() as pool:
        pool.submit(api.handle_request)
        arguments = (servers.pinned_server(), f"http://127.0.0.1:{api.server_port}", "--allow-write", "*")
        server = host(*arguments)
        writing = pool.submit(server.call, None, "contacts_create", body={"name": "Late"})
        assert arrived.wait(60)
        server.process.send_signal(signal.SIGTERM)
        programs.wait_until(lambda: not programs.listens(server.port))
        release.set()
        assert writing.result().json() == {"id": "1"}
        assert server.process.wait(30) == 0
        assert "replay" in json.dumps(host(*arguments).call(None, "contacts_create", body={"name": "Late"}).notice)

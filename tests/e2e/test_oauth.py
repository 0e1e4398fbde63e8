"""`--auth oauth` and the console, on the demo API, where people sign in with a pasted key."""

import json
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from harness import programs, servers
from harness.hosting import REDIRECT, Application, Hosted, Visitor, access_token, authorize, minutes_later, query_of

ANA, BEN, CHLOE = "demo-key-ana", "demo-key-ben", "demo-key-chloe"
OPERATOR = "the-operators-own-secret"


@pytest.fixture
def server(crm):
    return crm("--auth", "oauth", "--allow-write", "*", "--log-payloads", WHOLEAPI_OPERATOR_SECRET=OPERATOR)


def error_of(response):
    return response.status_code, response.json()["error"]


def test_the_metadata_conforms(server, conformance):
    checks = conformance("authorization", "--url", server.url, "--scenario", "authorization-server-metadata-endpoint")
    assert set(checks.values()) == {"SUCCESS"}


@pytest.mark.parametrize("prefix", ["", "/assistants/crm"])
def test_the_typescript_client_finds_its_way_in(crm, prefix):
    port = programs.free_port()
    url = f"http://127.0.0.1:{port}{prefix}/mcp"
    crm("--auth", "oauth", "--allow-write", "*", "--public-url", url, port=port)
    command = [programs.node(), Path(__file__).parent / "hosting/client.mjs", url]
    modules = {"NODE_PATH": str(programs.npm("@modelcontextprotocol/sdk@1.32"))}
    with subprocess.Popen(command, env=modules, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        code = Visitor().consent(client.stdout.readline().strip(), ANA, "Contacts")["code"]
        found = json.loads(client.communicate(code, timeout=60)[0])
    assert len(found["tools"]) == 3
    assert json.loads(found["answer"]["content"][0]["text"])["name"] == "From TypeScript"


def test_a_grant_reaches_no_further_than_its_boxes_its_role_and_its_workspace(server, crm_wire):
    def writes(token):
        return [server.offers(token, id) for id in ("leads_create", "messages_create", "webhooks_create")]

    assert writes(access_token(server, ANA)) == [False, False, False]
    assert writes(access_token(server, ANA, "Contacts", "Account")) == [True, False, True]
    assert writes(access_token(server, CHLOE, "Contacts", "Account")) == [False, False, False]
    as_seller = access_token(server, ANA, "Contacts", "Account", workspace="carmatch")
    assert writes(as_seller) == [True, False, False]
    server.call(as_seller, "locations_list").json()
    headers = crm_wire.requests[-1].headers
    assert (headers["authorization"], headers["x-workspace"]) == (f"Bearer {ANA}", "carmatch")


def test_a_token_names_no_area_beyond_the_role(server):
    application = Application.register(server)
    tokens = application.redeem(server, authorize(server, application, CHLOE, "Contacts", "Messages")).json()
    assert tokens["scope"] == "read"


def test_allow_write_is_the_ceiling(crm):
    server = crm("--auth", "oauth", "--allow-write", "contacts_create")
    page = server.http.get("/authorize", params=Application.register(server).request())
    assert re.findall(r'name="area" value="(\w+)" *(checked)?', page.text) == [("Contacts", "")]
    token = access_token(server, ANA, "Contacts", "Messages")
    assert [server.offers(token, id) for id in ("contacts_create", "leads_create", "messages_create")] == [
        True,
        False,
        False,
    ]


def test_a_code_needs_its_verifier_and_client_and_works_once(server):
    application = Application.register(server)
    code = authorize(server, application, BEN)
    stranger = Application(Application.register(server).registration, application.verifier)
    assert error_of(stranger.redeem(server, code)) == (400, "invalid_grant")
    assert error_of(application.redeem(server, code, code_verifier="x" * 43)) == (400, "invalid_grant")
    assert error_of(application.redeem(server, code, redirect_uri=f"{REDIRECT}/")) == (400, "invalid_grant")
    assert error_of(application.redeem(server, code, resource="https://other.test/mcp")) == (400, "invalid_target")

    tokens = application.redeem(server, code).json()
    shown = (tokens["access_token"], tokens["refresh_token"], code, BEN)
    assert [server.post(token).status_code for token in shown] == [200, 401, 401, 401]
    assert error_of(application.redeem(server, code)) == (400, "invalid_grant")
    assert server.post(tokens["access_token"]).status_code == 401


def test_processes_that_share_a_refresh_token_stay_connected_until_an_older_one_is_shown(server):
    application = Application.register(server)
    first = shared = application.redeem(server, authorize(server, application, BEN)).json()["refresh_token"]
    for _ in range(2):
        prompt, stale = (application.refresh(server, shared).json() for _ in range(2))
        assert prompt["refresh_token"] == stale["refresh_token"] != shared
        assert [server.post(tokens["access_token"]).status_code for tokens in (prompt, stale)] == [200, 200]
        shared = stale["refresh_token"]

    assert error_of(application.refresh(server, first)) == (400, "invalid_grant")
    assert server.post(stale["access_token"]).status_code == 401
    assert error_of(application.refresh(server, shared)) == (400, "invalid_grant")


def test_a_repeated_refresh_gains_no_time_and_a_late_one_ends_the_grant(crm, server):
    options = ["--auth", "oauth", "--public-url", server.url]
    soon, late = (crm(*options, **minutes_later(minutes)) for minutes in (25, 31))
    application = Application.register(server)
    first = application.redeem(server, authorize(server, application, BEN)).json()["refresh_token"]
    second = application.refresh(server, first).json()
    repeated = application.refresh(soon, first).json()
    assert repeated["refresh_token"] == second["refresh_token"]
    assert repeated["expires_in"] <= 35 * 60 < second["expires_in"]
    assert error_of(application.refresh(late, first)) == (400, "invalid_grant")
    assert server.post(second["access_token"]).status_code == 401


def test_a_code_works_once_even_in_parallel(server):
    application = Application.register(server)
    code = authorize(server, application, BEN)
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: application.redeem(server, code).status_code, range(4))) == [
            200,
            400,
            400,
            400,
        ]


def test_a_client_is_registered_with_the_addresses_that_can_be_used(crm, server):
    own_scheme = "cursor://anysphere.cursor-mcp/oauth/callback"
    addresses = [own_scheme, "https://app.test/back", REDIRECT]
    assert Application.register(server, redirect_uris=addresses).registration["redirect_uris"] == addresses[1:]
    assert "--allow-redirect-scheme" in server.http.post("/oauth/register", json={"redirect_uris": [own_scheme]}).text
    admitting = crm("--auth", "oauth", "--allow-redirect-scheme", "Cursor://")
    assert Application.register(admitting, redirect_uris=addresses).registration["redirect_uris"] == addresses


def test_servers_on_one_host_keep_their_cookies_apart(crm, server):
    other, visitor = crm("--auth", "oauth"), Visitor()
    visitor.sign_in(server, key=ANA).sign_in(other, key=BEN)
    assert "Ana Ruiz" in visitor.get(f"{server.url}/console/grants").text
    assert "Ben Okafor" in visitor.get(f"{other.url}/console/grants").text


def test_a_confidential_client_shows_its_secret_and_can_revoke(server):
    application = Application.register(server, token_endpoint_auth_method="client_secret_basic")
    code = authorize(server, application, BEN)
    assert error_of(application.redeem(server, code)) == (401, "invalid_client")
    basic = (application.registration["client_id"], application.registration["client_secret"])
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": application.verifier}
    token = server.http.post("/oauth/token", data=form, auth=basic).json()["access_token"]
    assert server.post(token).status_code == 200
    server.http.post("/oauth/revoke", data={"token": token}, auth=basic).raise_for_status()
    assert server.post(token).status_code == 401


def test_a_token_is_for_one_server(crm, server):
    """The two share a store and a key."""
    assert crm("--auth", "oauth").post(access_token(server, BEN)).status_code == 401


def test_faulty_requests_are_shown_and_never_redirected(server):
    application = Application.register(server, client_name="<script>alert(1)</script>")
    for change in [
        {"redirect_uri": "https://other.test/back"},
        {"redirect_uri": f"{REDIRECT}/more"},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"client_id": "unknown"},
        {"resource": "https://other.test/mcp"},
    ]:
        assert server.http.get("/authorize", params=application.request(**change)).status_code == 400, change
    for address in ["http://other.test/back", "javascript:alert(1)", "https://other.test/#part"]:
        assert error_of(server.http.post("/oauth/register", json={"redirect_uris": [address]})) == (
            400,
            "invalid_redirect_uri",
        )

    visitor = Visitor()
    page = visitor.get(f"{server.url}/authorize", params=application.request(redirect_uri="http://127.0.0.1:4321/back"))
    assert "<script>" not in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert Visitor().submit(page, "authorize", decision="allow", key=BEN).status_code == 403
    assert "did not accept that key" in visitor.submit(page, "authorize", decision="allow", key="wrong").text
    denied = visitor.submit(page, "authorize", decision="deny").headers["location"]
    assert denied.startswith("http://127.0.0.1:4321/back?")
    assert query_of(denied) == {"error": "access_denied", "state": "a&b", "iss": server.url}


def test_the_store_holds_no_secret_and_no_registration(server, tmp_path):
    def rows():
        with closing(sqlite3.connect(tmp_path / "state/store.sqlite")) as store:
            return list(store.iterdump())

    application = Application.register(server)
    tokens = application.redeem(server, authorize(server, application, BEN)).json()
    stored = b"".join(path.read_bytes() for path in (tmp_path / "state").glob("store.*"))
    assert b"Ben Okafor" in stored
    assert not [
        secret for secret in (BEN, tokens["access_token"], tokens["refresh_token"]) if secret.encode() in stored
    ]
    before = rows()
    for _ in range(300):
        server.http.get("/authorize", params=Application.register(server).request()).raise_for_status()
    assert rows() == before
    assert server.http.post("/oauth/register", content=b" " * 70_000).status_code == 413


def test_each_viewer_sees_what_their_permissions_allow(server):
    for key in (ANA, BEN):
        server.call(access_token(server, key, "Contacts"), "contacts_create", body={"name": f"Of {key[9:]}"}).json()
    ana, ben, chloe = (Visitor().sign_in(server, key=key) for key in (ANA, BEN, CHLOE))
    operator = Visitor().sign_in(server, secret=OPERATOR)

    def calls(visitor, **filters):
        return re.findall(r'href="(/console/activity/\w+)"', visitor.get("/console/activity", params=filters).text)

    [anas], [bens] = calls(ana), calls(ben)
    assert (calls(operator), calls(chloe)) == ([bens, anas], [])
    assert calls(operator, caller="Ana Ruiz (Northside Motors)", effect="write") == [anas]
    assert calls(operator, outcome="error") == []
    assert "Of ana" in ana.get(anas).text
    assert "Of ben" not in ben.get(bens).raise_for_status().text
    assert ben.get(anas).status_code == 404
    assert chloe.get("/console/approvals").status_code == 403
    assert "Ana Ruiz" not in ben.get("/console/grants").text
    assert ["contacts_create" in visitor.get("/console/catalogue").text for visitor in (ben, chloe)] == [True, False]
    assert "<h1>Actividad</h1>" in ana.get("/console/activity", headers={"Accept-Language": "es-MX,en;q=0.5"}).text


def test_only_its_owner_decides_a_held_call_and_only_on_the_page(server, crm_wire):
    token = access_token(server, BEN, "Messages")
    contacts = [contact["id"] for contact in server.call(token, "contacts_list").json()["data"]]
    answers = [
        server.call(token, "messages_create", body={"contact_id": id, "channel": "sms", "text": "Hola"})
        for id in contacts[:5]
    ]
    to_approve, to_deny = (json.loads(answer.text)["approval_url"] for answer in answers[3:])
    ben, ana = (Visitor().sign_in(server, key=key) for key in (BEN, ANA))
    page = ben.get(to_approve)

    assert (
        httpx2.post(to_approve, data={"approve": "true"}, headers={"Authorization": f"Bearer {token}"}).status_code
        == 403
    )
    assert ana.submit(ana.get("/console/grants"), to_approve, approve="true").status_code == 404
    assert ben.submit(page, to_approve, approve="true", token="forged").status_code == 403
    assert ben.post(to_approve, headers={"Origin": "https://other.test"}).status_code == 403
    assert sum(request.method == "POST" for request in crm_wire.requests) == 3

    for url, approve in [(to_approve, "true"), (to_approve, "true"), (to_deny, "false"), (to_deny, "true")]:
        assert ben.submit(page, url, approve=approve).status_code == 303
    assert [
        json.loads(request.body)["contact_id"] for request in crm_wire.requests if request.method == "POST"
    ] == contacts[:4]


def test_the_demo_hosts_all_this_with_no_set_up(tmp_path):
    port = programs.free_port()
    command = [servers.wholeapi(), "demo", "host", "--port", str(port)]
    programs.run([servers.wholeapi(), "demo"])  # Builds it.
    variables = {"TMPDIR": str(tmp_path), "WHOLEAPI_CACHE_DIR": str(servers.unoptimised_cache())}
    with programs.running(command, ready=lambda: programs.listens(port), env=variables) as process:
        server = Hosted(process, port, tmp_path, httpx2.Client(base_url=f"http://127.0.0.1:{port}"))
        assert server.call(access_token(server, ANA, "Contacts"), "contacts_create", body={"name": "Zoë"}).json()["id"]
    assert not programs.listens(port)
    assert list(tmp_path.iterdir()) == []

"""A call acts in the workspace that it was judged in, with the headers that it shows."""

import functools
import json
import re

import pytest

from harness import programs, servers
from harness.hosting import Application, Visitor, access_token, refusal_to_start

KEY = "anas-own-key"
PAY = {"name": "call_operation", "arguments": {"operation_id": "pay", "params": {"X-Team": "any"}}}
OAUTH = ("--auth", "oauth", "--oauth-client-id", "assistants")


@pytest.fixture
def start(host, teams):
    return functools.partial(host, servers.fixture_server(), teams.url, "--allow-write", "*")


def test_no_workspace_can_be_named_where_there_are_none(start):
    server = start("--auth", "key", FIXTURE="shop")
    assert [server.post(KEY, path=path).status_code for path in ("/mcp", "/mcp?workspace=new")] == [200, 403]
    options = ["--http", "0", "--base-url", "http://127.0.0.1:1", "--auth", "token", "--workspace", "a"]
    assert "[identity.workspaces]" in refusal_to_start(*options, FIXTURE="shop")


def test_an_api_that_cannot_be_told_has_only_its_current_workspace(start, teams):
    server = start("--auth", "key", FIXTURE="teams_untold")

    def statuses():
        return [server.post(KEY, path=f"/mcp?workspace={team}").status_code for team in "ab"]

    assert statuses() == [200, 403]
    teams.current = None
    assert statuses() == [403, 403]
    teams.teams = ["b"]
    programs.wait_until(lambda: statuses() == [403, 200])  # a refusal stands for a second


def test_a_grant_stays_with_its_workspace_and_in_its_owners_console(start, teams):
    server = start("--auth", "oauth", FIXTURE="teams_untold")
    token = access_token(server, KEY, "Payments")
    assert server.post(token).status_code == 200
    teams.current = "b"
    assert server.post(token, "tools/call", PAY).status_code == 403

    ana = Visitor().sign_in(server, key=KEY)
    page = ana.get("/console/grants")
    [revoke] = re.findall(r'action="(/console/grants/\w+/revoke)"', page.text)
    assert ana.submit(page, revoke).status_code == 303
    teams.current = "a"
    assert (server.post(token).status_code, teams.payments) == (401, [])


def test_a_grant_without_a_workspace_does_not_move_into_one(start, teams):
    server = start(*OAUTH, FIXTURE="teams")
    teams.teams, teams.current = [], None
    token = access_token(server, KEY, "Payments")
    assert server.post(token).status_code == 200
    teams.teams = ["a"]
    programs.wait_until(lambda: server.post(token).status_code == 401)


def test_the_base_url_must_take_the_workspace(host, teams):
    options = ["--auth", "key", "--allow-write", "*"]
    assert "must hold {team}" in refusal_to_start(
        "--http", "0", "--base-url", f"{teams.url}/a", *options, FIXTURE="teams_by_url"
    )
    server = host(servers.fixture_server(), f"{teams.url}/{{team}}", *options, FIXTURE="teams_by_url")
    for path in ("/mcp", "/mcp?workspace=b"):
        server.post(KEY, "tools/call", PAY, path=path).raise_for_status()
    assert [request.target for request in teams.payments] == ["/a/payments", "/b/payments"]


def test_a_workspace_connects_only_if_it_then_works(start, host, teams):
    teams.teams, teams.current = ["peñón", "a.b"], None
    by_header = start(*OAUTH, FIXTURE="teams")
    assert by_header.post(access_token(by_header, KEY, workspace="peñón")).status_code == 200

    options = ["--auth", "oauth", "--allow-write", "*"]
    by_url = host(servers.fixture_server(), f"{teams.url}/{{team}}", *options, FIXTURE="teams_by_url")
    by_url.post(access_token(by_url, KEY, "Payments", workspace="peñón"), "tools/call", PAY).raise_for_status()
    assert [request.target for request in teams.payments] == ["/pe%C3%B1%C3%B3n/payments"]

    visitor = Visitor()
    page = visitor.get(f"{by_url.url}/authorize", params=Application.register(by_url).request())
    page = visitor.submit(visitor.submit(page, "authorize", decision="allow", key=KEY), "oauth/finish", workspace="a.b")
    assert "That workspace cannot be used" in page.text


def test_a_held_call_shows_the_headers_that_are_sent(start, teams):
    server = start(*OAUTH, "--header", "X-Ledger=main", FIXTURE="teams")
    token = access_token(server, KEY, "Payments", workspace="b")
    for header in ("X-Team", "X-Ledger"):
        assert "the server sets it to another value" in server.call(token, "pay", params={header: "a"}).text

    held = [server.call(token, "pay", params=params) for params in ({}, {"X-Team": "b", "X-Ledger": "main"})]
    [url] = {json.loads(answer.text)["approval_url"] for answer in held}
    ana = Visitor().sign_in(server, key=KEY)
    page = ana.get(url)
    assert "x-team: b" in page.text
    ana.submit(page, url, approve="true")
    assert [(sent.headers["x-team"], sent.headers["x-ledger"]) for sent in teams.payments] == [("b", "main")]


def test_a_held_call_shows_where_a_secret_takes_a_headers_place(start):
    secrets = {"WHOLEAPI_ACCESS_TOKEN": KEY, "WHOLEAPI_OPERATOR_SECRET": "the-operators-own-secret", "LEDGER": "main"}
    server = start("--auth", "token", "--header-env", "X-Ledger=LEDGER", FIXTURE="teams", **secrets)
    url = json.loads(server.call(KEY, "pay", params={"X-Ledger": "petty"}).text)["approval_url"]
    page = Visitor().sign_in(server, secret=secrets["WHOLEAPI_OPERATOR_SECRET"]).get(url)
    assert "x-ledger: [credential]" in page.text


def test_a_secret_that_the_api_needs_beside_a_key_goes_with_it(start, teams):
    server = start("--auth", "key", FIXTURE="teams_untold", WHOLEAPI_TEAMS_SECRET_X_APP="the-apps-secret")
    server.post(KEY, "tools/call", PAY).raise_for_status()
    [sent] = teams.payments
    assert (sent.headers["authorization"], sent.headers["x-app"]) == (f"Bearer {KEY}", "the-apps-secret")

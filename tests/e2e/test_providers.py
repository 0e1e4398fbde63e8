"""Signing in and renewing at providers that answer in their own ways."""

import re
import time

import httpx2
import pytest

from harness import programs, servers
from harness.hosting import Application, Visitor, query_of

OPTIONS = ("--auth", "oauth", "--oauth-client-id", "assistants", "--allow-write", "*")
TOKENS = {"access_token": "the-providers-token", "refresh_token": "the-next-one"}


@pytest.fixture
def server(host, teams):
    teams.teams = ["a"]
    return host(servers.fixture_server(), teams.url, *OPTIONS, FIXTURE="teams")


def return_from_provider(server, application, *areas, **answer):
    """The last page of a consent, and the browser that shows it."""
    visitor = Visitor()
    page = visitor.get(httpx2.URL(f"{server.url}/authorize", params=application.request()))
    asked = query_of(visitor.submit(page, "authorize", decision="allow", area=areas).headers["location"])
    assert (asked["client_id"], asked["scope"].split()[0]) == ("assistants", "pay")
    return visitor.get(asked["redirect_uri"], params={"code": "the-code", "state": asked["state"]} | answer), visitor


def sign_in(server, teams, *more_areas, **answer):
    """The client's tokens, and in `told` the boxes that the person heard they would not get."""
    teams.token_answer, application = (200, TOKENS | answer), Application.register(server)
    page, visitor = return_from_provider(server, application, "Payments", *more_areas)
    told = re.findall(r"It cannot make changes in (\w+)", page.text)
    page = visitor.submit(page, "finish", decision="allow") if told else page
    return application.redeem(server, query_of(page.headers["location"])["code"]).json() | {"told": told}


def test_loose_answers_are_understood(server, teams):
    for answer in [
        {},
        {"expires_in": "3599"},
        {"scope": ["read", "pay"]},
        *({"scope": it} for it in ("read,pay", "", None)),
    ]:
        tokens = sign_in(server, teams, **answer)
        assert (tokens["scope"], server.post(tokens["access_token"]).status_code) == ("read write:payments", 200)
    assert b"client_id=assistants" in teams.token_requests[-1].body


def test_a_scope_counts_where_a_granted_one_includes_it(server, teams):
    """GitHub answers with `repo` alone, if `public_repo` was asked for too."""
    for scope, granted, told in [("pay,repo", "write:payments write:stars", []), ("pay", "write:payments", ["Stars"])]:
        tokens = sign_in(server, teams, "Stars", scope=scope)
        assert (tokens["scope"], tokens["told"]) == (f"read {granted}", told)


def test_scopes_that_a_token_comes_without_are_asked_for_where_the_metadata_says(server, teams):
    teams.introspected = "read"
    tokens = sign_in(server, teams)
    assert (tokens["scope"], tokens["told"]) == ("read", ["Payments"])


def test_a_box_that_asks_the_provider_for_nothing_is_not_granted(host, server, teams):
    tokens = sign_in(server, teams, "Notes")
    assert (tokens["scope"], tokens["told"]) == ("read write:payments", ["Notes"])

    no_keys = host(servers.fixture_server(), teams.url, *OPTIONS, FIXTURE="teams_no_keys")
    page = no_keys.http.get("/authorize", params=Application.register(no_keys).request())
    assert "It cannot change anything" in page.text
    assert "checkbox" not in page.text
    programs.wait_until(lambda: "Payments, Stars, Notes" in no_keys.log_file.read_text())


def test_cancelling_at_the_provider_tells_the_client(server):
    page, _ = return_from_provider(server, Application.register(server), "Payments", error="access_denied")
    assert query_of(page.headers["location"])["error"] == "access_denied"


def test_a_failed_sign_in_keeps_the_form_and_is_logged(server, teams):
    teams.token_answer = 200, {"error": "incorrect_client_credentials"}
    for answer, status in [({}, 503), ({"error": "invalid_scope"}, 403)]:
        page, visitor = return_from_provider(server, Application.register(server), "Payments", **answer)
        assert (page.status_code, re.findall(r'value="(\w+)" *checked', page.text)) == (status, ["Payments"])
        assert "error=access_denied" in visitor.submit(page, "/authorize", decision="deny").headers["location"]
    programs.wait_until(lambda: "incorrect_client_credentials" in server.log_file.read_text())


@pytest.mark.parametrize(
    ("answer", "headers", "status"),
    [
        ((200, {"ok": False, "error": "token_revoked"}), {}, 401),
        ((200, {"ok": False, "error": "fatal_error"}), {}, 503),
        ((200, {"ok": False, "error": "missing_scope"}), {}, 403),
        ((403, {}), {"X-RateLimit-Remaining": "0"}, 503),
        ((403, {"message": "You have exceeded a secondary rate limit."}), {"X-RateLimit-Remaining": "9"}, 503),
        ((403, {"message": "Resource not accessible"}), {"X-RateLimit-Remaining": "9"}, 403),
    ],
)
def test_only_a_dead_token_ends_a_grant_whatever_the_status(server, teams, answer, headers, status):
    """As Slack and GitHub answer."""
    token = sign_in(server, teams, refresh_token=None)["access_token"]
    teams.identity_answer, teams.headers = answer, headers
    assert server.post(token).status_code == status
    teams.identity_answer = None
    time.sleep(1.1)  # a refusal stands for a second
    assert server.post(token).status_code == (401 if status == 401 else 200)


def test_only_a_dead_refresh_token_ends_a_grant(server, teams):
    for status, error, description, ends in [
        (400, "invalid_grant", "", True),
        (200, "bad_refresh_token", "", True),
        (400, "bad_refresh_token", "", True),
        (400, "unauthorized_client", "unable to parse refresh token", True),
        (401, "unauthorized_client", "Invalid client or Invalid client credentials", False),
        (403, "unauthorized_client", "Grant type 'refresh_token' not allowed for the client.", False),
        (401, "invalid_client", "", False),
    ]:
        token = sign_in(server, teams, expires_in=0)["access_token"]
        teams.token_answer = status, {"error": error, "error_description": description}
        assert server.post(token).status_code == (401 if ends else 503), error
        teams.token_answer = 200, TOKENS
        assert server.post(token).status_code == (401 if ends else 200), error


def test_a_token_serves_until_it_expires_though_the_provider_is_away(server, teams):
    token = sign_in(server, teams, expires_in=6)["access_token"]
    teams.token_answer = 503, {}
    time.sleep(3)  # so that renewal is due
    assert server.post(token).status_code == 200
    assert b"refresh_token" in teams.token_requests[-1].body
    programs.wait_until(lambda: server.post(token).status_code == 503)

"""People connect the official client in Chromium, signing in at a live Gitea."""

import json
import subprocess
import time

import httpx2
import pytest
from playwright.sync_api import expect

from harness import browser, programs, servers
from harness.gitea import ACCESS_TOKEN_SECONDS
from harness.hosting import Application, query_of


@pytest.fixture(scope="module")
def program(gitea_document):
    """The example's server, with an approval rule and a short refresh."""
    example = (programs.ROOT / "examples/gitea/wholeapi.toml").read_text()
    approval = '[[approval]]\noperation = "issue_create_comment"\nfree = 0\n'
    config = gitea_document.with_name("hosted.toml")
    config.write_text(example.replace("[identity]\n", f"{approval}[identity]\nrefresh = 5\n"))
    return servers.build(gitea_document, gitea_document.with_name("hosted-gitea-mcp"), config)


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture
def start(host, program, gitea):
    """Starts the replicas of a server that is registered at Gitea. The first has the public address."""
    ports = [programs.free_port(), programs.free_port()]
    url = f"http://127.0.0.1:{ports[0]}"
    application = {"name": "Assistants", "confidential_client": True, "redirect_uris": [f"{url}/oauth/callback"]}
    with gitea.direct(gitea.new_user()) as direct:
        client = direct.post("/user/applications/oauth2", json=application).raise_for_status().json()
    options = ["--auth", "oauth", "--public-url", url, "--oauth-client-id", client["client_id"]]
    options += ["--allow-write", "*"]
    secret = {"WHOLEAPI_OAUTH_CLIENT_SECRET": client["client_secret"]}
    return lambda **variables: host(program, gitea.api_url, *options, port=ports.pop(0), **secret, **variables)


def consent(page, link, *boxes):
    page.goto(link)
    expect(page.get_by_role("heading")).to_have_text("Connect Notebook")
    expect(page.get_by_role("checkbox", checked=False)).to_have_count(6)
    for box in boxes:
        page.get_by_role("checkbox", name=box).press("Space")
    page.get_by_role("button", name="Allow and sign in").press("Enter")


def log_in_at_gitea(page, user):
    page.fill("#user_name", user.name)
    page.fill("#password", user.password)
    page.get_by_role("button", name="Sign In").click()


def sign_in_at_gitea(page, user):
    log_in_at_gitea(page, user)
    page.click("#authorize-app")


def connect(server, page, user, *boxes):
    def browse(link):
        consent(page, link, *boxes)
        sign_in_at_gitea(page, user)

    return browser.signed_in(f"{server.url}/mcp", browse)


def open_console(page, url):
    page.goto(url)
    page.get_by_role("button", name="Sign in with Gitea").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible(timeout=30_000)


def test_from_401_to_a_write_an_approval_and_revocation(start, gitea, chromium):
    server, first, second = start(), gitea.new_user(), gitea.new_user()
    page, other_page = chromium.new_page(), chromium.new_page()
    direct = gitea.direct(first)
    direct.post("/user/repos", json={"name": "diary", "private": True}).raise_for_status()
    repo = {"owner": first.name, "repo": "diary"}
    comments = f"/repos/{first.name}/diary/issues/1/comments"

    with connect(server, page, first, "Issues") as assistant, connect(server, other_page, second, "Issues") as other:
        issue = {"params": repo, "body": {"title": "Brakes"}}
        assert assistant.call("issue_create_issue", **issue).json()["user"]["login"] == first.name
        assert assistant.call("repo_delete", params=repo).text.startswith("Unknown operation")

        message = {"params": repo | {"index": 1}, "body": {"body": "We will call you"}}
        held = json.loads(assistant.call("issue_create_comment", **message).text)
        assert (held["status"], direct.get(comments).json()) == ("pending_approval", [])

        # The second person gets neither the first one's data, nor their replay, nor their pages.
        assert "answered 404" in other.call("issue_create_issue", **issue).text
        open_console(other_page, held["approval_url"].rsplit("/", 1)[0])
        for section in ["activity", "approvals", "grants"]:
            assert first.name not in other_page.goto(f"{server.url}/console/{section}").text()
        assert other_page.goto(held["approval_url"]).status == 404

        # The link is opened in a browser that is signed in nowhere.
        page = chromium.new_page()
        page.goto(held["approval_url"])
        page.get_by_role("button", name="Sign in with Gitea").click()
        log_in_at_gitea(page, first)
        page.wait_for_url(held["approval_url"])
        expect(page.locator("pre")).to_contain_text("We will call you")
        page.get_by_role("button", name="Approve and send").click()
        expect(page.get_by_role("status")).to_contain_text("It was sent once")
        repeated = assistant.call("issue_create_comment", **message).json()
        assert [comment["id"] for comment in direct.get(comments).json()] == [repeated["id"]]

        time.sleep(ACCESS_TOKEN_SECONDS)  # so that Gitea's token has to be renewed
        assert assistant.call("user_get_current").json()["login"] == first.name

        token = assistant.access_token()
        assert server.post(token).status_code == 200
        page.get_by_role("link", name="Connections").click()
        page.get_by_role("button", name="Revoke").click()
        page.get_by_role("button", name="Revoke access").click()
        expect(page.get_by_text("No assistant is connected")).to_be_visible()
        assert server.post(token).status_code == 401
        assert other.call("user_get_current").json()["login"] == second.name


def test_a_box_stays_off_if_the_provider_grants_too_little(start, gitea, chromium):
    """Gitea keeps the scopes of a first authorization, which here is the console's."""
    server, page, user = start(), chromium.new_context().new_page(), gitea.new_user()
    page.goto(f"{server.url}/console")
    page.get_by_role("button", name="Sign in with Gitea").click()
    sign_in_at_gitea(page, user)
    page.wait_for_url(f"{server.url}/console/**")

    def browse(link):
        consent(page, link, "Repositories")
        expect(page.get_by_text("It cannot make changes in Repositories")).to_be_visible(timeout=30_000)
        page.get_by_role("button", name="Allow").click()

    with browser.signed_in(f"{server.url}/mcp", browse) as assistant:
        assert assistant.describe("create_current_user_repo").text.startswith("Unknown operation")

    def follow_the_advice(link):
        consent(page, link, "Repositories")
        expect(page.get_by_text("Remove this server from your account")).to_be_visible(timeout=30_000)
        settings = page.context.new_page()
        settings.goto(f"{gitea.url}/user/settings/applications")
        settings.get_by_role("button", name="Revoke").click()
        with settings.expect_navigation():
            settings.locator(".modal.active .ok").click()
        page.get_by_role("button", name="Try again").click()
        page.get_by_role("button", name="Allow and sign in").click()
        page.click("#authorize-app")

    with browser.signed_in(f"{server.url}/mcp", follow_the_advice) as assistant:
        assert assistant.call("create_current_user_repo", body={"name": "diary"}).json()["name"] == "diary"


def test_a_withdrawn_key_is_refused_at_the_next_refresh(host, program, gitea):
    server, user = host(program, gitea.api_url, "--auth", "key"), gitea.new_user()
    assert server.post(user.token).status_code == 200
    with httpx2.Client(base_url=f"{gitea.api_url}/users/{user.name}", auth=(user.name, user.password)) as account:
        [token] = account.get("/tokens").json()
        account.delete(f"/tokens/{token['id']}").raise_for_status()
    programs.wait_until(lambda: server.post(user.token).status_code == 401)


def test_a_sign_in_outlives_the_replica_that_began_it(start, gitea, postgres, chromium):
    shared = {"WHOLEAPI_DATABASE_URL": postgres.new_database(), "WHOLEAPI_ENCRYPTION_KEY": "the same on every replica"}
    survivor, doomed = start(**shared), start(**shared)
    user, page = gitea.new_user(), chromium.new_page()
    application = Application.register(doomed, redirect_uris=[f"{survivor.url}/healthz"])

    consent(page, str(httpx2.URL(f"{doomed.url}/authorize", params=application.request())), "Issues")
    page.wait_for_url(f"{gitea.url}/**")
    doomed.process.kill()
    sign_in_at_gitea(page, user)
    page.wait_for_url(f"{survivor.url}/healthz?*")

    token = application.redeem(survivor, query_of(page.url)["code"]).json()["access_token"]
    assert survivor.call(token, "user_get_current").json()["login"] == user.name


def test_login_gives_a_local_server_tokens_that_it_renews(program, gitea, chromium, tmp_path):
    user, page = gitea.new_user(), chromium.new_page()
    application = {"name": "Laptop", "confidential_client": False, "redirect_uris": ["http://127.0.0.1/callback"]}
    with gitea.direct(user) as direct:
        client = direct.post("/user/applications/oauth2", json=application).raise_for_status().json()
    server = [program, "--base-url", gitea.api_url, "--allow-write", "repository"]
    env = programs.environment({"WHOLEAPI_STATE_DIR": str(tmp_path)})

    command = [*server, "login", "--client-id", client["client_id"]]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as login:
        try:
            page.goto(next(line for line in login.stderr if line.startswith("http")))
            sign_in_at_gitea(page, user)
            assert login.wait(60) == 0, login.stderr.read()
        finally:
            login.kill()

    for _ in range(2):
        time.sleep(ACCESS_TOKEN_SECONDS)
        assert json.loads(programs.run([*server, "call", "GET /user"], env=env))["login"] == user.name
    programs.run([*server, "logout"], env=env)
    with pytest.raises(programs.Failed, match="`login`"):
        programs.run([*server, "call", "GET /user"], env=env)

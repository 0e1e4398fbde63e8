"""`fields`, cursors and paging, against a live Gitea."""

import sqlite3
from contextlib import closing

import pytest

from harness.assistant import connected, on_stdio

ISSUES = 55


@pytest.fixture(scope="module")
def owner(gitea):
    """A user whose repository `busy` has more issues than fit on a page."""
    user = gitea.new_user()
    with gitea.direct(user) as direct:
        direct.post("/user/repos", json={"name": "busy"}).raise_for_status()
        for number in range(ISSUES):
            issue = {"title": f"Añadir la función {number}", "body": "Steps to reproduce: …\n" * 10}
            direct.post(f"/repos/{user.name}/busy/issues", json=issue).raise_for_status()
    return user


@pytest.fixture
def assistant(connect, gitea, gitea_server, owner):
    return connect(gitea_server, gitea.api_url, owner.token)


@pytest.fixture
def page(gitea, owner):
    """Fifty issues, as plain HTTP gets them."""
    with gitea.direct(owner) as direct:
        return direct.get(f"/repos/{owner.name}/busy/issues", params={"limit": 50}).raise_for_status()


def list_issues(assistant, owner, **arguments):
    return assistant.call("issue_list_issues", params={"owner": owner.name, "repo": "busy", "limit": 50}, **arguments)


def pieces(assistant, owner):
    answer = list_issues(assistant, owner)
    yield answer.text
    while "cursor" in answer.notice:
        answer = list_issues(assistant, owner, cursor=answer.notice["cursor"])
        yield answer.text


def test_fields_shrink_fifty_issues_tenfold(assistant, owner, page):
    answer = list_issues(assistant, owner, fields=["number", "title", "state", "user.login"])

    assert answer.json() == [
        {"number": it["number"], "title": it["title"], "state": it["state"], "user": {"login": it["user"]["login"]}}
        for it in page.json()
    ]
    size = len("".join(answer.blocks).encode())
    print(f"{len(page.content)} bytes became {size}")
    assert size * 10 <= len(page.content)


def test_pieces_join_to_the_direct_body(assistant, owner, page):
    first, *others = pieces(assistant, owner)

    assert others
    assert "".join([first, *others]).encode() == page.content


def test_next_page_leads_through_every_issue(assistant, owner):
    numbers, params = [], {"owner": owner.name, "repo": "busy", "limit": 20}
    while params:
        answer = assistant.call("issue_list_issues", params=params, fields=["number"])
        assert answer.notice["headers"]["x-total-count"] == str(ISSUES)
        numbers += [issue["number"] for issue in answer.json()]
        params = answer.notice.get("next_page", {}).get("params")

    assert sorted(numbers) == list(range(1, ISSUES + 1))


def test_an_expired_cursor_is_refused(assistant, owner, tmp_path):
    cursor = list_issues(assistant, owner).notice["cursor"]
    database = tmp_path / "state" / "store.sqlite"
    with closing(sqlite3.connect(database, timeout=30)) as store, store:
        store.execute("UPDATE answers SET expires_at = expires_at - 15 * 60 * 1000")

    answer = list_issues(assistant, owner, cursor=cursor)

    assert answer.is_error
    assert "has expired" in answer.text


def test_postgres_keeps_pieces_too(gitea, gitea_server, owner, page, postgres):
    env = {"TOKEN": owner.token, "WHOLEAPI_DATABASE_URL": postgres.new_database()}
    command = [gitea_server, "--base-url", gitea.api_url, "--token-env", "TOKEN"]
    with connected(on_stdio(command, env)) as assistant:
        assert "".join(pieces(assistant, owner)).encode() == page.content

"""The official Python client drives a server that was built from a live Gitea's own document."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx2
import pytest

from harness.assistant import Assistant, Connect
from harness.gitea import Gitea, User
from harness.recorder import Recorder, recording


@pytest.fixture
def user(gitea: Gitea) -> User:
    """Their token may do everything, so whatever is refused is refused by the server under test."""
    return gitea.new_user()


@pytest.fixture
def direct(gitea: Gitea, user: User) -> Iterator[httpx2.Client]:
    with gitea.direct(user) as client:
        yield client


@pytest.fixture
def wire(gitea: Gitea) -> Iterator[Recorder]:
    with recording(gitea.api_url) as recorder:
        yield recorder


@pytest.fixture
def assistant(connect: Connect, gitea_server: Path, wire: Recorder, user: User) -> Assistant:
    return connect(gitea_server, wire.base_url, user.token, "--allow-write", "repository", "--allow-write", "issue")


@pytest.fixture
def repo(assistant: Assistant, user: User) -> dict[str, str]:
    """The path parameters of a repository that the assistant has made."""
    created = assistant.call("create_current_user_repo", body={"name": "garage", "description": "Piezas — 部品"}).json()
    assert created["full_name"] == f"{user.name}/garage"
    return {"owner": user.name, "repo": "garage"}


def test_an_assistant_finds_its_way_to_a_new_issue(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    assert [tool.name for tool in assistant.tools()] == ["search_operations", "describe_operation", "call_operation"]
    assert "issue_create_issue" in assistant.search(query="create an issue", limit=3)
    contract = assistant.describe("issue_create_issue").json()
    assert [parameter["name"] for parameter in contract["parameters"]] == ["owner", "repo"]
    assert contract["body"]["schema"]["required"] == ["title"]

    issue = {"title": 'Brakes "squeal" & smell', "body": "Línea uno\nline two 🚗"}
    assistant.call("issue_create_issue", params=repo, body=issue).json()

    [stored] = direct.get("/repos/{owner}/{repo}/issues".format(**repo)).json()
    assert {field: stored[field] for field in issue} == issue


def test_filtered_answers_equal_direct_calls_byte_for_byte(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    label = assistant.call("issue_create_label", params=repo, body={"name": "tyres & rims", "color": "#00aabb"}).json()
    for issue in [
        {"title": "Open"},
        {"title": "Cerrada <ñ>", "closed": True},
        {"title": "Flat", "labels": [label["id"]]},
    ]:
        assistant.call("issue_create_issue", params=repo, body=issue).json()
    path = "/repos/{owner}/{repo}".format(**repo)

    cases: list[tuple[dict[str, Any], list[str]]] = [
        ({"state": "closed"}, ["Cerrada <ñ>"]),
        ({"state": "open"}, ["Flat", "Open"]),
        ({"state": "all", "labels": "tyres & rims"}, ["Flat"]),
        ({"state": "all", "limit": 2, "page": 2}, ["Open"]),
    ]
    for filters, titles in cases:
        answer = assistant.call("issue_list_issues", params=repo | filters)
        assert [issue["title"] for issue in answer.json()] == titles
        assert answer.text.encode() == direct.get(f"{path}/issues", params=filters).content

    missing = assistant.call("issue_get_issue", params={**repo, "index": 99})
    assert missing.is_error
    exact = direct.get(f"{path}/issues/99").text
    assert missing.text == f"GET /repos/{{owner}}/{{repo}}/issues/{{index}} answered 404: {exact}"


def test_a_misspelt_filter_is_refused_where_gitea_would_ignore_it(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client, wire: Recorder
) -> None:
    assistant.call("issue_create_issue", params=repo, body={"title": "Still open"}).json()
    unfiltered = direct.get("/repos/{owner}/{repo}/issues".format(**repo), params={"staet": "closed"}).json()
    assert [issue["state"] for issue in unfiltered] == ["open"]
    wire.requests.clear()

    refusal = assistant.call("issue_list_issues", params={**repo, "staet": "closed"})

    assert refusal.is_error
    assert "staet" in refusal.text
    assert "`state`" in refusal.text
    assert wire.requests == []


def test_a_write_outside_the_granted_areas_is_like_one_that_never_existed(
    assistant: Assistant, connect: Connect, gitea_server: Path, wire: Recorder, user: User
) -> None:
    body = {"username": f"{user.name}-org"}
    assert "org_create" not in assistant.search(query="create an organization", limit=100)
    assert assistant.search(tag="organization", method="POST") == []
    assert "org_get_all" in assistant.search(tag="organization", limit=100)
    for name in ["org_create", "orgCreate", "POST /orgs", "org_conjure"]:
        for answer in [assistant.describe(name), assistant.call(name, body=body)]:
            assert answer.is_error
            assert answer.text.startswith("Unknown operation")
    assert wire.requests == []

    granted = connect(gitea_server, wire.base_url, user.token, "--allow-write", "organization")
    assert granted.call("org_create", body=body).json()["username"] == body["username"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ({"base64": base64.b64encode(bytes(range(256)) * 64).decode()}, bytes(range(256)) * 64),
        ({"text": "año\r\n--boundary--\r\n"}, "año\r\n--boundary--\r\n".encode()),
    ],
    ids=["base64", "text"],
)
def test_an_uploaded_attachment_arrives_whole(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client, file: dict[str, str], content: bytes
) -> None:
    issue = assistant.call("issue_create_issue", params=repo, body={"title": "See the log"}).json()

    attachment = assistant.call(
        "issue_create_issue_attachment",
        params={**repo, "index": issue["number"]},
        body={"attachment": {**file, "filename": "diagnóstico.log"}},
    ).json()

    assert attachment["name"] == "diagnóstico.log"
    assert direct.get(attachment["browser_download_url"]).content == content


def test_a_repeated_issue_is_made_once_and_a_new_key_makes_another(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    """Gitea ignores `Idempotency-Key`, so this is the server's own doing."""

    def create(**key: str) -> int:
        return int(assistant.call("issue_create_issue", params=repo, body={"title": "Brakes"}, **key).json()["number"])

    def issues() -> int:
        return len(direct.get("/repos/{owner}/{repo}/issues".format(**repo)).json())

    assert (create(), create(), issues()) == (1, 1, 1)
    assert (create(idempotency_key="second"), create(idempotency_key="second"), issues()) == (2, 2, 2)


def test_close_reopen_close_leaves_it_closed(assistant: Assistant, repo: dict[str, str], direct: httpx2.Client) -> None:
    assistant.call("issue_create_issue", params=repo, body={"title": "Brakes"}).json()
    for state in ["closed", "open", "closed"]:
        assistant.call("issue_edit_issue", params={**repo, "index": 1}, body={"state": state}).json()
        assert direct.get("/repos/{owner}/{repo}/issues/1".format(**repo)).json()["state"] == state


def test_create_delete_create_is_no_success_while_nothing_exists(
    assistant: Assistant, user: User, direct: httpx2.Client
) -> None:
    def exists() -> bool:
        return direct.get(f"/repos/{user.name}/shed").is_success

    assistant.call("create_current_user_repo", body={"name": "shed"}).json()
    assert not assistant.call("repo_delete", params={"owner": user.name, "repo": "shed"}).is_error

    again = assistant.call("create_current_user_repo", body={"name": "shed"})
    assert again.is_error and "idempotency_key" in again.text and not exists()
    assistant.call("create_current_user_repo", body={"name": "shed"}, idempotency_key="again").json()
    assert exists()

    # The same DELETE as before, which must go out again.
    assert not assistant.call("repo_delete", params={"owner": user.name, "repo": "shed"}).is_error
    assert not exists()


def test_a_status_set_back_is_no_success_until_gitea_has_it(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    path = "/repos/{owner}/{repo}".format(**repo)
    sha = direct.post(f"{path}/contents/README", json={"content": "aGk="}).json()["commit"]["sha"]

    def set_state(state: str, **key: str) -> bool:
        return not assistant.call(
            "repo_create_status", params={**repo, "sha": sha}, body={"state": state}, **key
        ).is_error

    def state() -> str:
        return str(direct.get(f"{path}/commits/{sha}/status").json()["state"])

    assert (set_state("failure"), set_state("success"), set_state("failure"), state()) == (True, True, False, "success")
    assert (set_state("failure", idempotency_key="again"), state()) == (True, "failure")


def test_start_stop_start_is_no_success_while_no_stopwatch_runs(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    assistant.call("issue_create_issue", params=repo, body={"title": "Brakes"}).json()
    issue = {**repo, "index": 1}
    assert not assistant.call("issue_start_stop_watch", params=issue).is_error
    assert not assistant.call("issue_stop_stop_watch", params=issue).is_error

    again = assistant.call("issue_start_stop_watch", params=issue)
    assert again.is_error and "idempotency_key" in again.text and direct.get("/user/stopwatches").json() == []
    assert not assistant.call("issue_start_stop_watch", params=issue, idempotency_key="again").is_error
    assert len(direct.get("/user/stopwatches").json()) == 1


def test_a_change_that_someone_undid_is_made_again(
    assistant: Assistant, repo: dict[str, str], direct: httpx2.Client
) -> None:
    topic, path = {**repo, "topic": "cars"}, "/repos/{owner}/{repo}/topics".format(**repo)
    assert not assistant.call("repo_add_topic", params=topic).is_error
    direct.delete(f"{path}/cars").raise_for_status()
    assert assistant.call("repo_list_topics", params=repo).json()["topics"] == []

    assert not assistant.call("repo_add_topic", params=topic).is_error
    assert direct.get(path).json()["topics"] == ["cars"]


def test_no_runner_registration_token_is_minted_or_shown(
    assistant: Assistant, repo: dict[str, str], wire: Recorder, connect: Connect, gitea_server: Path, user: User
) -> None:
    assert not [name for name in assistant.search(query="runner registration token") if "registration_token" in name]
    for method in ["GET", "POST"]:
        refused = assistant.call(f"{method} /repos/{{owner}}/{{repo}}/actions/runners/registration-token", params=repo)
        assert refused.is_error
        assert refused.text.startswith("Unknown operation")

    trusted = connect(gitea_server, wire.base_url, user.token, "--allow-secrets")
    assert trusted.call("GET /user/actions/runners/registration-token").json()["token"]


def test_a_hooks_authorization_header_is_cut(assistant: Assistant, repo: dict[str, str], direct: httpx2.Client) -> None:
    config = {"url": "http://127.0.0.1:9/", "content_type": "json"}
    hook = {"type": "gitea", "active": False, "config": config, "authorization_header": "Bearer hush"}
    created = assistant.call("repo_create_hook", params=repo, body=hook)
    listed = assistant.call("repo_list_hooks", params=repo)

    [stored] = direct.get("/repos/{owner}/{repo}/hooks".format(**repo)).json()
    assert stored.pop("authorization_header") == "Bearer hush"
    assert listed.json() == [stored]
    assert "hush" not in created.text
    assert listed.notice["cut"]["fields"] == ["authorization_header"]
    assert "--allow-secrets" in listed.notice["cut"]["note"]

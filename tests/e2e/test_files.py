"""Files and pages on a live Gitea: each chore is one call, and is checked in Gitea itself."""

import base64
import random
import zlib

import pytest

from harness import programs, servers


def chunk(kind, data):
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


# One red pixel.
SCREENSHOT = (
    b"\x89PNG\r\n\x1a\n"
    + chunk(b"IHDR", (1).to_bytes(4) * 2 + bytes([8, 2, 0, 0, 0]))
    + chunk(b"IDAT", zlib.compress(b"\0\xff\0\0"))
    + chunk(b"IEND", b"")
)


@pytest.fixture(scope="module")
def server(gitea_document):
    config = programs.ROOT / "examples/gitea/wholeapi.toml"
    return servers.build(gitea_document, gitea_document.with_name("gitea-example-mcp"), config)


@pytest.fixture(scope="module")
def owner(gitea):
    return gitea.new_user()


@pytest.fixture(scope="module")
def repo(gitea, owner):
    """Plain HTTP on a repository with one issue. It is private, so a download needs the credential."""
    with gitea.direct(owner) as direct:
        direct.post("/user/repos", json={"name": "app", "private": True, "auto_init": True}).raise_for_status()
        direct.base_url = f"{gitea.api_url}/repos/{owner.name}/app"
        direct.post("/issues", json={"title": "It crashes"}).raise_for_status()
        yield direct


@pytest.fixture
def params(owner, repo):
    return {"owner": owner.name, "repo": "app"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def assistant(connect, gitea, server, owner, folder):
    return connect(server, gitea.api_url, owner.token, "--allow-write", "*", "--files", str(folder))


def test_the_screenshot_on_an_issue_is_shown(assistant, repo):
    uuid = repo.post("/issues/1/assets", files={"attachment": ("crash.png", SCREENSHOT)}).json()["uuid"]
    assert assistant.search(query="view the screenshot on an issue")[0] == "attachment_download"

    arguments = {"operation_id": "attachment_download", "params": {"uuid": uuid}, "view": True}
    image = assistant.portal.call(assistant.client.call_tool, "call_operation", arguments).content[0]

    assert (image.type, image.mime_type, base64.b64decode(image.data)) == ("image", "image/png", SCREENSHOT)


def test_a_release_asset_is_saved(assistant, repo, folder):
    content = random.Random(1).randbytes(20 << 20)
    release = repo.post("/releases", json={"tag_name": "v1"}).json()
    uuid = repo.post(f"/releases/{release['id']}/assets", files={"attachment": ("app.zip", content)}).json()["uuid"]

    answer = assistant.call("attachment_download", params={"uuid": uuid}, save_to="app.zip")

    assert answer.json()["size_bytes"] == len(content)
    assert (folder / "app.zip").read_bytes() == content


def test_a_local_file_is_uploaded(assistant, repo, params, folder):
    (folder / "local.png").write_bytes(SCREENSHOT)

    body = {"attachment": {"path": "local.png"}}
    assistant.call("issue_create_issue_attachment", params={**params, "index": 1}, body=body).json()

    [asset] = [asset for asset in repo.get("/issues/1/assets").json() if asset["name"] == "local.png"]
    assert repo.get(asset["browser_download_url"]).content == SCREENSHOT


def test_a_file_is_committed_without_writing_base64(assistant, repo, params, folder):
    (folder / "logo.png").write_bytes(SCREENSHOT)
    files = [
        {"operation": "create", "path": "docs/año.md", "content": {"text": "¡Hola!\n"}},
        {"operation": "create", "path": "logo.png", "content": {"path": "logo.png"}},
    ]

    assistant.call("repo_change_files", params=params, body={"files": files}).json()

    assert (repo.get("/raw/docs/año.md").text, repo.get("/raw/logo.png").content) == ("¡Hola!\n", SCREENSHOT)


def test_pages_reads_a_whole_list_in_one_call(assistant, repo, params):
    for number in range(2, 8):
        repo.post("/issues", json={"title": f"Issue {number}"}).raise_for_status()
        repo.post("/labels", json={"name": f"label {number}", "color": "#ff0000"}).raise_for_status()

    # Issues have a `Link`. Labels have only a total.
    for operation, path, pages in [("issue_list_issues", "/issues", 3), ("issue_list_labels", "/labels", 2)]:
        answer = assistant.call(operation, params={**params, "page": 1, "limit": 3}, pages=100, fields=["id"])

        assert answer.json() == [{"id": it["id"]} for it in repo.get(path, params={"limit": 50}).json()]
        assert (answer.notice["pages"], answer.notice.get("next_page")) == (pages, None)

"""The official client asks its user about a held call."""

import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from harness import assistant, desk, servers
from harness.hosting import access_token

YES = ElicitResult(action="accept", content={"approve": True})


@pytest.fixture
def api():
    with desk.start() as started:
        yield started


class Person:
    def __init__(self, *answers):
        self.answers, self.questions = list(answers), []

    async def __call__(self, _context, question):
        self.questions.append(question.message)
        return self.answers.pop(0)


def on_stdio(api, folder, *options, **client):
    command = [servers.fixture_server(), "--base-url", api.url, "--allow-write", "*", *options]
    return assistant.connected(
        assistant.on_stdio(command, {"FIXTURE": "desk", "WHOLEAPI_STATE_DIR": str(folder)}, **client)
    )


def status(answer):
    return json.loads(answer.text)["status"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_only_a_plain_yes_sends_it(api, tmp_path, mode):
    unticked, empty = (ElicitResult(action="accept", content=content) for content in ({"approve": False}, {}))
    person = Person(ElicitResult(action="cancel"), empty, YES, unticked, ElicitResult(action="decline"))
    with on_stdio(api, tmp_path, mode=mode, elicitation_callback=person) as client:
        assert [status(client.call("delete_contact", params={"id": 7})) for _ in range(2)] == ["pending_approval"] * 2
        assert api.writes == []
        assert client.call("delete_contact", params={"id": 7}).json() == {"said": "status 201"}
        assert [status(client.call("delete_contact", params={"id": id})) for id in (8, 9, 9)] == ["denied"] * 3
        # Its rule does not ask the client.
        assert status(client.call("send_message", body={"text": "Hello"})) == "pending_approval"
    assert person.questions[0] == "Desk: Delete a contact\nThis cannot be undone.\n\nContact: María González (7)"
    assert (person.answers, [sent.target for sent in api.writes]) == ([], ["/contacts/7"])


def test_a_typed_tool_asks_too(api, tmp_path):
    with on_stdio(api, tmp_path, "--tools", "each", elicitation_callback=Person(YES)) as client:
        assert client.use("delete_contact", id=7).json() == {"said": "status 201"}


def test_a_client_that_cannot_ask_is_told_to_wait(api, tmp_path):
    with on_stdio(api, tmp_path) as client:
        assert status(client.call("delete_contact", params={"id": 7})) == "pending_approval"


@pytest.mark.parametrize(
    ("role", "mode", "is_sent"), [("owner", "auto", 1), ("viewer", "auto", 0), ("owner", "legacy", 0)]
)
def test_a_hosted_server_asks_those_who_may_approve_where_the_revision_can(api, host, role, mode, is_sent):
    api.role = role
    server = host(servers.fixture_server(), api.url, "--auth", "oauth", "--allow-write", "*", FIXTURE="desk")
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {access_token(server, 'a-key', 'Contacts')}"}, timeout=60
    )
    transport = streamable_http_client(f"{server.url}/mcp", http_client=http)
    with assistant.connected(Client(transport, mode=mode, elicitation_callback=Person(YES))) as client:
        answer = client.call("delete_contact", params={"id": 7})
    assert (len(api.writes), "approval_url" in answer.text) == (is_sent, not is_sent)

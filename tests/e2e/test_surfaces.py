"""The example of named tools and resources, on the demo API, through the official clients."""

import json
import os
import time

import pytest

from harness import assistant, programs, servers


@pytest.fixture
def example(demo_api, tmp_path):
    """The command and the environment of the server that examples/crm makes."""
    variables = {
        "FIXTURE": "crm_tools",
        "WHOLEAPI_STATE_DIR": str(tmp_path / "state"),
        "WHOLEAPI_CRM_BASE_URL": demo_api,
        "WHOLEAPI_CRM_ENDPOINT_ORIGIN": f"get_order_status={demo_api.removesuffix('/api/v1')}",
        "WHOLEAPI_CRM_TOKEN": "demo-key-ana",
        "WHOLEAPI_CRM_GET_ORDER_STATUS_SECRET": "demo-tracking-secret",
        "WHOLEAPI_CRM_ALLOW_WRITE": "Contacts,Leads,Activities,FAQs",
    }
    return servers.fixture_server(), variables


def test_the_python_client_runs_the_example(example):
    server, variables = example
    with assistant.connected(assistant.on_stdio([server], variables)) as crm:

        def write(action, **arguments):
            return crm.use("write_crm", action=action, **arguments)

        def resource(uri):
            return crm.portal.call(crm.client.read_resource, uri).contents[0].text

        client = write("create_client", name="Marta Vidal").json()["id"]
        write("update_client", contact_id=client, city="Girona").json()
        lead = write("create_lead", contact_id=client, title="A van").json()["id"]
        assert lead in [found["id"] for found in crm.use("new_leads").json()["data"]]
        assert write("move_stage", lead_id=lead, stage="won").json()["stage"] == "won"
        write("add_note", contact_id=client, text="Prefers mornings").json()
        write("schedule_activity", contact_id=client, kind="call", title="Ring", due_at="2030-01-01T09:00:00Z").json()
        assert [found["id"] for found in crm.use("read_crm", action="search", query="Vidal").json()["data"]] == [client]
        assert crm.use("read_crm", action="get", contact_id=client).json()["city"] == "Girona"
        assert "Prefers mornings" in crm.use("read_crm", action="timeline", contact_id=client).text

        faq = write("add_faq", question="Do you deliver?", answer="No").json()["id"]
        write("update_faq", faq_id=faq, answer="On Fridays").json()
        assert "On Fridays" in resource("crm://faqs")
        assert resource("crm://context") == f"{resource('crm://profile')}\n{resource('crm://faqs')}"
        assert not write("delete_faq", faq_id=faq).is_error
        assert "On Fridays" not in resource("crm://faqs")
        assert resource("crm://selling") == (programs.ROOT / "examples/crm/selling.md").read_text()

        order = crm.call("orders_list").json()["data"][0]
        assert crm.use("get_order_status", order_number=order["display_id"]).json()["status"] == order["status"]
        assert crm.use("get_order_status", order_number="none").is_error
        me = crm.use("whoami").json()
        assert (me["user"]["name"], me["workspace"]["id"], me["role"]) == ("Ana Ruiz", "northside", "owner")
        assert me["areas"] == ["Activities", "Contacts", "FAQs", "Leads"]
        before = time.time() * 1000 - 1
        assert before <= crm.use("now").json()["timestamp"] <= time.time() * 1000

    with assistant.connected(assistant.on_stdio([server, "--scopes", "crm:read"], variables)) as reader:
        assert {"read_crm", "write_crm"} & {tool.name for tool in reader.tools()} == {"read_crm"}


def test_the_inspector_runs_the_example(example, tmp_path):
    server, variables = example
    inspector = programs.npm("@modelcontextprotocol/inspector@2.19.0") / ".bin/mcp-inspector"
    settings = [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]

    def inspect(method, *options):
        command = [inspector, "--cli", server, *settings, "--method", method, *options]
        return json.loads(programs.run(command, env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)}))

    listed = {tool["name"] for tool in inspect("tools/list")["tools"]}
    assert listed >= {"read_crm", "write_crm", "get_order_status", "whoami", "now"}
    created = inspect("tools/call", "--tool-name", "write_crm", "--tool-arg", "action=create_client", "name=Joan Pla")
    assert json.loads(created["content"][0]["text"])["name"] == "Joan Pla"
    assert len(inspect("resources/list")["resources"]) == 4
    assert inspect("resources/read", "--uri", "crm://context")["contents"][0]["text"].startswith("# Business profile")

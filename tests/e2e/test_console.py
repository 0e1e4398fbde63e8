"""The console in Chromium: what is about to be sent and to whom, and what happened."""

import http.client
import json
import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from harness import browser, desk, programs, servers
from harness.hosting import Application, access_token, authorize

KEY, ANA, OPERATOR = "a-key", "demo-key-ana", "the-operators-own-secret"
OAUTH = ("--auth", "oauth", "--allow-write", "*")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture
def page(chromium):
    with chromium.new_context() as context:
        yield context.new_page()


@pytest.fixture
def api():
    with desk.start() as started:
        yield started


@pytest.fixture
def server(host, api):
    options = [*OAUTH, "--scripts", "--timeout", "7"]
    return host(servers.fixture_server(), api.url, *options, FIXTURE="desk", WHOLEAPI_OPERATOR_SECRET=OPERATOR)


@pytest.fixture
def token(server):
    return access_token(server, KEY, "Messages", "Contacts")


def connect(server, name, *areas, key=KEY, **choices):
    application = Application.register(server, client_name=name)
    return application.redeem(server, authorize(server, application, key, *areas, **choices)).json()["access_token"]


def sign_in(page, url, key=KEY):
    page.goto(url)
    page.get_by_label("API key").fill(key)
    page.get_by_label("API key").press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def hold(server, token, text="Hello", **arguments):
    """The page of a new held message."""
    answer = server.call(token, "send_message", body={"contact_id": 7, "text": text}, **arguments)
    return json.loads(answer.text)["approval_url"]


def press(page, name):
    page.get_by_role("button", name=name).click()


def texts(api):
    return [json.loads(sent.body)["text"] for sent in api.writes]


def rows(page, url, count):
    """The rows of a list, once the log has saved that many."""
    programs.wait_until(lambda: bool(page.goto(url)) and page.locator("tbody tr").count() == count)
    return page.locator("tbody tr")


def test_a_held_call_reads_as_labelled_values(server, token, api, page):
    sign_in(page, hold(server, token, 'Say "hi"\nBye', params={"subjectLine": "Año & más"}))
    assert page.locator(".values dt").all_inner_texts() == ["Subject line", "To", "Text"]
    assert page.locator(".values bdi").all_inner_texts() == ["Año & más", "María González", 'Say "hi"\nBye']
    expect(page.get_by_role("article")).to_contain_text("Asked by Notebook, for Ana")
    expect(page.get_by_text("always needs approval")).to_be_visible()
    expect(page.get_by_text("cannot be undone")).to_have_count(0)
    expect(page.locator("pre")).to_be_hidden()
    page.get_by_text("Exact request").click()
    expect(page.locator("pre")).to_contain_text(f"POST {api.url}/messages?subjectLine=A%C3%B1o")

    page.get_by_role("link", name="Español").click()
    expect(page.locator(".values")).to_contain_text("Para")
    expect(page.get_by_text("siempre requiere aprobación")).to_be_visible()
    page.goto(json.loads(server.call(token, "delete_contact", params={"id": 8}).text)["approval_url"])
    expect(page.get_by_text("Esto no se puede deshacer")).to_be_visible()


def test_a_message_to_a_deleted_contact_is_shown_to_have_failed(crm, page):
    server = crm(*OAUTH)
    token = access_token(server, ANA, "Messages", "Contacts")
    contacts = [server.call(token, "contacts_create", body={"name": f"Person {n}"}).json()["id"] for n in range(4)]
    *_, held = (
        server.call(token, "messages_create", body={"contact_id": id, "channel": "sms", "text": "Hi"})
        for id in contacts
    )
    sign_in(page, json.loads(held.text)["approval_url"], ANA)
    expect(page.get_by_text("already written to three people")).to_be_visible()
    assert not server.call(token, "contact_delete", params={"id": contacts[3]}).is_error
    page.reload()
    expect(page.locator(".values")).to_contain_text("Person 3 No such record exists now")

    press(page, "Approve and send")
    expect(page.get_by_role("status")).to_contain_text("rejected it. It was not done.")
    expect(page.locator(".good")).to_have_count(0)
    expect(page.locator(".values")).to_contain_text("Person 3")
    page.get_by_role("link", name="See the call").click()
    expect(page.get_by_role("article")).to_contain_text("HTTP status400")


def test_each_outcome_is_told_as_it_is(server, token, api, page):
    sign_in(page, f"{server.url}/console")
    outcomes = [(201, "good", "accepted it"), (429, "bad", "It was not done"), (500, "warn", "may or may not")]
    for api.write_status, tone, words in outcomes:
        page.goto(hold(server, token, words))
        press(page, "Approve and send")
        expect(page.locator(f".{tone}[role=status]")).to_contain_text(words)

    api.answering.clear()
    page.goto(hold(server, token))
    press(page, "Approve and send")
    expect(page.locator(".warn[role=status]")).to_contain_text("has not answered yet")
    expect(page.locator(".warn[role=status]")).to_contain_text("No answer has come from Desk. It may or may not")

    page.get_by_role("link", name="Approvals").click()
    page.get_by_role("link", name="Decided").click()
    expect(page.locator("tbody .badge")).to_have_text(["Outcome unknown", "Outcome unknown", "Failed", "Done"])
    expect(rows(page, f"{server.url}/console/activity?outcome=held", 4).locator(".badge")).to_have_text(
        ["Approved"] * 4
    )
    page.goto(f"{server.url}/console/activity?outcome=failure")
    expect(page.locator("tbody .badge")).to_have_text(["Outcome unknown", "Outcome unknown", "Failed"])


def test_a_stale_decision_is_told_that_it_is_too_late(server, token, api, page):
    sign_in(page, hold(server, token))
    stale = page.context.new_page()
    stale.goto(page.url)
    page.get_by_role("button", name="Approve and send").dblclick()
    expect(page.get_by_role("status")).to_contain_text("accepted it")
    expect(page.get_by_role("alert")).to_have_count(0)
    press(stale, "Deny")
    expect(stale.get_by_role("alert")).to_contain_text("Too late")
    assert texts(api) == ["Hello"]


def test_many_calls_are_decided_at_once(server, token, api, page):
    for text in "abc":
        hold(server, token, text)
    sign_in(page, f"{server.url}/console/approvals")
    press(page, "Approve ticked")
    expect(page.get_by_role("alert")).to_contain_text("No call was ticked")
    for box in (0, 2):
        page.get_by_role("checkbox").nth(box).check()
    page.get_by_role("checkbox").first.press("Enter")
    page.get_by_role("button", name="Approve ticked").dblclick()
    expect(page.get_by_role("status")).to_contain_text(["accepted it"] * 2)
    page.get_by_role("link", name="All waiting calls").click()
    expect(page.locator(".values bdi").last).to_have_text("b")
    assert texts(api) == ["a", "c"]


def test_a_scripts_calls_are_shown_and_decided_together(server, token, api, page):
    hold(server, token, "alone")
    code = 'await Promise.all(["a", "b", "c"].map((text) => call("send_message", {body: {text}}))); return "all"'
    stopped = server.use(token, "run_script", code=code)
    sign_in(page, re.findall(r"http://[\w.:]+/console/approvals/\w+", "".join(stopped.blocks))[0])
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(3)
    expect(page.get_by_role("article")).to_have_count(3)
    press(page, "Approve ticked")
    expect(page.get_by_role("status")).to_contain_text(["accepted it"] * 3)
    assert (server.use(token, "run_script", code=code).json(), sorted(texts(api))) == ("all", ["a", "b", "c"])

    page.get_by_role("link", name="Activity").click()
    page.get_by_role("link", name=re.compile("^Script ")).first.click()
    expect(page.get_by_text("the calls of one script")).to_be_visible()
    expect(page.locator("tbody tr").filter(has_not_text="Script ")).to_have_count(0)


def test_revoking_names_one_assistant_and_cancels_its_calls(server, api, page):
    kept, revoked = connect(server, "Kept", "Messages"), connect(server, "Lost laptop", "Messages")
    url = hold(server, revoked)
    sign_in(page, url)
    other = page.context.new_page()
    other.goto(f"{server.url}/console/grants")
    other.get_by_role("button", name="Revoke").first.dblclick(delay=150)
    expect(other.get_by_role("heading")).to_have_text("Revoke Lost laptop?")
    assert server.post(revoked).status_code == 200
    other.get_by_role("button", name="Revoke access").dblclick(delay=150)
    expect(other.get_by_role("status")).to_contain_text("Lost laptop no longer has access")
    assert [server.post(token).status_code for token in (kept, revoked)] == [200, 401]

    later = connect(server, "Later", "Messages")
    press(page, "Approve and send")
    expect(page.get_by_role("alert")).to_contain_text("Too late")
    expect(page.get_by_role("status")).to_contain_text("access ended first")
    assert (hold(server, later) != url, api.writes) == (True, [])
    other.goto(f"{server.url}/console/grants?revoked=Kept&proof=made-up")
    expect(other.get_by_role("status")).to_have_count(0)


def test_a_demoted_person_cannot_approve(server, token, api, page):
    sign_in(page, hold(server, token))
    api.role = None
    press(page, "Approve and send")
    expect(page.get_by_role("main")).to_contain_text("Nothing was sent or changed")
    page.get_by_role("link", name="Go back").click()
    api.role = "viewer"
    press(page, "Approve and send")
    expect(page.get_by_role("heading")).to_have_text("You do not have permission for this")
    assert api.writes == []


def test_connections_tell_assistants_apart(server, page):
    used, _ = connect(server, "Used"), connect(server, "")
    authorize(server, Application.register(server, client_name="Never redeemed"), KEY)
    server.call(used, "read_contact", params={"id": 7})
    sign_in(page, f"{server.url}/console/grants")
    expect(page.get_by_role("heading", level=2)).to_have_text(["Unnamed application (127.0.0.1)", "Used"])
    last_used = page.locator("dt:has-text('Last used') + dd")
    expect(last_used).to_have_text(["Not yet", re.compile(time.strftime("^%Y-", time.gmtime()))])

    page.get_by_role("link", name="Its calls").last.click()
    expect(rows(page, page.url, 1)).to_contain_text("Used")
    page.get_by_role("link", name="Connections").click()
    page.get_by_role("link", name="Its calls").first.click()
    expect(page.get_by_text("No calls match")).to_be_visible()


def test_refused_calls_are_on_record_for_what_they_were(server, api, page):
    reader, unproved = connect(server, "Reader"), connect(server, "Unlucky", key="another-key")
    assert server.call(reader, "delete_contact", params={"id": 7}).text.startswith("Unknown operation")
    server.call(reader, "read_contact", params={"id": "hush"})
    api.role = None
    assert server.post(unproved, "tools/call", {"name": "call_operation"}).status_code == 503
    api.role = "owner"
    sign_in(page, f"{server.url}/console")
    found = rows(page, f"{server.url}/console/activity", 3)
    expect(found).to_contain_text(["could not be checked", "Invalid arguments: params.id", "Not granted"])
    expect(found.first).to_contain_text("Unlucky")
    expect(rows(page, f"{server.url}/console/activity?effect=write", 1)).to_contain_text("Delete a contact")


def test_a_request_whose_body_is_turned_away_is_on_record(server, token, page):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/mcp", headers={"Authorization": f"Bearer {token}", "Content-Length": "99999999"})
        assert connection.getresponse().status == 413
    sign_in(page, f"{server.url}/console")
    rows(page, f"{server.url}/console/activity", 1).get_by_role("link", name="A request that was not read").click()
    expect(page.get_by_role("status")).to_contain_text("turned away with 413")


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_filters_take_parts_and_the_overview_leads_to_failures(crm, page, store, request):
    variables = {"WHOLEAPI_ENCRYPTION_KEY": "the same on every replica"}
    if store == "postgres":
        variables["WHOLEAPI_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    server = crm(*OAUTH, **variables)
    token = access_token(server, ANA)
    for operation, params in [("leads_list", {})] * 3 + [("lead_get", {})] * 2 + [("contact_get", {})]:
        server.call(token, operation, params=params)
    sign_in(page, f"{server.url}/console/grants", ANA)
    page.get_by_role("link", name="Its calls").click()
    rows(page, f"{page.url}&caller=ana+ruiz", 6)
    page.get_by_label("Action").fill("list lead")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(3)

    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".figures dd")).to_have_text(["6", "3", "50 %"])
    assert page.locator(".chart .failures:not([height='0'])").count() in (1, 2)
    expect(page.get_by_role("cell").get_by_role("link")).to_have_text(["Get a lead", "Get a contact"])
    page.get_by_role("link", name="Get a lead").click()
    expect(page.locator("tbody tr")).to_have_count(2)


def test_the_catalogue_is_one_assistants_own(crm, page):
    server = crm(*OAUTH)
    connect(server, "Reader", key=ANA, workspace="carmatch")
    connect(server, "Seller", "Contacts", key=ANA)
    sign_in(page, f"{server.url}/console/catalogue", ANA)
    page.get_by_label("Search").fill("add a lead")
    press(page, "Filter")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("Create a lead.*Sales", re.DOTALL))
    page.get_by_role("link", name="Create a lead").click()
    expect(page.get_by_role("row", name="contact_id")).to_contain_text("Required")
    contract = page.url

    page.go_back()
    page.get_by_label("Assistant").select_option(label="Reader · Ana Ruiz (CarMatch)")
    press(page, "Filter")
    expect(page.get_by_role("link", name="Create a lead")).to_have_count(0)
    expect(page.get_by_role("link", name="List leads")).to_be_visible()
    reader = page.get_by_label("Assistant").input_value()
    assert page.goto(f"{contract.split('?')[0]}?of={reader}").status == 404


def test_no_page_is_a_dead_end(server, token, page):
    assert page.goto(server.url).status == 200
    expect(page.get_by_text(f"{server.url}/mcp")).to_be_visible()
    assert page.goto(f"{server.url}/no/such/page").status == 404
    page.get_by_role("link", name="Open the console").click()
    sign_in(page, page.url)

    for route, status, step in [
        ("approvals/0123456789ab", 404, "Use another account"),
        ("approvals?from=minus", 400, "Open the console"),
    ]:
        assert page.goto(f"{server.url}/console/{route}").status == status
        expect(page.get_by_text("Nothing was sent or changed")).to_be_visible()
        expect(page.get_by_role("link", name=step)).to_be_visible()

    page.goto(url := hold(server, token))
    page.context.clear_cookies()
    press(page, "Deny")
    expect(page.get_by_role("heading")).to_have_text("This page has expired")
    page.get_by_role("link", name="Go back").click()
    sign_in(page, page.url)
    assert page.url == url


def test_a_server_without_a_console_has_a_start_page(host, api):
    port = programs.free_port()
    options = ["--auth", "key", "--public-url", f"http://127.0.0.1:{port}/desk"]
    server = host(servers.fixture_server(), api.url, *options, port=port, FIXTURE="desk")
    assert all("/desk/mcp" in server.http.get(path).text for path in ("/", "/desk", "/desk/"))
    assert server.http.get("/desk/console/style.css").status_code == 200
    assert 'href="/desk/"' in server.http.get("/desk/console").text


# Each word of a cell that lies on more than one line.
BROKEN_WORDS = """() => [...document.querySelectorAll("td, th, dd, dt")].flatMap((cell) => {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
})"""


def test_text_keeps_its_direction_and_its_words(server, api, page):
    api.contacts["7"] = "Mar\u202eía"
    token = connect(server, "Note\u2067book", "Messages")
    url = hold(server, token, "to\u202egpj.exe")
    server.call(token, "no\u202ething " + "with a long name " * 6)
    sign_in(page, url)
    expect(page.locator(".values")).to_contain_text(r"to\u{202e}gpj.exe")
    call = rows(page, f"{server.url}/console/activity", 2).get_by_role("link").first.get_attribute("href")
    routes = [call, *(f"/console/{name}" for name in ("activity", "overview", "approvals", "grants", "catalogue"))]
    for width in (360, 720):
        page.set_viewport_size({"width": width, "height": 800})
        for route in routes:
            assert not re.search("[\u202a-\u202e\u2066-\u2069]", page.goto(f"{server.url}{route}").text()), route
            assert page.evaluate(BROKEN_WORDS) == [], route
            assert page.evaluate("document.documentElement.scrollWidth") <= width, route

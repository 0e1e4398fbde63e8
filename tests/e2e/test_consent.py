"""The consent pages in Chromium, on the demo API: each says what is so, and none is a dead end."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from harness import browser, programs, servers, tls
from harness.hosting import Application, minutes_later, query_of

ANA, BEN = "demo-key-ana", "demo-key-ben"
OAUTH = ("--auth", "oauth", "--allow-write", "*")
PHONE = {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport=PHONE) as context:
        yield context.new_page()


@pytest.fixture
def server(crm):
    return crm(*OAUTH)


def begin(page, server, *boxes, redirect=None, **query):
    """Opens the consent page. The server's own probe stands in for the application's address."""
    application = Application.register(server, redirect_uris=[redirect or f"{server.url}/healthz"])
    page.goto(str(httpx2.URL(f"{server.url}/authorize", params=application.request(**query))))
    for box in boxes:
        page.get_by_role("checkbox", name=box).check()
    return application


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def enter_key(page, key):
    with page.expect_navigation():
        page.locator("#key").fill(key)
        page.keyboard.press("Enter")


def tokens_of(application, server, page):
    return application.redeem(server, query_of(page.url)["code"]).raise_for_status().json()


def test_what_the_role_does_not_allow_is_said_before_anything_is_granted(server, page):
    application = begin(page, server, "Messages", "Refunds", "Settings")
    enter_key(page, BEN)
    expect(page.get_by_role("heading")).to_have_text("Connect Notebook")
    expect(page.get_by_role("status")).to_have_text("It will get less than you ticked.")
    expect(page.get_by_role("listitem")).to_contain_text(
        [
            "It can make changes in Messages.",
            "It cannot make changes in Refunds. Your role does not allow them.",
            "It can make some changes in Settings. Your role allows only this: Add a frequently asked question",
        ]
    )
    press(page, "Allow")
    assert tokens_of(application, server, page)["scope"] == "read write:messages write:faqs"


def test_each_workspace_shows_what_it_gives_and_the_last_step_can_be_cancelled(server, page):
    begin(page, server, "Refunds")
    enter_key(page, ANA)
    expect(page.locator("label", has_text="Northside Motors")).to_contain_text("It can make changes in Refunds")
    expect(page.locator("label", has_text="CarMatch")).to_contain_text("It cannot make changes in Refunds")
    press(page, "Try again with other boxes or another account")
    expect(page.get_by_role("checkbox", checked=True)).to_have_accessible_name(re.compile("Refunds"))
    enter_key(page, ANA)
    press(page, "Cancel")
    assert query_of(page.url)["error"] == "access_denied"


def test_a_box_promises_no_more_than_allow_write(crm, page):
    begin(page, crm("--auth", "oauth", "--allow-write", "leads_create,Messages"))
    expect(page.locator(".choices small")).to_have_text(["Only this: Create a lead", "Write to customers in your name"])
    page.get_by_text("See every action").click()
    expect(page.locator("details li")).to_have_text(["Create a lead", "Send a message to a customer"])


def test_a_wrong_key_is_reported_at_its_field_and_back_works(server, page):
    application = begin(page, server, "Sales")
    for typo in ["demo-key-bem", "demo-key-beñ"]:
        enter_key(page, typo)
        expect(page.get_by_role("alert")).to_contain_text("did not accept that key, so nothing was connected")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(page.locator("#key")).to_be_in_viewport(ratio=1)
    enter_key(page, f" {ANA}\u200b")
    page.get_by_role("radio", name="CarMatch").check()
    press(page, "Allow")
    assert "write:leads" in tokens_of(application, server, page)["scope"]

    page.go_back()
    expect(page.get_by_role("radio")).to_have_count(2)
    page.go_back()
    expect(page.get_by_role("checkbox", name="Sales")).to_be_checked()


def test_a_refusal_or_an_outage_keeps_the_form(host, teams, page):
    server = host(servers.fixture_server(), teams.url, *OAUTH, FIXTURE="teams_untold")
    begin(page, server, "Payments")
    for status, words in [(403, "Use a key with more permissions"), (500, "nothing was done. Try again")]:
        teams.identity_answer = status, {}
        enter_key(page, "a-key")
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_role("checkbox", name="Payments")).to_be_checked()


def test_cancelling_after_allowing_ends_the_access_and_says_so(server, page):
    other = begin(page, server)
    enter_key(page, BEN)
    others_token = tokens_of(other, server, page)["access_token"]
    application = begin(page, server)
    enter_key(page, BEN)
    token = tokens_of(application, server, page)["access_token"]

    page.go_back()
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("You have already allowed this")
    press(page, "Cancel")
    expect(page.get_by_role("heading")).to_have_text("Access ended")
    assert [server.post(shown).status_code for shown in (token, others_token)] == [401, 200]
    page.get_by_role("link", name="Back to Notebook").click()
    page.wait_for_url(re.compile("error=access_denied"))


def test_a_page_that_was_left_open_still_leads_somewhere(crm, server, page):
    to_cancel = page.context.new_page()
    for tab in (page, to_cancel):
        begin(tab, server, "Sales")
        enter_key(tab, ANA)
    server.process.terminate()
    server.process.wait()
    crm(*OAUTH, port=server.port, **minutes_later(16))

    press(to_cancel, "Cancel")
    assert query_of(to_cancel.url)["error"] == "access_denied"
    page.get_by_role("radio", name="CarMatch").check()
    press(page, "Allow")
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in expired, so nothing was connected")
    expect(page.get_by_role("checkbox", name="Sales")).to_be_checked()
    enter_key(page, BEN)
    assert "code" in query_of(page.url)


def test_the_language_follows_the_client_and_then_the_person(server, page):
    begin(page, server, "Reembolsos", ui_locales="fr es-MX en")
    enter_key(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("no aceptó esa clave")
    enter_key(page, ANA)
    expect(page.locator("label", has_text="CarMatch")).to_contain_text("Tu rol no los permite")
    expect(page.locator("main")).not_to_contain_text(re.compile("owner|seller"))
    page.get_by_role("radio", name="CarMatch").check()
    press(page, "English")
    expect(page.get_by_role("radio", name="CarMatch")).to_be_checked()

    begin(page, server, "Refunds", ui_locales="es")
    press(page, "Español")
    expect(page.get_by_role("checkbox", checked=True)).to_have_accessible_name(re.compile("Reembolsos"))


def test_a_desktop_applications_scheme_leaves_a_page_that_says_what_happened(crm, page):
    server, opened = crm(*OAUTH, "--allow-redirect-scheme", "notebook"), []
    devtools = page.context.new_cdp_session(page)
    devtools.on("Page.frameRequestedNavigation", lambda event: opened.append(event["url"]))
    devtools.send("Page.enable")
    application = begin(page, server, redirect="notebook://app/back")
    enter_key(page, BEN)
    expect(page.get_by_role("heading")).to_have_text("Access allowed")
    link = page.get_by_role("link", name="Back to Notebook").get_attribute("href")
    programs.wait_until(lambda: page.title() and link in opened)
    application.redeem(server, query_of(link)["code"]).raise_for_status()


def test_a_request_that_cannot_go_on_says_what_to_do(server, page):
    begin(page, server, client_id="unknown", ui_locales="es")
    expect(page.get_by_role("status")).to_have_text("No se conectó nada.")
    expect(page.get_by_text("añádelo de nuevo")).to_be_visible()
    expect(page.get_by_text("invalid_client")).to_be_hidden()
    page.get_by_role("link", name="English").click()
    expect(page.get_by_role("status")).to_have_text("Nothing was connected.")

    begin(page, server)
    page.context.clear_cookies()
    enter_key(page, BEN)
    expect(page.get_by_role("status")).to_contain_text("This page has changed nothing")
    expect(page.get_by_text("with cookies allowed")).to_be_visible()


def test_behind_an_https_proxy_cookies_are_bound_to_the_host(crm, chromium, tmp_path):
    port = programs.free_port()
    with tls.proxy(tls.Authority(tmp_path), port) as url, chromium.new_context(ignore_https_errors=True) as context:
        server, page = crm(*OAUTH, "--public-url", url, port=port), context.new_page()
        application = Application.register(server, redirect_uris=[f"{url}/healthz"])
        page.goto(str(httpx2.URL(f"{url}/authorize", params=application.request())))
        press(page, "Español")
        enter_key(page, BEN)
        assert query_of(page.url)["iss"] == url
        assert server.post(tokens_of(application, server, page)["access_token"]).status_code == 200

        page.goto(f"{url}/console/grants")
        page.locator("[name=key]").fill(BEN)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("Notebook")
        cookies = {(it["name"].rsplit("-", 1)[0], it["secure"], it["httpOnly"]) for it in context.cookies()}
        assert cookies == {(f"__Host-wholeapi-{name}", True, True) for name in ("browser", "language", "session")}

"""Two replicas that share a real PostgreSQL."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from harness import programs
from harness.hosting import Application, Visitor, access_token, authorize

WRITES = 1000


@pytest.fixture
def replicas(crm, postgres):
    options = ["--auth", "oauth", "--public-url", "http://localhost", "--allow-write", "*", "--rate-limit", "off"]
    shared = {"WHOLEAPI_DATABASE_URL": postgres.new_database(), "WHOLEAPI_ENCRYPTION_KEY": "the same on every replica"}
    return crm(*options, **shared), crm(*options, **shared)


def names_sent(wire):
    return Counter(json.loads(request.body)["name"] for request in wire.requests if request.method == "POST")


def test_no_write_is_sent_twice_though_a_replica_is_killed(replicas, crm_wire):
    doomed, survivor = replicas
    application = Application.register(survivor)
    code = authorize(doomed, application, "demo-key-ana", "Contacts")
    token = application.redeem(survivor, code).json()["access_token"]

    def write(number, replica):
        if (number, replica) == (WRITES // 2, doomed):
            doomed.process.kill()
        try:
            return replica.call(token, "contacts_create", body={"name": str(number)}, idempotency_key=str(number))
        except httpx2.TransportError:
            assert replica is doomed

    with ThreadPoolExecutor(16) as pool:
        calls = [[pool.submit(write, number, replica) for replica in replicas] for number in range(WRITES)]
    sent, unknown = names_sent(crm_wire), 0
    assert max(sent.values()) == 1
    for number, (first, second) in enumerate(calls):
        if second.result().is_error:
            assert "unknown" in second.result().text
            unknown += 1
        else:
            assert sent[str(number)] == 1
            assert first.result() is None or first.result().text == second.result().text
    assert unknown <= 16, "only what the killed replica had in flight is in doubt"
    assert sum(first.result() is not None for first, _ in calls) >= WRITES // 2 - 16
    print(f"{sent.total()} of {WRITES} writes were sent, none twice; {unknown} have an unknown outcome")


def test_replicas_give_one_refresh_token_one_successor(replicas):
    one, other = replicas
    application = Application.register(one)
    first = application.redeem(other, authorize(one, application, "demo-key-ben")).json()["refresh_token"]
    assert "Notebook" in Visitor().sign_in(one, key="demo-key-ben").get("/console/grants").text
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda replica: application.refresh(replica, first).json(), replicas * 2))
    assert [one.post(answer["access_token"]).status_code for answer in answers] == [200] * 4

    [second] = {answer["refresh_token"] for answer in answers}
    token = application.refresh(one, second).json()["access_token"]
    assert application.refresh(other, first).status_code == 400
    assert one.post(token).status_code == 401


def test_nothing_is_let_in_while_postgresql_is_away(replicas, postgres, crm_wire):
    one, other = replicas
    token = access_token(one, "demo-key-ana", "Contacts")
    write = {"name": "call_operation", "arguments": {"operation_id": "contacts_create", "body": {"name": "Zoë"}}}
    postgres.down()
    try:
        for replica in replicas:
            assert replica.post(token, "tools/call", write).status_code == 503
            assert [replica.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        postgres.up()
    assert not names_sent(crm_wire)

    for replica in (other, one):
        programs.wait_until(lambda replica=replica: replica.http.get("/readyz").is_success)
        assert not replica.post(token, "tools/call", write).json()["result"]["isError"]
    assert names_sent(crm_wire) == {"Zoë": 1}

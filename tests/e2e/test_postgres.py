"""PostgreSQL as it is deployed: pooled, shared with an application, behind TLS and passwords, and restarted."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

from harness import postgres as live_postgres
from harness import programs, servers, tls

WRITING = ["--allow-write", "*", "--rate-limit", "off"]


@contextmanager
def api(before_answering=lambda: None):
    """Gives its base URL, and the list of the questions that it has been sent."""
    questions = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            questions.append(json.loads(body)["question"])
            before_answering()
            self.send_response_only(201)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", questions
        server.shutdown()


def ask(server, number):
    body = {"question": str(number), "answer": "So."}
    return server.call(None, "faqs_create", body=body, idempotency_key=f"question {number}")


def fault(url, *options, **variables):
    """What keeps a server from using this store, if anything."""
    command = [servers.pinned_server(), "activity", *options]
    env = {"WHOLEAPI_DATABASE_URL": url, **variables}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False, timeout=60)
    assert bool(done.returncode) == bool(done.stderr)
    return done.stderr


@pytest.mark.parametrize("settings", [[], ["pool_mode = transaction", "default_pool_size = 3"]])
def test_writes_go_once_through_pgbouncer(postgres, host, settings):
    with api() as (base_url, questions), postgres.behind_pgbouncer(postgres.new_database(), *settings) as url:
        replicas = [host(servers.pinned_server(), base_url, *WRITING, WHOLEAPI_DATABASE_URL=url) for _ in range(2)]
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(lambda n: ask(replicas[n % 2], n // 2), range(200)))
    assert [answer.text for answer in answers if answer.is_error] == []
    assert sorted(map(int, questions)) == list(range(100))


def test_a_restart_loses_no_outcome(postgres, host):
    url, is_down = postgres.new_database(), threading.Event()
    with api(lambda: is_down.wait(60)) as (base_url, questions), ThreadPoolExecutor(16) as pool:
        server = host(servers.pinned_server(), base_url, *WRITING, WHOLEAPI_DATABASE_URL=url)
        calls = [pool.submit(ask, server, number) for number in range(16)]
        programs.wait_until(lambda: len(questions) == 16)
        postgres.down()
        is_down.set()
        time.sleep(0.4)
        postgres.up()
        answers = [call.result() for call in calls]
        programs.wait_until(lambda: postgres.query(url, "SELECT COUNT(*) FROM writes WHERE state = 'answered'") == "16")
        for number, answer in enumerate(answers):
            repeat = ask(server, number)
            assert not answer.is_error and not repeat.is_error and repeat.text == answer.text
    assert len(questions) == 16


def test_slow_writes_share_one_renewal(postgres, host):
    url, may_answer = postgres.new_database(), threading.Event()
    with api(lambda: may_answer.wait(60)) as (base_url, questions), ThreadPoolExecutor(16) as pool:
        server = host(servers.pinned_server(), base_url, *WRITING, WHOLEAPI_DATABASE_URL=url)
        calls = [pool.submit(ask, server, number) for number in range(16)]
        programs.wait_until(lambda: len(questions) == 16)
        # `xmin` is the transaction that last wrote a row.
        renewal = "SELECT COUNT(DISTINCT xmin::text) = 1 AND MIN(lease_ends_at - sent_at) > 6000 FROM writes"
        programs.wait_until(lambda: postgres.query(url, renewal) == "t")
        may_answer.set()
        assert not any(call.result().is_error for call in calls)


@pytest.mark.parametrize("table", ["sessions", "formats", "writes"])
def test_an_applications_tables_are_left_alone(postgres, host, table):
    url = postgres.new_database()
    postgres.query(url, f"CREATE TABLE {table} AS SELECT 999 AS version, 0 AS expires_at")
    with api() as (base_url, questions):
        assert not ask(host(servers.pinned_server(), base_url, *WRITING, WHOLEAPI_DATABASE_URL=url), 1).is_error
        assert postgres.query(url, f"SELECT * FROM {table}") == "999|0"
        postgres.query(url, f"DROP TABLE {table}")
        assert not ask(host(servers.pinned_server(), base_url, *WRITING, WHOLEAPI_DATABASE_URL=url), 1).is_error
    assert questions == ["1"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_store_is_upgraded_where_it_is(postgres, version):
    url = postgres.new_database()
    postgres.query(url, "CREATE TABLE customers (); CREATE TABLE formats (version BIGINT PRIMARY KEY)")
    for number in range(1, version + 1):
        files = sorted((programs.ROOT / f"src/store/formats/{number}").iterdir())
        postgres.query(url, "".join(file.read_text() for file in files) + f"INSERT INTO formats VALUES ({number})")
    postgres.query(url, "INSERT INTO activity VALUES ('1', '', '', 'faqs_list', 0, 'ok', 1e15, '{}')")
    assert "faqs_list" in programs.run([servers.pinned_server(), "activity"], env={"WHOLEAPI_DATABASE_URL": url})
    assert postgres.query(url, "SELECT MAX(version) > 2 FROM formats") == "t"


def test_tls_passwords_and_sockets(tmp_path):
    authority = tls.Authority(tmp_path)
    ca, identity, client = str(authority.certificate), authority.issue("localhost"), authority.issue("certified")
    password = "p@ss/w'rd\\ é"
    with live_postgres.start() as postgres:
        users = "CREATE USER certified SUPERUSER; CREATE USER me SUPERUSER PASSWORD $$" + password + "$$"
        postgres.query(postgres.url("postgres"), users)
        rules = ["local all all trust", "hostssl all certified all cert", "hostssl all me all scram-sha-256"]
        postgres.restart_with(
            {
                "server.crt": identity.certificate.read_text(),
                "server.key": identity.key.read_text(),
                "ca.crt": authority.certificate.read_text(),
                "postgresql.auto.conf": "ssl = on\nssl_ca_file = 'ca.crt'",
                "pg_hba.conf": "\n".join(rules),
            }
        )

        me = f"me:{quote(password, safe='')}"

        def url(parameters, host="localhost", user=me):
            return f"postgres://{user}@{host}:{postgres.port}/postgres?{parameters}"

        assert [fault(url(mode)) for mode in ("", "sslmode=allow", "sslmode=prefer", "sslmode=require")] == [""] * 4
        assert "no encryption" in fault(url("sslmode=disable"))
        assert "must be disable" in fault(url("sslmode=verify"))
        assert "--ca-cert" in fault(url("sslmode=verify-full"))
        assert "--ca-cert" in fault(url(""), PGSSLMODE="verify-ca")
        assert not fault(url("sslmode=verify-full"), "--ca-cert", ca)
        assert not fault(url(f"sslmode=verify-full&sslrootcert={ca}"))
        assert not fault(url("sslmode=verify-ca", host="127.0.0.1"), "--ca-cert", ca)
        assert "not valid for name" in fault(url("sslmode=verify-full", host="127.0.0.1"), "--ca-cert", ca)

        assert not fault(url("", user="me"), PGPASSWORD=password)
        assert not fault(url(f"sslcert={client.certificate}&sslkey={client.key}", user="certified"))
        refusal = fault(url("", user="me:hunter2"))
        assert "password authentication failed" in refusal and "hunter2" not in refusal

        assert not fault(f"postgres:///postgres?host={postgres.folder}&port={postgres.port}&user=postgres")
        assert not fault(url("", host=quote(str(postgres.folder), safe=""), user="postgres"))

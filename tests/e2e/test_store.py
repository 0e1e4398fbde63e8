"""The store with a live PostgreSQL in place of SQLite. Most of its tests are those of tests/servers, run again."""

import subprocess

from harness import programs, servers
from harness.postgres import Postgres


def test_replay_approvals_activity_and_cursors_hold_in_postgres(postgres: Postgres) -> None:
    url = postgres.new_database()
    safety = ["activity", "approvals", "crashes::after", "faults::upgraded", "model", "replay"]
    safety += ["scripts::repeats", "scripts::resuming", "bounds::long_responses", "bounds::a_write_is_served"]
    areas = [f"safety::{area}" for area in safety]
    command = ["cargo", "test", "--workspace", "--locked", "--test", "servers", "--", "cursors", *areas]
    programs.run(command, cwd=programs.ROOT, env=programs.environment({"TEST_DATABASE_URL": url}))
    assert postgres.query(url, "SELECT COUNT(*) > 20 FROM pg_tables WHERE tablename = 'writes'") == "t"


def test_a_lock_in_postgres_refuses_a_write_and_leaves_nothing_waiting(postgres: Postgres) -> None:
    url = postgres.new_database()
    server = [servers.pinned_server(), "--base-url", f"http://127.0.0.1:{programs.free_port()}", "--allow-write", "*"]
    env = programs.environment({"WHOLEAPI_DATABASE_URL": url})
    programs.run([*server, "activity"], env=env)

    def sessions(waiting_for):
        return postgres.query(url, f"SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = '{waiting_for}'")

    lock = [postgres.bin / "psql", "--command", "LOCK TABLE writes; SELECT pg_sleep(600)", url]
    with programs.running(lock, ready=lambda: sessions("PgSleep") == "1"):
        write = [*server, "call", "faqs_create", "--body", '{"question": "Why?", "answer": "So."}']
        refusal = subprocess.run(write, env=env, capture_output=True, text=True, check=False).stderr
        assert refusal.startswith("Nothing was sent") and "lock timeout" in refusal
        programs.wait_until(lambda: sessions("relation") == "0")
        postgres.query(url, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

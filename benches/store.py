"""Measures what the store adds to a call, with few rows and with many: .ci/python benches/store.py [SERVER]

SERVER is a release build of the pinned document. Without one, it is built first. The store is made under $TMPDIR.
"""

import itertools
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

from api import Api
from harness import programs
from servers import Wholeapi
from sessions import Stdio
from table import Cell, Table

ROWS = [100, 100_000]
CALLS = 500
# Longer than the activity log waits before it saves a batch.
QUIET_SECONDS = 1.5

# Each copies the first row of its table, for the same caller, once for each of `numbers`.
COPIES = [
    """INSERT INTO writes SELECT caller, hex(randomblob(32)), hex(randomblob(32)), attempt, header, state, seen,
       sent_at, lease_ends_at, expires_at, response, no_read_since, whole_size
       FROM (SELECT * FROM writes LIMIT 1), numbers""",
    """INSERT INTO changes SELECT caller, turn - n, hex(randomblob(32)), 1, expires_at, attempt
       FROM (SELECT * FROM changes LIMIT 1), numbers""",
    """INSERT INTO activity (id, caller, name, operation, writes, outcome, expires_at, facts)
       SELECT printf('%022x', n), caller, name, operation, writes, outcome, expires_at, facts
       FROM (SELECT * FROM activity LIMIT 1), numbers""",
]


def main() -> None:
    table = Table(f"The store, in ms as CPU / elapsed. Load average: {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/server").resolve()
        if not sys.argv[1:]:
            programs.run([programs.optimised_wholeapi(), "build", programs.ROOT / "openapi.json", "-o", program])
        api = Api()
        api.start()
        server = Wholeapi(program, api.url)
        for rows in ROWS:
            for what, cell in measure(server, Path(folder, str(rows)), rows).items():
                table.add(what, f"{rows:,} rows", {server.name: cell})
    print(table)


def measure(server: Wholeapi, state: Path, rows: int) -> dict[str, Cell]:
    with Stdio(server.stdio(), state) as session:
        serial = itertools.count()

        def write(n: int) -> object:
            return session.call(*server.call("faqs_create", {}, {"question": f"Why {n}?", "answer": "Because."}))

        def read() -> object:
            return session.call(*server.call("location_get", {"id": "250"}))

        write(next(serial))
        fill(state / "store.sqlite", rows - 1)
        read_cpu, read_elapsed = timed(session, read)
        # The reads that the log still holds are saved now, and nothing else happens.
        unsaved, cpu = 1 + CALLS + rows - count_records(state), session.cpu_seconds()
        time.sleep(QUIET_SECONDS)
        log_cpu = (session.cpu_seconds() - cpu) / unsaved * 1e3
        write_cpu, write_elapsed = timed(session, lambda: write(next(serial)))
        replay = timed(session, lambda: write(1))
    sync = sync_ms(state)
    return {
        "read": (read_cpu, read_elapsed),
        "saving a read's record, later": (log_cpu,),
        "write": (write_cpu, write_elapsed),
        "replay": replay,
        "a write's sync, elapsed": (sync,),
        "write, less a read; elapsed also less the sync": (write_cpu - read_cpu, write_elapsed - read_elapsed - sync),
    }


def timed(session: Stdio, call: Callable[[], object]) -> tuple[float, float]:
    """Mean CPU and median elapsed time of one call, in ms. The first is not timed."""
    call()
    cpu = session.cpu_seconds()
    elapsed = median(elapsed_ms(call) for _ in range(CALLS))
    return (session.cpu_seconds() - cpu) / CALLS * 1e3, elapsed


def elapsed_ms(step: Callable[[], object]) -> float:
    started = time.perf_counter()
    step()
    return (time.perf_counter() - started) * 1e3


def fill(file: Path, rows: int) -> None:
    numbers = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)"
    with closing(sqlite3.connect(file, isolation_level=None)) as store:
        for copy in COPIES:
            store.execute(f"{numbers} {copy}", [rows])
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def count_records(state: Path) -> int:
    with closing(sqlite3.connect(state / "store.sqlite")) as store:
        return int(store.execute("SELECT COUNT(*) FROM activity").fetchone()[0])


def sync_ms(folder: Path) -> float:
    """How long the disk takes to sync a commit's worth of pages."""
    with (folder / "probe").open("wb", buffering=0) as file:

        def sync() -> float:
            file.write(bytes(8 * 4096))
            return elapsed_ms(lambda: os.fsync(file.fileno()))

        return median(sync() for _ in range(100))


if __name__ == "__main__":
    main()

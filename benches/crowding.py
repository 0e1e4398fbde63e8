"""One caller takes all that it can of a hosted server, while a bystander reads and writes.

Each load has a new server, with no rate limit, and is repeated until its time is over.
"""

import asyncio
import json
import multiprocessing
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import api
import documents
import wire
from documents import READ, WRITE, Document
from harness.programs import Command, free_port, say
from plan import Plan
from servers import Call, Wholeapi
from sessions import Failed, Http
from table import markdown_table
from workloads import SERIALS

COLUMNS = ["One caller", "Served", "Turned away", "Peak MiB", "Store, MiB", "Bystander's p99, ms", "Its errors"]
HELD, TREE = "post_letter", "plant_tree"
SMALL, LONG_WRITE, LONG_READ = 250, 10_000_000, 15_000_000
# A depot whose answers take two seconds.
SLOW = f"{SMALL}-2"
BYSTANDERS_PAUSE = 0.005


@dataclass
class Load:
    name: str
    at_once: int
    # The call with this serial number.
    call: Callable[[int], Call]
    launcher: Command = ()


def document(folder: Path) -> Document:
    """The benchmark's two operations, one that needs approval, and one whose body is a recursive `anyOf`."""
    tree = {"$ref": "#/components/schemas/Tree"}
    kinds = [{"type": "object", "properties": {"next": tree, "kind": {"enum": [kind]}}} for kind in "abc"]
    posts = {
        f"/{name}": {"post": {"operationId": name, "requestBody": {"content": {"application/json": {"schema": body}}}}}
        for name, body in [(HELD, {"type": "object"}), (TREE, tree)]
    }
    head = {"openapi": "3.0.3", "info": {"title": "Parcels", "version": "1"}}
    whole = {**head, "paths": {**documents.OWN_PATHS, **posts}, "components": {"schemas": {"Tree": {"anyOf": kinds}}}}
    path = folder / "crowded/crowded.json"
    path.parent.mkdir()
    path.write_text(json.dumps(whole))
    path.with_name("wholeapi.toml").write_text(f'[[approval]]\noperation = "{HELD}"\n')
    return Document("crowded", path, path, {})


def loads(server: Wholeapi) -> list[Load]:
    def read(depot: object) -> Callable[[int], Call]:
        return lambda _: server.call(READ, {"depot": str(depot)})

    def write(depot: object, extra: object = None) -> Callable[[int], Call]:
        parcels = [{"id": 1, "label": "crate", "extra": extra}]
        return lambda serial: server.call(WRITE, {"depot": str(depot)}, {"serial": serial, "parcels": parcels})

    def keyed(serial: int) -> Call:
        tool, arguments = write(LONG_WRITE)(serial)
        return tool, {**arguments, "idempotency_key": str(serial)}

    tree: dict[str, object] = {"kind": "c"}
    for _ in range(25):
        tree = {"next": tree, "kind": "c"}
    return [
        Load("Nothing", 0, read(SMALL)),
        Load("100 reads of 15 MB", 100, read(LONG_READ)),
        Load("Seven 4 MB bodies of small arrays", 7, write(SLOW, [[0]] * 1_000_000)),
        Load("Seven bodies just within the limit on values", 7, write(SLOW, [[0]] * 249_000)),
        Load("Calls of 1 MB that need approval", 8, lambda n: server.call(HELD, {}, {"n": n, "text": "x" * 10**6})),
        Load("Calls that are refused", 32, lambda _: server.call("no_such_operation", {})),
        Load("60 keyed POSTs that answer 10 MB", 60, keyed),
        Load("Sixteen 2 MiB uploads to a slow API", 16, write(SLOW, "x" * 2**21)),
        Load("2,000 slow writes", 2000, write(SLOW)),
        Load("700 slow reads, from a limit of 1,024 files", 700, read(SLOW), ["prlimit", "--nofile=1024:"]),
        Load("A recursive `anyOf`, 25 deep", 8, lambda serial: server.call(TREE, {}, {"next": {**tree, "n": serial}})),
    ]


def run(plan: Plan, built: Path) -> None:
    for size in LONG_READ, LONG_WRITE:
        api.answer(size)
    upstream = api.Api()
    multiprocessing.get_context("fork").Process(target=upstream.serve_forever, daemon=True).start()
    server = Wholeapi(built, upstream.url)
    rows = [[load.name, *measure(plan, server, load)] for load in loads(server)]
    print(markdown_table("One greedy caller", COLUMNS, rows), flush=True)


def measure(plan: Plan, server: Wholeapi, load: Load) -> list[str]:
    say(f"Crowding: {load.name}")
    port, forks = free_port(), multiprocessing.get_context("fork")
    with Http([*load.launcher, *server.for_keys(port)], port) as session:
        results, sender = forks.Pipe(duplex=False)
        at_once, seconds = min(load.at_once, plan.count(load.at_once)), plan.crowded_seconds * plan.scale
        greedy = forks.Process(target=lambda: sender.send(asyncio.run(crowd(port, load, at_once, seconds))))
        greedy.start()
        latencies, errors = stand_by(session, server, greedy.is_alive)
        sender.close()
        served: Counter[bool] = results.recv()
        stored = sum(file.stat().st_size for file in Path(session.folder.name).iterdir()) / 2**20
        figures = [served[True], served[False], session.resident_mib("VmHWM"), stored]
    return [*(f"{figure:,.0f}" for figure in figures), wire.p99_ms(latencies), str(errors)]


def stand_by(session: Http, server: Wholeapi, goes_on: Callable[[], bool]) -> tuple[list[float], int]:
    """A notice counts as an error too, since it says that an outcome is not on record."""
    latencies, errors, params = [], 0, {"depot": str(SMALL)}
    while goes_on():
        for call in server.call(READ, params), server.call(WRITE, params, {"serial": next(SERIALS)}):
            time.sleep(BYSTANDERS_PAUSE)
            started = time.perf_counter()
            try:
                errors += len(session.call(*call)) - 1
            except (Failed, OSError, ValueError):
                errors += 1
            latencies.append(time.perf_counter() - started)
    return latencies, errors


async def crowd(port: int, load: Load, at_once: int, seconds: float) -> Counter[bool]:
    """How many calls were served, and how many were not."""

    async def call(message: bytes) -> bool:
        connection = await asyncio.open_connection("127.0.0.1", port)
        try:
            head, body = await wire.exchange(connection, "greedy", message)
        finally:
            connection[1].close()
        return head.startswith(b"http/1.1 200") and b'"isError":false' in body

    served: Counter[bool] = Counter()
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        messages = [wire.message(load.call(next(SERIALS))) for _ in range(at_once)]
        served.update(await asyncio.gather(*map(call, messages)) if messages else await asyncio.sleep(seconds, []))
    return served

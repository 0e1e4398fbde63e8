"""Many clients at once over HTTP, beside the peers that serve it.

Each client has its own key and connection, and calls as fast as it is answered. Every answer is 1 kB, and is checked.
The clients, the API and the server share the machine's cores.
"""

import asyncio
import json
import multiprocessing
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import api
import documents
import peers
import wire
from documents import READ, WRITE, Document
from harness.programs import Command, free_port, say
from plan import Plan
from servers import Call, Fastmcp, Mcpify, Wholeapi
from sessions import Http
from table import markdown_table
from workloads import SERIALS

RMCP_OPENAPI = "rmcp-openapi-server"
CLIENTS = 256
SIZE = 1000
PATIENCE = 30
PARAMS = {"depot": str(SIZE)}
# Stands in a call for a number that is new each time.
SERIAL = "SERIAL"
COLUMNS = ["", "Seconds", "Calls a second", "Errors", "p99, ms", "CPU ms a call", "Most MiB in each fifth"]


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    memory: list[float] = field(default_factory=list)


def run(plan: Plan, document: Document, built: Path) -> None:
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(serve_api(listener)), daemon=True).start()
    clients, rows = plan.count(CLIENTS), []
    for name, command, call, seconds in cases(plan, document, built, f"http://127.0.0.1:{listener.getsockname()[1]}"):
        say(f"Loading {name}")
        rows.append([name, *measure(command, call, clients, seconds * plan.scale)])
    print(markdown_table(f"{clients} clients, {document}", COLUMNS, rows), flush=True)


def cases(plan: Plan, document: Document, built: Path, url: str) -> Iterator[tuple[str, Command, Call, float]]:
    """Each command has its port last, alone or after an address."""
    ours = Wholeapi(built, url)
    write = ours.call(WRITE, PARAMS, {"serial": SERIAL, "parcels": api.parcels(250)})
    for what, call, seconds in ("reads", ours.call(READ, PARAMS), plan.long_seconds), ("writes", write, plan.seconds):
        yield f"{ours.name}, {what}", ours.for_keys(free_port()), call, seconds
    if RMCP_OPENAPI not in plan.without:
        # It reads neither schemas that refer to themselves nor a path's parameters, so it gets one plain operation.
        own: dict[str, Any] = documents.OWN_PATHS
        paths = {path: {"get": item["get"] | {"parameters": item["parameters"]}} for path, item in own.items()}
        bare = document.path.with_name("bare.json")
        bare.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "Parcels", "version": "1"}, "paths": paths}))
        command: Command = [peers.from_crates_io(RMCP_OPENAPI, "0.32.1"), bare, "--base-url", url]
        yield f"{RMCP_OPENAPI}, reads", [*command, "--port", str(free_port())], (READ, PARAMS), plan.seconds
    for peer in Mcpify(document.path, url), Fastmcp(document.path, url):
        if peer.name not in plan.without:
            yield f"{peer.name}, reads", peer.http(free_port()), peer.call(READ, PARAMS), plan.seconds


def measure(command: Command, call: Call, clients: int, seconds: float) -> list[str]:
    port, tally = int(str(command[-1]).rpartition(":")[2]), Tally()
    with Http(command, port) as session:

        async def watch_memory() -> None:
            for _ in range(50):
                await asyncio.sleep(seconds / 50)
                tally.memory.append(session.resident_mib())

        async def crowd() -> None:
            callers = (keep_calling(port, f"key-{n}", call, started + seconds, tally) for n in range(clients))
            await asyncio.gather(watch_memory(), *callers)

        cpu, started = session.cpu_seconds(), time.monotonic()
        asyncio.run(crowd())
        elapsed, cpu = time.monotonic() - started, session.cpu_seconds() - cpu
    calls = len(tally.latencies)
    memory = ", ".join(f"{max(tally.memory[start : start + 10]):.0f}" for start in range(0, 50, 10))
    cost = f"{cpu * 1000 / calls:.2f}" if calls else ""
    return [f"{seconds:g}", f"{calls / elapsed:,.0f}", str(tally.errors), wire.p99_ms(tally.latencies), cost, memory]


async def keep_calling(port: int, key: str, call: Call, until: float, tally: Tally) -> None:
    """One client. It connects again whenever the server closes the connection."""
    message, blank = wire.message(call), json.dumps(SERIAL).encode()
    last_record = api.parcels(SIZE)[-1]["code"].encode()
    connection = None
    while (started := time.monotonic()) < until:
        try:
            async with asyncio.timeout(PATIENCE):
                connection = connection or await asyncio.open_connection("127.0.0.1", port)
                head, answer = await wire.exchange(connection, key, message.replace(blank, b"%d" % next(SERIALS)))
        except (OSError, EOFError):
            head, answer = b"", b""
        if last_record in answer and b"first_sent_at" not in answer:
            tally.latencies.append(time.monotonic() - started)
        else:
            tally.errors += 1
        if connection and (not head.startswith(b"http/1.1") or b"connection: close" in head):
            connection[1].close()
            connection = None


async def serve_api(listener: socket.socket) -> None:
    """Gives one answer to everything. The API of the other benchmarks is too slow for this one."""
    body = api.answer(SIZE)
    response = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)

    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            assert isinstance(transport, asyncio.WriteTransport)
            self.transport = transport

        def data_received(self, data: bytes) -> None:
            self.transport.write(response * data.count(b"\r\n\r\n"))

    server = await asyncio.get_running_loop().create_server(Connection, sock=listener, backlog=4096)
    await server.serve_forever()

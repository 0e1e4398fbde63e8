"""Many clients at once over HTTP, beside the peers that serve it: .ci/python benches/load.py

Each client has its own key and connection, and reads 1 kB from an API on loopback as fast as it is
answered. Every answer is checked. The clients, the API and the server share the machine's cores.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import socket
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import api
import documents
import peers
from harness import programs
from harness.programs import Command, free_port
from servers import Call, Fastmcp, Mcpify, Wholeapi
from sessions import REVISION, Http

SIZE = 1000
PATIENCE = 30


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    # MiB, once a second.
    memory: list[float] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=256)
    parser.add_argument("--seconds", type=int, default=300, help="for wholeapi")
    parser.add_argument("--peer-seconds", type=int, default=30, help="0 leaves the peers out")
    arguments = parser.parse_args()

    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(serve_api(listener)), daemon=True).start()
    api_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        document, built = documents.resized(documents.default(), "small", Path(folder)), Path(folder) / "server"
        programs.run([programs.optimised_wholeapi(), "build", document.path, "-o", built])
        print(f"{arguments.clients} clients, {document}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
        print("| | Seconds | Calls a second | Errors | p99, ms | CPU ms a call | Most MiB in each fifth |")
        print("|--|--:|--:|--:|--:|--:|--:|")

        params, port = {"depot": str(SIZE)}, free_port()
        ours = Wholeapi(built, api_url)
        command = [*ours.http(port), "--auth", "key"]
        measure(ours.name, command, port, ours.call(documents.READ, params), arguments.clients, arguments.seconds)
        if not (seconds := arguments.peer_seconds):
            return
        for peer in Mcpify(document.path, api_url), Fastmcp(document.path, api_url):
            port = free_port()
            measure(peer.name, peer.http(port), port, peer.call(documents.READ, params), arguments.clients, seconds)
        program, port = peers.from_crates_io("rmcp-openapi-server", "0.32.1"), free_port()
        # It reads neither schemas that refer to themselves nor a path's parameters, so it gets one plain operation.
        paths = {path: {"get": item["get"] | {"parameters": item["parameters"]}} for path, item in own_paths()}
        bare = Path(folder) / "bare.json"
        head = {"openapi": "3.1.0", "info": {"title": "Parcels", "version": "1"}}
        bare.write_text(json.dumps({**head, "paths": paths}))
        command = [program, bare, "--base-url", api_url, "--port", str(port)]
        measure(program.name, command, port, (documents.READ, params), arguments.clients, seconds)


def own_paths() -> list[tuple[str, Any]]:
    return list(documents.OWN_PATHS.items())


def measure(name: str, command: Command, port: int, call: Call, clients: int, seconds: int) -> None:
    params = {"name": call[0], "arguments": call[1]}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    tally = Tally()
    with Http(command, port) as session:

        async def watch_memory() -> None:
            while time.monotonic() < started + seconds:
                await asyncio.sleep(1)
                tally.memory.append(session.resident_mib())

        async def crowd() -> None:
            callers = (keep_calling(port, f"key-{n}", body, started + seconds, tally) for n in range(clients))
            await asyncio.gather(watch_memory(), *callers)

        started, cpu = time.monotonic(), session.cpu_seconds()
        asyncio.run(crowd())
        elapsed, cpu = time.monotonic() - started, session.cpu_seconds() - cpu
    calls, fifth = len(tally.latencies), len(tally.memory) // 5
    memory = ", ".join(f"{max(tally.memory[n * fifth : (n + 1) * fifth]):.0f}" for n in range(5))
    figures = f"0 | {tally.errors} | |"
    if calls:
        p99 = sorted(tally.latencies)[calls * 99 // 100] * 1000
        figures = f"{calls / elapsed:,.0f} | {tally.errors} | {p99:,.0f} | {cpu * 1000 / calls:.2f}"
    print(f"| {name} | {seconds} | {figures} | {memory} |", flush=True)


async def keep_calling(port: int, key: str, body: str, until: float, tally: Tally) -> None:
    """One client. It connects again whenever the server closes the connection."""
    request = (
        f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {key}\r\n"
        f"Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: {REVISION}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
    last_record = api.parcels(SIZE)[-1]["code"].encode()
    connection = None
    while (started := time.monotonic()) < until:
        try:
            async with asyncio.timeout(PATIENCE):
                connection = connection or await asyncio.open_connection("127.0.0.1", port)
                connection[1].write(request)
                head, answer = await read_response(connection[0])
        except (OSError, EOFError):
            head, answer = b"", b""
        if last_record in answer:
            tally.latencies.append(time.monotonic() - started)
        else:
            tally.errors += 1
        if connection and (not head.startswith(b"http/1.1") or b"connection: close" in head):
            connection[1].close()
            connection = None


async def read_response(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if length := head.partition(b"content-length:")[2]:
        return head, await reader.readexactly(int(length.split(maxsplit=1)[0]))
    return head, await (reader.readuntil(b"\r\n0\r\n\r\n") if b"chunked" in head else reader.read())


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


if __name__ == "__main__":
    main()

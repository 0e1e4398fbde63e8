"""The API behind the servers. It is on loopback, and a depot's name is the size of its answer in bytes.

After a dash, the name has the seconds that the answer takes.
"""

import contextlib
import functools
import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

FIRST_WRITE = 2_000_000
WORDS = ["crate", "fragile", "río", "north", 'a "gift"', "spare parts", "返品", "books", "keep dry", "line\nbreak"]


@functools.cache
def parcels(size: int) -> list[dict[str, Any]]:
    """Seeded records that take about `size` bytes as JSON."""
    draw = random.Random(size)
    return [
        {
            "id": draw.randrange(10**9),
            "label": " ".join(draw.choices(WORDS, k=9)),
            "code": f"PX-{draw.randrange(10**6)}",
            "state": draw.choice(["packed", "sent", "lost"]),
            "weight": round(draw.uniform(0, 30), 2),
            "tags": draw.sample(WORDS, 3),
            "to": {"city": draw.choice(WORDS), "signed": draw.random() < 0.5},
        }
        for _ in range(max(1, size // 250))
    ]


@functools.cache
def answer(size: int) -> bytes:
    return json.dumps({"parcels": parcels(size)}, ensure_ascii=False, separators=(",", ":")).encode()


class Api(ThreadingHTTPServer):
    """`requests` counts what has arrived."""

    request_queue_size = 4096

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = 0

    def start(self) -> None:
        """Serves until the benchmark ends."""
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Api

    def handle(self) -> None:
        # A server hangs up on an answer that it has no room for.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self.reply("200 OK")

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.reply("201 Created")

    def reply(self, status: str) -> None:
        self.server.requests += 1
        size, _, delay = (self.path.split("/")[2] if self.path.startswith("/depots/") else "1").partition("-")
        if delay:
            time.sleep(float(delay))
        body = answer(int(size))
        head = f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        # One packet for a short answer, and no copy of a long one.
        self.wfile.write(head.encode() + body[:FIRST_WRITE])
        if len(body) > FIRST_WRITE:
            self.wfile.write(memoryview(body)[FIRST_WRITE:])

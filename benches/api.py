"""The API behind the servers. It is on loopback, and a depot's name is the size of its answer in bytes."""

import functools
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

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
    """Serves until the benchmark ends. `requests` counts what has arrived."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Api

    def do_GET(self) -> None:
        self.reply("200 OK", answer(int(self.path.split("/")[2])))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.reply("201 Created", b'{"created":true}')

    def reply(self, status: str, body: bytes) -> None:
        self.server.requests += 1
        head = f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)

"""A proxy on loopback that shows what really goes on the wire."""

import http.client
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes


@dataclass
class Recorder:
    base_url: str
    requests: list[Request]


@contextmanager
def recording(base_url: str) -> Iterator[Recorder]:
    """Stands in for the API at `base_url`, and passes each request on unchanged."""
    api = urlsplit(base_url)
    requests: list[Request] = []

    class Handler(BaseHTTPRequestHandler):
        def forward(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            requests.append(Request(self.command, self.path, headers, body))
            with closing(http.client.HTTPConnection(api.netloc, timeout=60)) as connection:
                connection.request(self.command, self.path, body or None, headers)
                response = connection.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in {"connection", "transfer-encoding"}:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Recorder(f"http://127.0.0.1:{server.server_port}{api.path}", requests)
        finally:
            server.shutdown()

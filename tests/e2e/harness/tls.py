"""A private certificate authority, and an HTTPS API and proxy on loopback that it vouches for."""

import asyncio
import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@dataclass
class Identity:
    certificate: Path
    key: Path


class Authority:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.certificate = self.sign("ca", self.key, x509.BasicConstraints(ca=True, path_length=None)).certificate

    def issue(self, name: str) -> Identity:
        names = x509.SubjectAlternativeName([x509.DNSName(name)])
        return self.sign(name, ec.generate_private_key(ec.SECP256R1()), names)

    def sign(
        self, name: str, key: ec.EllipticCurvePrivateKey, extension: x509.ExtensionType, age: timedelta = timedelta()
    ) -> Identity:
        now = datetime.now(UTC) - age
        certificate = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=ca"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(hours=1),
            not_valid_after=now + timedelta(hours=1),
        )
        signed = certificate.add_extension(extension, critical=False).sign(self.key, hashes.SHA256())
        files = Identity(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        files.certificate.write_bytes(signed.public_bytes(Encoding.PEM))
        files.key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        return files


class WhoIsCalling(BaseHTTPRequestHandler):
    """Answers with the name in the client's certificate."""

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        peer = self.connection.getpeercert()
        body = json.dumps({"client": peer and peer["subjectAltName"][0][1]}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer


@contextmanager
def https_api(
    authority: Authority,
    host: str = "localhost",
    clients: ssl.VerifyMode = ssl.CERT_NONE,
    identity: Identity | None = None,
) -> Iterator[int]:
    """The port of an API whose certificate is `identity`, or else one for `host`."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority.certificate)
    identity = identity or authority.issue(host)
    context.load_cert_chain(identity.certificate, identity.key)
    context.verify_mode = clients
    with ThreadingHTTPServer(("127.0.0.1", 0), WhoIsCalling) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def proxy(authority: Authority, port: int) -> Iterator[str]:
    """The URL of a proxy that ends TLS, and passes the bytes on to `port`."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    identity = authority.issue("localhost")
    context.load_cert_chain(identity.certificate, identity.key)

    async def pipe(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while chunk := await source.read(65536):
                sink.write(chunk)

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))

    with start_blocking_portal() as portal:
        server = portal.call(lambda: asyncio.start_server(relay, "127.0.0.1", 0, ssl=context))
        try:
            yield f"https://localhost:{server.sockets[0].getsockname()[1]}"
        finally:
            portal.call(server.close)

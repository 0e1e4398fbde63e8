"""HTTPS against OpenSSL: a private CA, client certificates and proxies."""

import json
import socket
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from cryptography import x509

from harness import programs, servers
from harness.tls import Authority, Identity, https_api

READ = ["call", "locations_list"]
WRITE = ["call", "POST /faqs", "--body", '{"question": "Open?", "answer": "Yes."}', "--allow-write", "*"]


@pytest.fixture
def authority(tmp_path: Path) -> Authority:
    return Authority(tmp_path)


def call(port: int, *arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    command: programs.Command = [servers.pinned_server(), "--base-url", f"https://localhost:{port}", *arguments]
    with programs.service_folder() as state:
        variables = {"WHOLEAPI_STATE_DIR": str(state / "state"), **variables}
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=False, timeout=120)


def test_a_private_ca_is_trusted_only_when_given(authority: Authority) -> None:
    with https_api(authority) as port:
        assert "--ca-cert" in call(port, *READ).stderr
        assert call(port, *READ, "--ca-cert", authority.certificate).stdout == '{"client": null}'
        assert call(port, *READ, SSL_CERT_FILE=str(authority.certificate)).stdout == '{"client": null}'


def test_a_certificate_for_another_host_is_refused(authority: Authority) -> None:
    with https_api(authority, host="other.test") as port:
        assert "not valid for name" in call(port, *READ, "--ca-cert", authority.certificate).stderr


@pytest.mark.parametrize(
    ("names", "is_trusted"),
    [
        (["-subj", "/CN=localhost"], True),
        (["-subj", "/CN=box", "-addext", "subjectAltName=DNS:localhost"], True),
        (["-subj", "/CN=box"], False),
        (["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:box"], False),
    ],
)
def test_openssls_self_signed_certificate_is_trusted_for_its_own_host(authority, tmp_path, names, is_trusted):
    own = Identity(tmp_path / "own.pem", tmp_path / "own.key")
    make = [programs.debian("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    programs.run([*make, *names, "-keyout", own.key, "-out", own.certificate])
    with https_api(authority, identity=own) as port:
        assert (call(port, *READ, "--ca-cert", own.certificate).returncode == 0) == is_trusted
        assert "--ca-cert" in call(port, *READ, "--ca-cert", authority.certificate).stderr


def test_a_certificate_that_was_given_still_expires(authority):
    old = authority.sign("localhost", authority.key, x509.BasicConstraints(True, None), age=timedelta(days=1))
    with https_api(authority, identity=old) as port:
        assert "expired" in call(port, *READ, "--ca-cert", old.certificate).stderr


def test_a_client_certificate_is_shown_from_one_file_or_two(authority: Authority, tmp_path: Path) -> None:
    ana, both = authority.issue("ana"), tmp_path / "both.pem"
    both.write_bytes(ana.key.read_bytes() + ana.certificate.read_bytes())
    read: programs.Command = [*READ, "--ca-cert", authority.certificate]
    with https_api(authority, clients=ssl.CERT_REQUIRED) as port:
        assert call(port, *read).returncode == 1
        assert "private key" in call(port, *read, "--client-cert", ana.certificate).stderr
        assert call(port, *read, "--client-cert", both).stdout == '{"client": "ana"}'
        two_files = call(port, *read, "--client-cert", ana.certificate, "--client-key", ana.key)
        assert two_files.stdout == '{"client": "ana"}'


def test_one_certificates_write_is_not_replayed_to_another(authority: Authority, tmp_path: Path) -> None:
    with https_api(authority, clients=ssl.CERT_REQUIRED) as port:
        for name in ["ana", "ben"]:
            client = authority.issue(name)
            shown: programs.Command = ["--client-cert", client.certificate, "--client-key", client.key]
            state = str(tmp_path / "state")
            done = call(port, *WRITE, "--ca-cert", authority.certificate, *shown, WHOLEAPI_STATE_DIR=state)
            assert json.loads(done.stdout) == {"client": name}


def test_a_client_certificate_is_not_lent_to_callers_over_http(authority: Authority) -> None:
    ana = authority.issue("ana")
    shown: programs.Command = ["--client-cert", ana.certificate, "--client-key", ana.key]
    assert "would lend it to anyone" in call(programs.free_port(), "--http", "127.0.0.1:0", *shown).stderr


@contextmanager
def proxy_to(port: int, asked: list[str]) -> Iterator[int]:
    """An HTTP and SOCKS 5 proxy that notes which host is asked for, and always connects to `port`."""

    class Tunnel(StreamRequestHandler):
        def handle(self) -> None:
            if self.rfile.read(1) == b"\x05":
                self.rfile.read(self.rfile.read(1)[0])
                self.wfile.write(b"\x05\x00")
                asked.append(self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode())
                self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            else:
                request_line, *_ = iter(self.rfile.readline, b"\r\n")
                asked.append(request_line.split()[1].decode().split(":")[0])
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", port)) as api:
                threading.Thread(target=pipe, args=[api, self.connection], daemon=True).start()
                pipe(self.connection, api)

    def pipe(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.mark.parametrize(("variable", "scheme"), [("HTTPS_PROXY", "http"), ("all_proxy", "socks5h")])
def test_https_goes_through_a_proxys_tunnel(authority: Authority, variable: str, scheme: str) -> None:
    asked: list[str] = []
    with https_api(authority) as port, proxy_to(port, asked) as proxy:
        done = call(port, *READ, "--ca-cert", authority.certificate, **{variable: f"{scheme}://127.0.0.1:{proxy}"})
    assert (done.stdout, asked) == ('{"client": null}', ["localhost"])

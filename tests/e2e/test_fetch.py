"""A document at a URL: over TLS, built into a server, and followed by a project's weekly workflow."""

import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from harness import programs, servers
from harness.tls import Authority, Identity


def document(*paths):
    operations = {path: {"get": {}} for path in paths}
    return json.dumps({"openapi": "3.1.0", "info": {"title": "Small"}, "servers": [{"url": "v1"}], "paths": operations})


@contextmanager
def site(pages, identity=None, client_ca=None, token=None):
    """The origin of a site with these pages. One whose text is a URL redirects there."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages[self.path]
            is_let_in = not token or self.headers["authorization"] == f"Bearer {token}"
            self.send_response(401 if not is_let_in else 302 if page.startswith("http") else 200)
            self.send_header("location", page if page.startswith("http") else "")
            self.send_header("content-length", str(len(page)))
            self.end_headers()
            self.wfile.write(page.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if identity:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client_ca)
            context.load_cert_chain(identity.certificate, identity.key)
            context.verify_mode = ssl.CERT_REQUIRED if client_ca else ssl.CERT_NONE
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"{'https' if identity else 'http'}://localhost:{server.server_port}"
        finally:
            server.shutdown()


def self_signed(stem, *options):
    """What OpenSSL makes by default, which calls itself a CA."""
    made = Identity(stem.with_suffix(".pem"), stem.with_suffix(".key"))
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    programs.run([*request, "-out", made.certificate, "-keyout", made.key, *options])
    return made


def check(*arguments, **variables):
    return programs.run([servers.wholeapi(), "check", *arguments], env=programs.environment(variables))


def test_a_self_signed_certificate_is_trusted_only_when_given_and_for_its_own_name(tmp_path):
    own, twin = self_signed(tmp_path / "own"), self_signed(tmp_path / "twin")
    with site({"/": document("/a")}, own) as url:
        assert "1 operation served" in check(url, "--ca-cert", own.certificate)
        for options in [[], ["--ca-cert", twin.certificate]]:
            with pytest.raises(programs.Failed, match="with --ca-cert"):
                check(url, *options)
    other = self_signed(tmp_path / "other", "-addext", "subjectAltName=DNS:other.test")
    with site({"/": document("/a")}, other) as url, pytest.raises(programs.Failed, match="not valid for name"):
        check(url, "--ca-cert", other.certificate)


def test_a_private_ca_and_a_client_certificate_which_no_other_origin_is_shown(tmp_path):
    authority = Authority(tmp_path)
    host, client = authority.issue("localhost"), authority.issue("client")
    trust = {"SSL_CERT_FILE": str(authority.certificate)}
    showing = ["--client-cert", client.certificate, "--client-key", client.key]
    with site({"/": document("/a")}, host, authority.certificate) as strict, site({"/": document("/a")}) as plain:
        assert "1 operation served" in check(strict, *showing, **trust)
        with site({"/strict": strict, "/plain": plain}, host) as front:
            with pytest.raises(programs.Failed, match="cannot fetch"):
                check(f"{front}/strict", *showing, **trust)
            with pytest.raises(programs.Failed, match="from HTTPS to plain HTTP"):
                check(f"{front}/plain", **trust)


def test_a_server_built_from_a_url_has_its_address_and_its_document_is_saved(tmp_path):
    pages = {"/api/spec": document("/a"), "/api/v1/a": '"reached"'}
    variables = programs.environment({"WHOLEAPI_SMALL_TOKEN": "hush", "WHOLEAPI_STATE_DIR": str(tmp_path)})
    with site(pages, token="hush") as url:
        build = [servers.wholeapi(), "build", f"{url}/api/spec", "-o", tmp_path / "server"]
        programs.run([*build, "--token-env", "WHOLEAPI_SMALL_TOKEN"], env=variables)
        call = [tmp_path / "server", "--base-url", f"{url}/api/v1", "call", "GET /a"]
        assert programs.run(call, env=variables) == '"reached"'
    assert f"{url}/api/v1".encode() in (tmp_path / "server").read_bytes()
    assert (tmp_path / "server.openapi.json").read_text() == pages["/api/spec"]


def test_the_weekly_workflow_proposes_an_update_with_its_diff(tmp_path):
    project, tools, pages = tmp_path / "small", tmp_path / "tools", {"/spec": document("/a")}
    identity = self_signed(tmp_path / "own")
    tools.mkdir()
    (tools / "wholeapi").symlink_to(servers.wholeapi())
    # These two only note what they are asked. test_project.py runs the real `cargo test`.
    for name in ["gh", "cargo"]:
        (tools / name).write_text(f'#!/bin/sh\necho {name} "$@" >>"{tmp_path}/asked"\n')
        (tools / name).chmod(0o755)
    variables = programs.environment({"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")})
    variables |= {"API_TOKEN": "hush", "API_CA_CERT": identity.certificate.read_text()}
    variables["PATH"] = f"{tools}:{variables['PATH']}"

    def shell(script):
        return programs.run(["bash", "-ec", script], cwd=project, env=variables)

    def week():
        workflow = yaml.safe_load((project / ".github/workflows/update.yml").read_text())
        for step in workflow["jobs"]["update"]["steps"][-2:]:
            shell(step["run"])

    with site(pages, identity, token="hush") as url:
        options = ["--token-env", "API_TOKEN", "--ca-cert", identity.certificate, "--header", "X-Team=it's ${{ a }}"]
        programs.run([servers.wholeapi(), "new", project, "--spec", f"{url}/spec", *options], env=variables)
        programs.run([programs.conda("actionlint=1.7") / "actionlint", *project.glob(".github/workflows/*.yml")])
        assert subprocess.run(["grep", "-rqw", "hush", project], check=False).returncode == 1
        shell("git init -q --bare ../origin; git init -q; git remote add origin ../origin; git add .")
        shell("git -c user.name=A -c user.email=a@example.test commit -qm A")

        week()
        assert not (tmp_path / "asked").exists()
        pages["/spec"] = document("/a", "/new")
        week()
    assert shell("git -C ../origin show api-update:openapi.json") == pages["/spec"]
    assert f"gh pr create --head api-update --title Update the API --body-file {tmp_path}/body.md" in shell(
        "cat ../asked"
    )
    assert "`GET /new`" in (tmp_path / "body.md").read_text()

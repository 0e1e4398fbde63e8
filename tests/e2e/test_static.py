"""A built server in a root of its own: it needs nothing there, and loads nothing that it finds there."""

import fnmatch
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import programs, servers
from harness.tls import Authority, https_api

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's servers are fully static")

READ = ["call", "locations_list"]
WRITE = ["call", "POST /faqs", "--body", '{"question": "Open?", "answer": "Yes."}', "--allow-write", "*"]


@pytest.fixture
def root(tmp_path: Path) -> Path:
    """A folder with the pinned server, in which api.test is loopback."""
    root = tmp_path / "root"
    servers.build(programs.ROOT / "openapi.json", root / "server")
    (root / "etc").mkdir()
    (root / "etc/hosts").write_text("127.0.0.1 api.test\n")
    (root / "etc/resolv.conf").touch()
    return root


def inside(root: Path) -> list[str]:
    enter = [shutil.which("unshare") or programs.missing("unshare"), *([] if programs.IS_ROOT else ["--map-root-user"])]
    if subprocess.run([*enter, "--root=/", "true"], check=False).returncode:
        pytest.skip("this user may not change the root folder")
    return [*enter, f"--root={root}"]


def test_a_built_server_needs_nothing_but_itself(root: Path, tmp_path: Path) -> None:
    authority = Authority(tmp_path)
    with https_api(authority, host="api.test") as port:
        server = [*inside(root), "/server", "--base-url", f"https://api.test:{port}"]
        # Only a server that has found the host and has roots of its own gets as far as this verdict.
        refused = subprocess.run([*server, *READ], env={}, capture_output=True, text=True, check=False)
        assert "UnknownIssuer" in refused.stderr

        shutil.copy(authority.certificate, root)
        assert programs.run([*server, *READ, "--ca-cert", "/ca.pem"], env={}) == '{"client": null}'
        assert programs.run([*server, *WRITE, "--ca-cert", "/ca.pem"], env={"HOME": "/"}) == '{"client": null}'


def test_a_built_server_loads_no_name_service_of_another_glibc(root: Path, demo_api: str) -> None:
    glibc = programs.conda("sysroot_linux-64=2.39").parent / "x86_64-conda-linux-gnu/sysroot/lib64"
    libraries = root / "lib64"
    libraries.mkdir()
    for name in ["libc.so.6", "ld-linux-x86-64.so.2"]:
        shutil.copy(glibc / name, libraries)
    # A real module crashes only between some versions of glibc. This one does whenever it is loaded.
    module = "#include <stdlib.h>\n__attribute__((constructor)) void loaded(void) { abort(); }"
    programs.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", libraries / "libnss_myhostname.so.2"], input=module)
    (root / "etc/nsswitch.conf").write_text("hosts: myhostname files dns\npasswd: myhostname files\n")
    (root / "etc/passwd").write_text("root:x:0:0::/home/ana:/bin/sh\n")

    server = [*inside(root), "/server", "--base-url", demo_api.replace("127.0.0.1", "api.test")]
    variables = {"LD_LIBRARY_PATH": "/lib64", "WHOLEAPI_DEMO_TOKEN": "demo-key-ana"}
    assert "B-2" in programs.run([*server, *READ], env={**variables, "HOME": "/"})
    # Without HOME, the store's place comes from looking up the user.
    assert "Open?" in programs.run([*server, *WRITE], env=variables)
    assert any((root / "home/ana").iterdir())


def test_every_pattern_of_the_linker_script_still_finds_code() -> None:
    """The linker is silent about a pattern that a rename has left empty, and the server just takes more memory."""
    script = (programs.ROOT / "command/src/build/server/layout.ld").read_text()
    patterns = re.findall(r"\.text\.(\*[^\s)]+)", script)
    symbols = programs.run(["nm", "--defined-only", "--format=just-symbols", servers.pinned_server()]).split()
    assert patterns
    assert [pattern for pattern in patterns if not fnmatch.filter(symbols, pattern)] == []

"""Finds or installs real programs, and runs them on loopback for as long as a test needs them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import pytest

ROOT = Path(__file__).resolve().parents[3]
if "WHOLEAPI_CACHE_DIR" not in os.environ:
    raise pytest.UsageError("run these tests with `.ci/python -m pytest`, which sets up their cache folder")
CACHE = Path(os.environ["WHOLEAPI_CACHE_DIR"])

IS_ROOT = os.geteuid() == 0
NOBODY = 65534
# Options of `subprocess` for the programs that refuse to run as root.
UNPRIVILEGED: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}

Command = Sequence[str | Path]


def run(command: Command, **options: Any) -> str:
    """Runs a command to its end and returns its output. If it fails, so does the test, with all that it said."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        pytest.fail(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}", pytrace=False)
    return str(done.stdout)


def missing(what: str) -> NoReturn:
    pytest.fail(f"this test needs {what}", pytrace=False)


def conda(package: str, *options: str) -> Path:
    """The `bin` folder of a conda-forge package, such as `nodejs=24`."""

    def install(prefix: Path) -> None:
        if not shutil.which("micromamba"):
            missing(f"{package} on PATH, or micromamba to install it from conda-forge")
        command = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        run([*command, "--root-prefix", CACHE / "mamba", "--prefix", prefix, *options, package])

    return installed(package, install) / "bin"


def npm(package: str) -> Path:
    """The `node_modules` folder of an npm package, such as `@stoplight/prism-cli@5.14.2`."""

    def install(prefix: Path) -> None:
        if not shutil.which("npm"):
            missing(f"Node.js and npm, to install {package}")
        run(["npm", "install", "--ignore-scripts", "--no-audit", "--cache", CACHE / "npm", "--prefix", prefix, package])

    return installed(package, install) / "node_modules"


def node() -> Path:
    """A Node.js that is new enough for the MCP tools."""
    return conda("nodejs=24") / "node"


def installed(package: str, install: Callable[[Path], None]) -> Path:
    """A package's folder in the cache. An installation that was cut short is made again."""
    prefix = CACHE / "programs" / "".join(letter if letter.isalnum() else "-" for letter in package).strip("-")
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        install(prefix)
        (prefix / "complete").touch()
    return prefix


@contextmanager
def service_folder() -> Iterator[Path]:
    """A temporary folder that an unprivileged program may write to."""
    with tempfile.TemporaryDirectory(prefix="wholeapi-") as folder:
        if IS_ROOT:
            os.chown(folder, NOBODY, NOBODY)
        yield Path(folder)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    return {**os.environ, **(extra or {})}


@contextmanager
def running(command: Command, ready: Callable[[], bool], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a program, waits until it is ready, and ends it afterwards."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while not ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not come up:\n{log.read()}", pytrace=False)
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

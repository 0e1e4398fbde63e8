"""Builds, installs and runs programs, for the tests, the scripts and the benchmarks."""

import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parents[3]
if "WHOLEAPI_CACHE_DIR" not in os.environ:
    raise SystemExit("run this with `.ci/python`, which sets up its cache folder")
CACHE = Path(os.environ["WHOLEAPI_CACHE_DIR"])

IS_ROOT = os.geteuid() == 0
NOBODY = 65534
# Options of `subprocess` for the programs that refuse to run as root.
UNPRIVILEGED: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}

Command = Sequence[str | Path]


class Failed(Exception):
    """A program is missing, or did not do what was asked."""


def say(progress: str) -> None:
    """Standard output is kept for results."""
    print(progress, file=sys.stderr, flush=True)


def run(command: Command, **options: Any) -> str:
    """Runs a command to its end and returns its output. A failure quotes all that it said."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise Failed(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def missing(what: str) -> NoReturn:
    raise Failed(f"this needs {what}")


def cargo_build(name: str, *options: str, env: dict[str, str] | None = None) -> Path:
    """Builds one of the workspace's binaries. A compiler's warning counts as a failure."""
    command = ["cargo", "build", "--bin", name, "--message-format=json", *options]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    messages = [json.loads(line) for line in done.stdout.splitlines()]
    said = [m["message"]["rendered"] for m in messages if m["reason"] == "compiler-message"]
    if done.returncode or said:
        raise Failed("".join(said) or done.stderr)
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


@functools.cache
def optimised_wholeapi() -> Path:
    """$WHOLEAPI, or a release build of this checkout."""
    given = os.environ.get("WHOLEAPI")
    return Path(given).resolve() if given else cargo_build("wholeapi", "--release", "--package=wholeapi-command")


def conda(package: str, *options: str) -> Path:
    """The `bin` folder of a conda-forge package, such as `actionlint=1.7`."""

    def install(prefix: Path) -> None:
        if not shutil.which("micromamba"):
            missing(f"{package} on PATH, or micromamba to install it from conda-forge")
        command = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        run([*command, "--root-prefix", CACHE / "mamba", "--prefix", prefix, *options, package])

    return installed(package, install) / "bin"


def debian(program: str) -> str:
    """A program on PATH, which root installs from the Debian package of the same name."""
    search = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    if not shutil.which(program, path=search) and IS_ROOT and shutil.which("apt-get"):
        run(["apt-get", "update"])
        run(["apt-get", "install", "--yes", "--no-install-recommends", program])
    return shutil.which(program, path=search) or missing(f"{program} on PATH")


def npm(package: str) -> Path:
    """The `node_modules` folder of an npm package, such as `@stoplight/prism-cli@5.14.2`."""

    def install(prefix: Path) -> None:
        if not shutil.which("npm"):
            missing(f"Node.js 26 and npm, to install {package}")
        run(["npm", "install", "--ignore-scripts", "--no-audit", "--cache", CACHE / "npm", "--prefix", prefix, package])

    return installed(package, install) / "node_modules"


def pip(*packages: str) -> Path:
    """The `bin` folder of an environment with these PyPI packages, such as `prefect==3.10.0`."""

    def install(prefix: Path) -> None:
        run([sys.executable, "-m", "venv", "--without-pip", prefix])
        command: Command = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install"]
        run([*command, "--quiet", "--no-cache-dir", "--no-compile", "--disable-pip-version-check", *packages])

    return installed(" ".join(packages), install) / "bin"


def node() -> Path:
    return Path(shutil.which("node") or missing("Node.js 26"))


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
                    raise Failed(f"{command[0]} did not come up:\n{log.read()}")
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

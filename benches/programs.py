"""Builds or installs the programs that are measured. Each is kept in the cache, so only a first run waits."""

import functools
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ["WHOLEAPI_CACHE_DIR"]) / "benches"
PEERS = Path(os.environ.get("PEERS", CACHE / "peers"))

Command = Sequence[str | Path]


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def run(command: Command, cwd: Path | None = None) -> None:
    """Runs a step of the set-up. Standard output is kept for the tables."""
    subprocess.run(command, cwd=cwd, stdout=sys.stderr, check=True)


@functools.cache
def wholeapi() -> Path:
    """$WHOLEAPI, or a release build of this checkout."""
    if given := os.environ.get("WHOLEAPI"):
        return Path(given).resolve()
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    run(["cargo", "build", "--release", "--locked", "--bin", "wholeapi", "--target-dir", target], cwd=ROOT)
    return target / "release/wholeapi"


def openapi_mcp() -> Path:
    return from_crates_io("openapi-mcp", "0.1.1")


def from_crates_io(name: str, version: str) -> Path:
    program = PEERS / name / "bin" / name
    if not program.exists():
        run(["cargo", "install", "--locked", "--root", program.parents[1], f"{name}@{version}"])
    return program


def mcpify() -> Path:
    return from_pypi("mcpify-openapi==1.19.0", "mcpify")


def fastmcp_python() -> Path:
    return from_pypi("fastmcp==4.2.12", "fastmcp").with_name("python")


def from_pypi(requirement: str, name: str) -> Path:
    """The program `name`, in an environment of its own."""
    program = PEERS / name / "bin" / name
    if not program.exists():
        run([sys.executable, "-m", "venv", program.parents[1]])
        run([program.with_name("pip"), "install", "--quiet", requirement])
    return program

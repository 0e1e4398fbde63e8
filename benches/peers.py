"""Installs the peers that wholeapi is measured against. Each is kept in the cache, so only a first run waits."""

import os
import sys
from pathlib import Path

from harness.programs import CACHE, run, say

PEERS = Path(os.environ.get("PEERS", CACHE / "benches/peers"))


def openapi_mcp() -> Path:
    return from_crates_io("openapi-mcp", "0.1.1")


def from_crates_io(name: str, version: str) -> Path:
    program = PEERS / name / "bin" / name
    if not program.exists():
        say(f"Installing {name}")
        run(["cargo", "install", "--locked", "--root", program.parents[1], f"{name}@{version}"])
    return program


def mcpify() -> Path:
    return from_pypi("mcpify-openapi==1.19.0", "mcpify")


def fastmcp_python() -> Path:
    return from_pypi("fastmcp[code-mode]==4.2.12", "fastmcp").with_name("python")


def from_pypi(requirement: str, name: str) -> Path:
    """The program `name`, in an environment of its own."""
    program = PEERS / name / "bin" / name
    if not program.exists():
        say(f"Installing {name}")
        run([sys.executable, "-m", "venv", program.parents[1]])
        run([program.with_name("pip"), "install", "--quiet", requirement])
    return program

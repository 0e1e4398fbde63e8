"""Measures how checking, building and starting grow with a document. Linux only.

.ci/python scripts/scale.py [DOCUMENT ...]

By default it takes GitHub's and Microsoft Graph's documents from APIs.guru's directory.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import corpus
from harness import programs

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "scale", "version": "1"}}
MESSAGES = [
    {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
]


def cost(command: programs.Command) -> str:
    """The CPU time of a command with its children, and the memory of the largest of them."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return f"{usage.ru_utime + usage.ru_stime:.2f} CPU s, {usage.ru_maxrss / 1024:.0f} MiB"


def start(server: Path) -> float:
    """Milliseconds from the start of the process to its answer to `tools/list`."""
    command: programs.Command = [server, "--base-url", "http://127.0.0.1:9"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        print(*map(json.dumps, MESSAGES), sep="\n", file=process.stdin, flush=True)
        answers = [process.stdout.readline() for _ in range(2)]
        elapsed = time.perf_counter() - began
    assert json.loads(answers[1])["result"]["tools"]
    return elapsed * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, nargs="*")
    documents = parser.parse_args().documents or [
        corpus.directory() / name for name in ["github.com/api.github.com.json", "microsoft.com/graph.json"]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        servers = [Path(scratch, f"server{number}") for number in range(len(documents))]
        # The dependencies compile here, and not in the first build that is measured.
        cost([programs.optimised_wholeapi(), "build", programs.ROOT / "openapi.json", "-o", servers[0]])
        for document, server in zip(documents, servers, strict=True):
            print(f"{document.name}: check {cost([programs.optimised_wholeapi(), 'check', document])}")
            built = cost([programs.optimised_wholeapi(), "build", document, "-o", server])
            print(f"{document.name}: build {built}, a server of {server.stat().st_size / 1e6:.1f} MB", flush=True)
        # Taking turns gives each server the same share of whatever else the machine is doing.
        rounds = [[start(server) for server in servers] for _ in range(101)]
        for document, times in zip(documents, zip(*rounds, strict=True), strict=True):
            print(f"{document.name}: start {median(times):.1f} ms")


if __name__ == "__main__":
    main()

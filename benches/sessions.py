"""A running server, and the least MCP client that can time it, on stdio or HTTP."""

import contextlib
import ctypes
import http.client
import itertools
import json
import os
import re
import select
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

from harness.programs import Command

REVISION = "2025-06-18"
# No server may look for updates, or reach the API through a proxy.
ENVIRONMENT = {"PATH": os.environ["PATH"], "FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}


class Failed(Exception):
    """A server did not do what was being timed."""


class Session(ABC):
    """Starts a server with a store of its own, or the one in `state`, and lists its tools."""

    OUTPUT = subprocess.PIPE

    def __init__(self, command: Command, state: Path | None = None) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.ids = itertools.count()
        environment = {**ENVIRONMENT, "WHOLEAPI_STATE_DIR": str(state or self.folder.name)}
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=self.OUTPUT, stderr=subprocess.DEVNULL, env=environment
        )
        try:
            self.connect()
            client = {"name": "benchmark", "version": "1"}
            self.request("initialize", {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client})
            self.exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})
            self.tools = self.request("tools/list", {})["tools"]
        except BaseException:
            self.close()
            raise
        self.start_seconds = time.perf_counter() - started

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def exchange(self, message: dict[str, Any]) -> bytes:
        """Sends a message, and returns the response if it has one."""

    def request(self, method: str, params: dict[str, Any]) -> Any:
        response = self.exchange({"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params})
        if (result := json.loads(response or "{}").get("result")) is None:
            raise Failed(f"{method} got {response[:300]!r}")
        return result

    def call(self, tool: str, arguments: dict[str, Any]) -> list[str]:
        """The text blocks of an answer that is not an error."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        blocks = [block["text"] for block in result["content"]]
        if result.get("isError"):
            raise Failed(f"{tool} answered {str(blocks)[:300]}")
        return blocks

    def cpu_seconds(self) -> float:
        """The server's CPU time to the nanosecond, that of ended threads included. Its children's is in ticks."""
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value) + ticks_below(self.process.pid) / os.sysconf("SC_CLK_TCK")

    def resident_mib(self, figure: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{figure}:\s*(\d+)", status)[0]) / 1024

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def ticks_below(pid: int) -> int:
    """The CPU time of all that a process has started, ended or not."""
    stats: dict[int, list[str]] = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            stats[int(file.parent.name)] = file.read_text().rpartition(")")[2].split()

    def below(pid: int) -> int:
        # See proc_pid_stat(5): the parent, and the user and system times of a process and of its ended children.
        running = (int(stat[11]) + int(stat[12]) + below(child) for child, stat in stats.items() if int(stat[1]) == pid)
        return int(stats[pid][13]) + int(stats[pid][14]) + sum(running)

    return below(pid)


class Stdio(Session):
    def connect(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def exchange(self, message: dict[str, Any]) -> bytes:
        self.input.write(json.dumps(message).encode() + b"\n")
        self.input.flush()
        return self.output.readline() if "id" in message else b""


class Http(Session):
    # Some peers log there, and would stall once a pipe that nobody reads was full.
    OUTPUT = subprocess.DEVNULL

    def __init__(self, command: Command, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        super().__init__(command)

    def connect(self) -> None:
        while self.process.poll() is None:
            try:
                return self.connection.connect()
            except ConnectionRefusedError:
                time.sleep(0.001)
        raise Failed("the server ended before it listened")

    def exchange(self, message: dict[str, Any]) -> bytes:
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "Authorization": "Bearer benchmark",
            "MCP-Protocol-Version": REVISION,
        }
        # A server closes a connection that stands idle while the others have their turn.
        if self.connection.sock and select.select([self.connection.sock], [], [], 0)[0]:
            self.connection.close()
        self.connection.request("POST", "/mcp", json.dumps(message).encode(), headers)
        response = self.connection.getresponse()
        body = response.read()
        is_stream = "event-stream" in response.getheader("Content-Type", "")
        return (b"\n" + body).rpartition(b"\ndata:")[2] if is_stream else body

"""Measures whole chores on a live Gitea, beside FastMCP's code mode: .ci/python benches/chores.py WHOLEAPI

WHOLEAPI is the command that builds Gitea's server. CPU time is that of a server and of all that it starts.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import httpx2

import peers
from harness import chores, gitea, programs
from harness.chores import Chore, Garage
from sessions import Failed, Stdio
from table import OURS, Cell, Table

PEER = "FastMCP"
READ_ROUNDS = 5

EDIT_EACH = """repo = REPO
for i in (await call_tool("list", {**repo, "labels": "%s", "limit": 50}))["result"]:
    await call_tool("edit", {**repo, "index": i["number"], %s})"""
# The same chores in its Python, which has no base64 to edit a file with.
IN_PYTHON = {
    chores.TOP_LABEL.name: """n = {}
for page in range(1, 11):
    for i in (await call_tool("find", {"owner": OWNER, "limit": 30, "page": page}))["result"]:
        for l in i["labels"]:
            n[l["name"]] = n.get(l["name"], 0) + 1
return sorted(n.items(), key=lambda pair: -pair[1])[0]""",
    chores.CLOSE_STALE.name: EDIT_EACH % ("stale", '"state": "closed"'),
    chores.MOVE.name: EDIT_EACH % ("spring", '"milestone": MILESTONE'),
}


def live_seconds(pid: int) -> float:
    """The CPU time of a process's threads, and of its children that are still there."""
    tasks = list(Path(f"/proc/{pid}/task").iterdir())
    own = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9
    return own + sum(live_seconds(int(child)) for task in tasks for child in (task / "children").read_text().split())


def measure(session: Stdio, tool: str, code: str, is_done: Callable[[object], bool]) -> tuple[float, ...]:
    """CPU ms, elapsed ms, and the bytes of the call and its answer. Only ending a server tells what its children took."""

    def of_children() -> float:
        tasks = Path(f"/proc/{session.process.pid}/task").iterdir()
        return sum(live_seconds(int(child)) for task in tasks for child in (task / "children").read_text().split())

    with session:
        before, began = session.cpu_seconds() + of_children(), time.perf_counter()
        blocks = session.call(tool, {"code": code})
        elapsed, children = time.perf_counter() - began, of_children()
        session.process.kill()
        usage = os.wait4(session.process.pid, 0)[2]
    if not is_done(json.loads(blocks[0]) if blocks else None):
        raise Failed(f"{tool} did not do its chore: {blocks}")
    spent = usage.ru_utime + usage.ru_stime + children - before
    return spent * 1e3, elapsed * 1e3, len((code + "".join(blocks)).encode())


def ours(server: Path, api_url: str, garage: Garage, chore: Chore) -> tuple[float, ...]:
    with tempfile.NamedTemporaryFile("w", buffering=1) as token:
        print(garage.user.token, file=token)
        options = ["--scripts", "--allow-write", "*", "--rate-limit", "off"]
        session = Stdio([server, "--base-url", api_url, "--token-file", token.name, *options])
        session.call("call_operation", {"operation_id": "get_version"})
        code = chores.filled(chore.template, garage)
        return measure(session, "run_script", code, lambda answer: chore.is_done(garage, answer))


def theirs(api_url: str, garage: Garage, chore: Chore) -> tuple[float, ...]:
    session = Stdio([peers.fastmcp_python(), Path(__file__).with_name("code_mode.py"), api_url, garage.user.token])
    # Its first script imports what it needs.
    session.call("execute", {"code": 'await call_tool("find", {"limit": 1})'})
    code = chores.filled(IN_PYTHON[chore.name], garage)
    return measure(session, "execute", code, lambda answer: chore.is_done(garage, answer))


def main(wholeapi: str) -> None:
    table = Table("Chores on Gitea, each in one call: CPU ms / elapsed ms / bytes")
    with gitea.start() as live, tempfile.TemporaryDirectory() as folder:
        document, server = Path(folder, "gitea.json"), Path(folder, "server")
        document.write_bytes(httpx2.get(f"{live.url}/swagger.v1.json").content)
        programs.run([wholeapi, "build", document, "-o", server])
        one, other = chores.set_up(live), chores.set_up(live)
        for chore in [chores.TOP_LABEL, chores.CLOSE_STALE, chores.MOVE, chores.EDIT]:
            rounds = range(READ_ROUNDS if chore is chores.TOP_LABEL else 1)
            runs = {OURS: [ours(server, live.api_url, one, chore) for _ in rounds]}
            if chore.name in IN_PYTHON:
                runs[PEER] = [theirs(live.api_url, other, chore) for _ in rounds]
            cells: dict[str, Cell] = {name: tuple(map(median, zip(*each, strict=True))) for name, each in runs.items()}
            table.add(chore.name, "1 call", cells)
    print(table)


if __name__ == "__main__":
    main(*sys.argv[1:])

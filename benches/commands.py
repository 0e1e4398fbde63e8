"""Times whole processes: a server's subcommands, and the commands that read a document."""

import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

import api
import peers
import workloads
from documents import READ, WRITE, Document
from harness import programs
from harness.programs import Command
from servers import Mcpify, Wholeapi
from sessions import ENVIRONMENT, Failed
from table import OURS, Table, bytes_shown


def once(command: Command, status: int = 0, **options: Any) -> tuple[float, float]:
    """CPU and elapsed time in ms, those of the command's own children included."""
    cpu, started = children_cpu(), time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False, **options)
    elapsed = time.perf_counter() - started
    if done.returncode != status:
        raise Failed(f"{command[0]} exited with {done.returncode}: {done.stderr.decode()[-2000:]}")
    return (children_cpu() - cpu) * 1e3, elapsed * 1e3


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def typical(command: Callable[[], Command], status: int = 0, env: Mapping[str, str] = ENVIRONMENT) -> tuple[float, ...]:
    """The medians of as many runs as start within half a second."""
    runs, end = [], time.perf_counter() + 0.5
    while time.perf_counter() < end:
        runs.append(once(command(), status, env=env))
    return tuple(map(median, zip(*runs, strict=True)))


def subcommands(table: Table, server: Wholeapi, document: Document) -> None:
    operation = workloads.sample(document)[0]

    def write(serial: int) -> list[str]:
        body = json.dumps({"serial": serial, "parcels": api.parcels(250)})
        return ["call", WRITE, "--param", "depot=1", "--body", body]

    def read(size: int, *options: str) -> list[str]:
        return ["call", READ, "--param", f"depot={size}", *options]

    with tempfile.TemporaryDirectory() as state:

        def add(what: str, arguments: Callable[[], list[str]]) -> None:
            env = {**ENVIRONMENT, "WHOLEAPI_STATE_DIR": state}
            table.add(what, document, {OURS: typical(lambda: [*server.stdio(), *arguments()], env=env)})

        add("search", lambda: ["search", document.summaries[operation]])
        add("describe", lambda: ["describe", operation])
        add("read", lambda: read(250))
        add(f"read {bytes_shown(1_500_000)} to a file", lambda: read(1_500_000, "--output", f"{state}/answer"))
        add(f"read two fields of {bytes_shown(15_000)}", lambda: read(15_000, "--fields", ",".join(workloads.FIELDS)))
        add("write", lambda: write(next(workloads.SERIALS)))
        add("replayed write", lambda: write(-1))


def check_and_diff(table: Table, document: Document) -> None:
    """mcpify's nearest to `check` is `list`, which reads the document and prints its tools."""
    ours, theirs, old, new = programs.optimised_wholeapi(), peers.mcpify(), document.path, document.changed
    checks = {OURS: typical(lambda: [ours, "check", old]), Mcpify.name: typical(lambda: [theirs, "list", old])}
    table.add("check", document, {**checks})
    diffs = {
        OURS: typical(lambda: [ours, "diff", old, new], status=1),
        Mcpify.name: typical(lambda: [theirs, "diff", "--fail-on-breaking", old, new], status=1),
    }
    table.add("diff", document, {**diffs})


def build(table: Table, document: Document, folder: Path | None) -> Path:
    """Builds the document's server, and then again with nothing changed, unless the folder has it."""
    server = (folder or document.path.parent) / document.size
    if server.exists():
        return server
    server.parent.mkdir(parents=True, exist_ok=True)
    for what in ["build, dependencies cached", "build, nothing changed"]:
        table.add(what, document, {OURS: once([programs.optimised_wholeapi(), "build", document.path, "-o", server])})
    return server


def build_as_library(table: Table, document: Document) -> Path:
    """Builds the document's server in a project of its own, through `build.rs`, and then again."""
    project, target = document.path.parent / "library", programs.CACHE / "benches/library"
    cargo: Command = ["cargo", "build", "--release", "--target-dir", target]
    if not project.exists():
        programs.run([programs.optimised_wholeapi(), "new", project, "--spec", programs.ROOT / "openapi.json"])
        (project / "wholeapi.toml").write_text("")
        programs.run(cargo, cwd=project)
    (project / "openapi.json").write_bytes(document.path.read_bytes())
    for what in ["cargo build, document changed", "cargo build, nothing changed"]:
        table.add(what, document, {OURS: once(cargo, cwd=project)})
    return target / "release/library"

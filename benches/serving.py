"""Times servers over MCP. They run side by side and take turns, so a busy moment costs all of them."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from statistics import median
from textwrap import shorten

import workloads
from api import Api
from documents import Document
from servers import Server
from sessions import Failed, Http, Session, Stdio, free_port
from table import OURS, Cell, Table, bytes_shown
from workloads import Step, Subject, Workload

TURNS, TURN_SECONDS = 3, 0.25
SMALL = 250

# Starts a server, if it has this interface.
Interface = Callable[[Server], Session | None]


def stdio(server: Server) -> Session:
    return Stdio(server.stdio())


def http(server: Server) -> Session | None:
    port = free_port()
    command = server.http(port)
    return Http(command, port) if command else None


def by_document(table: Table, interface: Interface, servers: list[Server], document: Document, api: Api) -> None:
    """What may depend on the size of the document."""
    with ExitStack() as sessions:
        subjects, starts = start(sessions, interface, servers)
        table.add("start", document, starts)
        for each in [workloads.search(document), workloads.describe(document), workloads.read(SMALL)]:
            table.add(each.name, document, compare(each, subjects, api))
        table.add("memory, MiB", document, {each.server.name: (each.session.resident_mib(),) for each in subjects})


def by_body(table: Table, interface: Interface, servers: list[Server], api: Api) -> None:
    """What depends on the size of an answer or a body."""
    narrowing = [replace(server, fields=workloads.FIELDS) for server in servers if server.narrows]
    with ExitStack() as sessions:
        plain, narrowed = (start(sessions, interface, some, most=1)[0] for some in [servers, narrowing])
        for workload, subjects, sizes in [
            (workloads.read, plain, [15_000, 150_000, 1_500_000]),
            (workloads.fields, narrowed, [15_000, 150_000]),
            (workloads.write, plain, [SMALL, 10_000, 100_000]),
            (workloads.replay, plain, [SMALL, 100_000]),
        ]:
            for size in sizes:
                table.add(workload(size).name, bytes_shown(size), compare(workload(size), subjects, api))


def start(
    sessions: ExitStack, interface: Interface, servers: list[Server], most: int = 9
) -> tuple[list[Subject], dict[str, Cell]]:
    """Starts each server `most` times, or for two seconds, and keeps the last one running."""
    subjects: list[Subject] = []
    cells: dict[str, Cell] = {}
    for server in servers:
        cpu, elapsed = [], []
        while session := interface(server):
            cpu.append(session.cpu_seconds())
            elapsed.append(session.start_seconds)
            if len(elapsed) == most or sum(elapsed) > 2:
                subjects.append(Subject(server, sessions.enter_context(session)))
                cells[server.name] = (median(cpu) * 1e3, median(elapsed) * 1e3)
                break
            session.close()
    return subjects, cells


def compare(workload: Workload, subjects: list[Subject], api: Api) -> dict[str, Cell]:
    """Mean CPU and median elapsed time of one use, in ms. The first use is not timed."""
    cells: dict[str, Cell] = {}
    timed: list[tuple[Subject, Step, float, list[float]]] = []
    for subject in subjects:
        try:
            if step := workload.step(subject):
                step(0)
                timed.append((subject, step, subject.session.cpu_seconds(), []))
        except Failed as failure:
            if subject.server.name == OURS:
                raise
            cells[subject.server.name] = shorten(str(failure), 30)
    before = api.requests
    for _ in range(TURNS):
        for _, step, _, trips in timed:
            take_turn(step, trips)
    if api.requests - before != workload.requests * sum(len(trips) for *_, trips in timed):
        raise Failed(f"{workload.name}: the API did not get {workload.requests} request(s) from each use")
    # Read last, so that work which a server puts off, such as its log, is counted.
    time.sleep(TURN_SECONDS)
    for subject, _, cpu, trips in timed:
        cells[subject.server.name] = ((subject.session.cpu_seconds() - cpu) / len(trips) * 1e3, median(trips) * 1e3)
    return {subject.server.name: cells.get(subject.server.name, "") for subject in subjects}


def take_turn(step: Step, trips: list[float]) -> None:
    end = time.perf_counter() + TURN_SECONDS
    while (started := time.perf_counter()) < end:
        step(len(trips))
        trips.append(time.perf_counter() - started)

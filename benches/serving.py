"""Times servers over MCP. They run side by side and take turns, so a busy moment costs all of them."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from statistics import median
from textwrap import shorten

import workloads
from api import Api
from documents import Document
from harness.programs import free_port, say
from servers import Server
from sessions import Failed, Http, Session, Stdio
from table import Cell, Table, bytes_shown
from workloads import Step, Subject, Workload

TURNS, TURN_SECONDS = 3, 0.25
LOG_SECONDS = 1.1
SMALL = 250
PAGES, PAGE_SIZE = 10, 15_000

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
        for each in [workloads.search(document), workloads.describe(document)]:
            table.add(each.name, document, compare(each, subjects, api))
        for size in SMALL, 30_000:
            table.add(f"read {bytes_shown(size)}", document, compare(workloads.read(size), subjects, api))
        table.add("memory, MiB", document, {each.server.name: (each.session.resident_mib(),) for each in subjects})


def by_body(table: Table, interface: Interface, servers: list[Server], api: Api) -> None:
    """What depends on the size of an answer or a body."""
    narrowing = [replace(server, fields=workloads.FIELDS) for server in servers if server.narrows]
    with ExitStack() as sessions:
        plain, narrowed = (start(sessions, interface, some, most=1)[0] for some in [servers, narrowing])
        for workload, subjects, sizes in [
            (workloads.read, plain, [150_000, 1_500_000]),
            (workloads.fields, narrowed, [15_000, 150_000]),
            (workloads.write, plain, [SMALL, 10_000, 100_000]),
            (workloads.replay, plain, [SMALL, 100_000]),
        ]:
            for size in sizes:
                table.add(workload(size).name, bytes_shown(size), compare(workload(size), subjects, api))


def scripts(table: Table, servers: list[Server], api: Api) -> None:
    scripted = [replace(server, scripts=True) for server in servers if server.script("", {}, 0)]
    with ExitStack() as sessions:
        subjects = start(sessions, stdio, scripted, most=1)[0]
        cells = compare(workloads.script(PAGES, PAGE_SIZE), subjects, api)
        table.add("script", f"{PAGES} pages of {bytes_shown(PAGE_SIZE)}", cells)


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
    timers = [Timer(subject, step) for subject in subjects if (step := workload.step(subject))]
    for timer in timers:
        timer.warm_up()
    for _ in range(TURNS):
        for timer in timers:
            timer.take_turn(workload, api)
    # Work that a server puts off, such as writing its log, is counted too.
    time.sleep(LOG_SECONDS)
    return {timer.subject.server.name: timer.cell() for timer in timers}


@dataclass
class Timer:
    subject: Subject
    step: Step
    cpu_before: float = 0
    trips: list[float] = field(default_factory=list)
    failure: str = ""

    def warm_up(self) -> None:
        with self.noting_failure():
            self.step(0)
        self.cpu_before = self.subject.session.cpu_seconds()

    def take_turn(self, workload: Workload, api: Api) -> None:
        end = time.perf_counter() + TURN_SECONDS
        with self.noting_failure():
            while not self.failure and (started := time.perf_counter()) < end:
                before = api.requests
                self.step(len(self.trips))
                self.trips.append(time.perf_counter() - started)
                if api.requests - before != workload.requests:
                    raise Failed(f"sent {api.requests - before} requests")

    def cell(self) -> Cell:
        cpu = self.subject.session.cpu_seconds() - self.cpu_before
        return self.failure or (cpu / len(self.trips) * 1e3, median(self.trips) * 1e3)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """A failure stands in the table in place of the figures, and the other servers go on."""
        try:
            yield
        except Failed as failure:
            say(f"{self.subject.server.name}: {failure}")
            self.failure = shorten(str(failure), 30)

"""Measures wholeapi beside its peers against an API on loopback, and prints Markdown tables.

A first run compiles wholeapi and installs the peers, which takes a while. $WHOLEAPI names a command
that is already built, and $PEERS the folder of the peers. Two parts run only when named, as each compiles
every dependency again: `library` and `first-build`.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import commands
import crowding
import documents
import leads
import load
import plan as plans
import serving
from api import Api
from documents import Document
from harness import programs
from plan import Plan
from servers import PEERS, Server, Wholeapi
from table import Table, least_leads

PARTS = [*plans.full().parts, "library", "first-build"]

LEGEND = """\
Times are in ms, as CPU / elapsed. Lead is the best peer's figure over wholeapi's. A blank is a feature
that the server lacks. Cores: {cores}. Load average at the start: {load:.1f}.
"""


def main() -> None:
    parser = argparse.ArgumentParser("benches/run", description=__doc__)
    parser.add_argument("--short", action="store_true", help="the main figures, in about five minutes")
    parser.add_argument("--parts", nargs="+", choices=PARTS)
    parser.add_argument("--sizes", nargs="+", choices=documents.SIZES, help="the documents to use")
    parser.add_argument("--document", type=Path, help="an OpenAPI 3.0 document in JSON, in place of Jira's")
    parser.add_argument("--without", nargs="+", default=[], choices=[*(peer.name for peer in PEERS), load.RMCP_OPENAPI])
    parser.add_argument("--servers", type=Path, help="a folder of built servers, by size. Missing ones are built there")
    parser.add_argument("--scale", type=float, default=1, help="multiplies counts and times, to try the benchmark")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the leads in")
    arguments = parser.parse_args()
    plan = plans.short() if arguments.short else plans.full()
    plan = replace(plan, parts=arguments.parts or plan.parts, without=arguments.without, scale=arguments.scale)
    plan.servers = arguments.servers and arguments.servers.resolve()
    if arguments.sizes:
        plan.served = plan.compiled = arguments.sizes

    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    print(LEGEND.format(cores=os.cpu_count(), load=os.getloadavg()[0]), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        run(plan, arguments.document, Path(folder), arguments.chart)


def run(plan: Plan, original: Path | None, folder: Path, chart: Path | None) -> None:
    tables = {part: Table(part) for part in PARTS}
    made: dict[str, Document] = {}

    def document(size: str) -> Document:
        if size not in made:
            made[size] = documents.resized(original, size, folder)
        return made[size]

    def server(size: str) -> Path:
        return commands.build(tables["compiler"], document(size), plan.servers)

    if not plan.servers:
        # So that no timed build compiles the dependencies.
        programs.run([programs.optimised_wholeapi(), "build", programs.ROOT / "openapi.json", "-o", folder / "pinned"])
    api = Api()
    api.start()
    try:
        if {"stdio", "http", "script", "subcommands", "library"} & set(plan.parts):
            for size in plan.served:
                serve(tables, plan, document(size), Wholeapi(server(size), api.url), api)
        if "compiler" in plan.parts:
            for size in plan.compiled:
                commands.check_and_diff(tables["compiler"], document(size))
    finally:
        report([table for table in tables.values() if table.rows], chart)

    if "load" in plan.parts:
        load.run(plan, document("small"), server("small"))
    if "crowding" in plan.parts:
        crowding.run(plan, commands.build(Table(""), crowding.document(folder), plan.servers))
    if "store" in plan.parts:
        subprocess.run([sys.executable, Path(__file__).with_name("store.py")], check=True)
    if "first-build" in plan.parts:
        subprocess.run([programs.ROOT / "scripts/first-build"], check=True)


def serve(tables: dict[str, Table], plan: Plan, document: Document, built: Wholeapi, api: Api) -> None:
    programs.say(f"Measuring {document}")
    peers = [peer(document.path, api.url) for peer in PEERS if peer.name not in plan.without]
    is_first = document.size == plan.served[0]

    def compare(part: str, interface: serving.Interface, ours: Wholeapi) -> None:
        servers: list[Server] = [ours, *peers]
        serving.by_document(tables[part], interface, servers, document, api)
        if is_first:
            serving.by_body(tables[part], interface, servers, api)

    if "stdio" in plan.parts:
        compare("stdio", serving.stdio, built)
    if "http" in plan.parts:
        compare("http", serving.http, built)
    if "script" in plan.parts and is_first:
        serving.scripts(tables["script"], [built, *peers], api)
    if "subcommands" in plan.parts:
        commands.subcommands(tables["subcommands"], built, document)
    if "library" in plan.parts:
        compare("library", serving.stdio, Wholeapi(commands.build_as_library(tables["library"], document), api.url))


def report(tables: list[Table], chart: Path | None) -> None:
    headlines = leads.headlines(tables)
    if headlines:
        print(leads.markdown(headlines))
    if headlines and chart:
        chart.write_text(leads.svg(headlines), encoding="utf-8")
    if tables:
        print(*tables, f"### Least leads, by CPU time or memory\n\n{least_leads(tables)}", sep="\n", flush=True)


if __name__ == "__main__":
    main()

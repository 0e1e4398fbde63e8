"""Measures wholeapi beside its peers against an API on loopback, and prints Markdown tables.

A first run compiles wholeapi and installs the peers, which takes a while. $WHOLEAPI names a command
that is already built, and $PEERS the folder of the peers. Two parts run only when named: `library`
compiles every dependency again, and `load` lasts seven minutes. scripts/first-build times an install.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import commands
import documents
import serving
from api import Api
from harness import programs
from servers import PEERS, Server, Wholeapi
from table import Table, least_leads

USUAL = ["stdio", "http", "subcommands", "compiler", "store"]
SLOW = ["library", "load"]
# The parts that are programs of their own, with options of their own.
SCRIPTS = ["store", "load"]

LEGEND = """\
Times are in ms, as CPU / elapsed. Lead is the best peer's figure over wholeapi's. A blank is a feature
that the server lacks. Document: {document}. Cores: {cores}. Load average at the start: {load:.1f}.
"""


def main() -> None:
    parser = argparse.ArgumentParser("benches/run", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=USUAL + SLOW, default=USUAL, help=f"default: {' '.join(USUAL)}")
    parser.add_argument("--sizes", nargs="+", choices=documents.SIZES, default=list(documents.SIZES))
    parser.add_argument("--document", type=Path, help="an OpenAPI 3.0 document in JSON, in place of Jira's")
    arguments = parser.parse_args()
    if parts := [part for part in arguments.parts if part not in SCRIPTS]:
        compare(parts, arguments.document or documents.default(), arguments.sizes)
    for part in SCRIPTS:
        if part in arguments.parts:
            print(flush=True)
            subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py")], check=True)


def compare(parts: list[str], original: Path, sizes: list[str]) -> None:
    print(LEGEND.format(document=original.name, cores=os.cpu_count(), load=os.getloadavg()[0]))
    tables = {part: Table(part) for part in [*parts, "compiler"]}
    with tempfile.TemporaryDirectory() as folder:
        # So that no timed build compiles the dependencies.
        programs.run([programs.optimised_wholeapi(), "build", programs.ROOT / "openapi.json", "-o", f"{folder}/pinned"])
        api = Api()
        try:
            for size in sizes:
                measure(tables, parts, documents.resized(original, size, Path(folder)), api, bodies=size == sizes[0])
        finally:
            filled = [table for table in tables.values() if table.rows]
            print(*filled, f"### Least leads, by CPU time or memory\n\n{least_leads(filled)}", sep="\n", end="")


def measure(tables: dict[str, Table], parts: list[str], document: documents.Document, api: Api, bodies: bool) -> None:
    programs.say(f"Measuring {document}")

    def serve(part: str, interface: serving.Interface, ours: Wholeapi) -> None:
        servers: list[Server] = [ours, *(peer(document.path, api.url) for peer in PEERS)]
        serving.by_document(tables[part], interface, servers, document, api)
        if bodies:
            serving.by_body(tables[part], interface, servers, api)

    built = Wholeapi(commands.build(tables["compiler"], document), api.url)
    if "stdio" in parts:
        serve("stdio", serving.stdio, built)
    if "http" in parts:
        serve("http", serving.http, built)
    if "subcommands" in parts:
        commands.subcommands(tables["subcommands"], built, document)
    if "compiler" in parts:
        commands.check_and_diff(tables["compiler"], document)
    if "library" in parts:
        serve("library", serving.stdio, Wholeapi(commands.build_as_library(tables["library"], document), api.url))


if __name__ == "__main__":
    main()

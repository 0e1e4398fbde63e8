"""Prints how often search ranks a right operation first, and among the first five.

.ci/python scripts/search_quality.py

Each file in scripts/queries holds labelled queries. Its first line names their document in APIs.guru's directory.
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import programs


def first_five(server: Path, query: str) -> list[str]:
    options = ["--base-url", "http://127.0.0.1:9", "--allow-write", "*"]
    page = json.loads(programs.run([server, *options, "search", "--limit", "5", query]))
    return [f"{operation['method']} {operation['path']}" for operation in page["operations"]]


def hits(file: Path) -> Iterator[tuple[str, list[bool]]]:
    """Each query's kind, and which of its results are right."""
    heading, _, *lines = file.read_text(encoding="utf-8").splitlines()
    document = programs.directory() / heading.removeprefix("# ")
    with tempfile.TemporaryDirectory() as scratch:
        server = Path(scratch, "server")
        programs.run([programs.wholeapi(), "build", document, "-o", server])
        for line in lines:
            kind, query, *right = line.split("\t")
            yield kind, [route in right for route in first_five(server, query)]


def main() -> None:
    by_kind = defaultdict(list)
    for file in sorted(Path(__file__).with_name("queries").glob("*.tsv")):
        for kind, results in hits(file):
            by_kind[kind].append(results)
    print("| Kind | Queries | First | In five |\n|---|--:|--:|--:|")
    for kind, queries in by_kind.items():
        first, in_five = (mean(any(results[:depth]) for results in queries) for depth in (1, 5))
        print(f"| {kind} | {len(queries)} | {first:.2f} | {in_five:.2f} |")


if __name__ == "__main__":
    main()

"""Prints how often search ranks a right operation first, and among the first five.

.ci/python scripts/search_quality.py [FOLDER]

Each file in the folder holds labelled queries. Its first line names their document in APIs.guru's directory.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

import corpus
from harness import programs


def hits(server: Path, name: str, line: str) -> tuple[str, list[bool]]:
    """A query's kind, and which of its first five results are right."""
    kind, query, *right = line.split("\t")
    options = ["--base-url", "http://127.0.0.1:9", "--allow-write", "*"]
    page = json.loads(programs.run([server, *options, "search", "--limit", "5", query], env={"FIXTURE": name}))
    return kind, [f"{found['method']} {found['path']}" in right for found in page["operations"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).with_name("queries") / "unseen")
    files = sorted(parser.parse_args().folder.glob("*.tsv"))
    sets = {file.stem: file.read_text(encoding="utf-8").splitlines() for file in files}
    documents = {name: corpus.directory() / lines[0].removeprefix("# ") for name, lines in sets.items()}
    with corpus.as_fixtures(documents) as env:
        server = programs.cargo_build("fixture-server", "--workspace", env=env)

    by_kind = defaultdict(list)
    for name, lines in sets.items():
        for kind, results in (hits(server, name, line) for line in lines if not line.startswith("#")):
            by_kind[kind].append(results)
    print("| Kind | Queries | First | In five |\n|---|--:|--:|--:|")
    for kind, queries in sorted(by_kind.items()):
        first, in_five = (mean(any(results[:depth]) for results in queries) for depth in (1, 5))
        print(f"| {kind} | {len(queries)} | {first:.2f} | {in_five:.2f} |")


if __name__ == "__main__":
    main()

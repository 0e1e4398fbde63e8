"""Counts what `check` guesses of reads and writes in APIs.guru's directory, and prints a seeded sample to label.

.ci/python scripts/guesses.py [--kind reading_posts] [--sample 300] [--seed 1]
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path
from typing import Any

import corpus
from harness import programs

METHODS = {"reading_posts": "post", "may_only_read": "post", "acting_gets": "get", "creating_puts": "put"}


def outline(document: Path, method: str) -> dict[str, Any]:
    """The operations of one method, without the schemas, which take the time and decide none of these guesses."""
    whole = json.loads(document.read_bytes())
    paths = {}
    for path, item in whole.get("paths", {}).items():
        if path.startswith("/") and (operation := item.get(method)):
            kept = {key: operation[key] for key in ("operationId", "summary", "description") if key in operation}
            kept["security"] = operation.get("security", whole.get("security", []))
            kept["responses"] = {status: {} for status in operation.get("responses", {})}
            paths[path] = {method: kept}
    return {"openapi": "3.0.3", "paths": paths}


def guessed(document: dict[str, Any], kind: str) -> list[dict[str, str]]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(document, file)
        file.flush()
        result = json.loads(programs.run([programs.optimised_wholeapi(), "check", file.name, "--json"]))
    operations: list[dict[str, str]] = result["guesses"][kind]
    return operations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=METHODS, default="reading_posts")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    folder, method = corpus.directory(), METHODS[options.kind]
    total, found = 0, []
    for path in sorted(folder.rglob("[!_]*.json")):
        document = outline(path, method)
        total += len(document["paths"])
        by_path = {re.split("[?#]", key)[0]: item[method] for key, item in document["paths"].items()}
        for each in guessed(document, options.kind) if document["paths"] else []:
            description = by_path.get(each["operation"].split(" ", 1)[1], {}).get("description") or ""
            columns = [path.relative_to(folder), each["operation"], each["summary"], description]
            found.append("\t".join(" ".join(str(column).split()) for column in columns))
    sample = random.Random(options.seed).sample(found, min(options.sample, len(found)))
    print(*sorted(sample), f"{len(sample)} of {len(found)} {options.kind}, among {total} {method.upper()}s", sep="\n")


if __name__ == "__main__":
    main()

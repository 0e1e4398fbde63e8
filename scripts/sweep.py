"""Checks every document of APIs.guru's directory, then compiles and runs a seeded sample.

.ci/python scripts/sweep.py [--sample 200] [--seed 1]
"""

import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import Any

import corpus
from harness import programs

GOAL = 0.999
# Documents are compiled together until they come to this many bytes, which bounds the compiler's memory.
BATCH_BYTES = 12_000_000


def check(document: Path) -> dict[str, Any]:
    command: programs.Command = [programs.optimised_wholeapi(), "check", document, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise SystemExit(f"{document} crashed `wholeapi check`:\n{done.stderr}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def operations_in(document: Path) -> int:
    """Counted here, since a document that is refused reports none."""
    methods = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}
    return sum(len(methods & item.keys()) for item in json.loads(document.read_bytes()).get("paths", {}).values())


def batches(documents: list[Path]) -> list[list[Path]]:
    groups: list[list[Path]] = [[]]
    for document in documents:
        if sum(path.stat().st_size for path in groups[-1]) > BATCH_BYTES:
            groups.append([])
        groups[-1].append(document)
    return groups


def compile_and_run(documents: list[Path]) -> None:
    named = {f"api{number}": document for number, document in enumerate(documents)}
    with corpus.as_fixtures(named) as env:
        server = programs.cargo_build("fixture-server", "--workspace", env=env)
    for name in named:
        command: programs.Command = [server, "--base-url", "http://127.0.0.1:9", "--allow-write", "*"]
        found = json.loads(programs.run([*command, "search"], env={"FIXTURE": name}))
        for operation in found["operations"]:
            json.loads(programs.run([*command, "describe", operation["operation_id"]], env={"FIXTURE": name}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    folder = corpus.directory()
    documents = sorted(path for path in folder.rglob("*.json") if path.name != "_index.json")
    passed, supported, lost = [], 0, 0
    for document in documents:
        result = check(document)
        if "errors" in result:
            print(f"refused {document.relative_to(folder)}: {result['errors'][0]}")
            lost += operations_in(document)
            continue
        for skipped in result["skipped"]:
            print(f"skipped {document.relative_to(folder)} {skipped['operation']}: {skipped['reason']}")
        passed.append(document)
        supported += result["operations"] + result["hidden"]
        lost += len(result["skipped"])
    shares = len(passed) / len(documents), supported / (supported + lost)
    print(f"documents: {len(passed):,} of {len(documents):,} ({shares[0]:.3%})")
    print(f"operations: {supported:,} of {supported + lost:,} ({shares[1]:.3%})", flush=True)

    sample = random.Random(arguments.seed).sample(passed, arguments.sample)
    for batch in batches(sample):
        compile_and_run(batch)
    print(f"compiled without a warning, searched and described: {len(sample)}")
    if min(shares) < GOAL:
        raise SystemExit(f"that is less than {GOAL:.1%}")


if __name__ == "__main__":
    main()

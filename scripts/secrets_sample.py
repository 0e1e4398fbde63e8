"""Measures the guess at secrets on a seeded sample of APIs.guru's directory.

.ci/python scripts/secrets_sample.py fields|operations [--half test] [--seed 1] [--size 200] [--labels FILE]

Without --labels it prints the sample, numbered and without the guesses. Write the numbers of those
that are secrets into a file, and give that to get precision and recall. Vendors are split in two
by a hash of their name: change the rule on one half, and take figures on the other.
"""

import argparse
import json
import random
import re
import subprocess
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import corpus
from harness import programs

# Secrets are rare, so the sample comes from what has one of these in its name, path or summary.
NET = re.compile(
    r"secret|passw|passphr|passcode|pwd|token|key|cred(?!it)|auth(?!or(?!i))|jwt|bearer|cv[cv]|card.?num|otp|psk|"
    r"connection.?str|security.?code|login|sign.?in",
    re.IGNORECASE,
)
# A few vendors have most of the documents, so each is limited.
DOCUMENTS_A_VENDOR, ITEMS_A_VENDOR, LARGEST_DOCUMENT = 12, 5, 250_000

Json = dict[str, Any]
T = TypeVar("T")


@dataclass
class Item:
    document: Path
    name: str
    """As `check --json` writes it."""
    about: str


def within(node: Any) -> Iterator[Json]:
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from within(child)


def resolved(root: Json, node: Any) -> Json:
    """Follows one local `$ref`."""
    reference = node.get("$ref") if isinstance(node, dict) else None
    if isinstance(reference, str):
        node = root
        for key in reference.split("/")[1:]:
            node = node.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def reached(root: Json, start: Any, depth: int) -> dict[str, Json]:
    """What `start` refers to, through at most `depth` references."""
    found: dict[str, Json] = {}
    layer = [start]
    for _ in range(depth):
        nodes = [node for node in within(layer) if isinstance(node.get("$ref"), str) and node["$ref"] not in found]
        new = {node["$ref"]: resolved(root, node) for node in nodes}
        found |= new
        layer = list(new.values())
    return found


def routes(root: Json) -> Iterator[tuple[str, str, Json]]:
    for path, item in root.get("paths", {}).items():
        for method in ["get", "post", "put", "patch", "delete"]:
            if isinstance(item, dict) and isinstance(item.get(method), dict):
                yield method.upper(), path, item[method]


def brief(text: Any, length: int) -> str:
    return " ".join(re.sub(r"<[^>]*>", "", str(text or "")).split())[:length]


def fields(document: Path, root: Json) -> Iterator[Item]:
    """The string fields of the named schemas that responses use."""
    responses = [operation.get("responses") for _, _, operation in routes(root)]
    for reference, schema in reached(root, responses, depth=20).items():
        for name, node in schema.get("properties", {}).items():
            field = resolved(root, node)
            if NET.search(name) and field.get("type") == "string":
                about = "one of a list" if "enum" in field else brief(field.get("description"), 90)
                yield Item(document, f"{reference.rsplit('/', 1)[-1]}.{name}", about)


def operations(document: Path, root: Json) -> Iterator[Item]:
    for method, path, operation in routes(root):
        summary = brief(operation.get("summary") or operation.get("description"), 80)
        if NET.search(re.sub(r"{[^}]*}", "", path) + " " + summary) and "#" not in path and "?" not in path:
            successes = [body for status, body in operation.get("responses", {}).items() if status.startswith("2")]
            nodes = within([successes, *reached(root, successes, depth=2).values()])
            names = dict.fromkeys(name for node in nodes for name in node.get("properties", {}))
            first = sorted(names, key=lambda name: not NET.search(name))
            yield Item(document, f"{method} {path}", f"{summary} => {brief(' '.join(first), 90)}")


def sample(directory: Path, kind: str, half: str, seed: int, size: int) -> list[Item]:
    by_vendor = defaultdict(list)
    for document in sorted(directory.rglob("*.json")):
        vendor = document.relative_to(directory).parts[0].removesuffix(".json")
        is_in_half = zlib.crc32(vendor.encode()) % 2 == ["test", "tune"].index(half)
        if is_in_half and not vendor.startswith("_") and document.stat().st_size <= LARGEST_DOCUMENT:
            by_vendor[vendor].append(document)
    chance, items = random.Random(seed), list[Item]()

    def some(among: list[T], most: int) -> list[T]:
        return chance.sample(among, min(most, len(among)))

    read = fields if kind == "fields" else operations
    for documents in by_vendor.values():
        chosen = some(documents, DOCUMENTS_A_VENDOR)
        items += some([item for path in chosen for item in read(path, json.loads(path.read_bytes()))], ITEMS_A_VENDOR)
    return some(items, size)


def guesses(document: Path, kind: str) -> set[str]:
    command: programs.Command = [programs.optimised_wholeapi(), "check", document, "--json"]
    secrets = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["secrets"]
    return set(secrets["fields"]) if kind == "fields" else {each["operation"] for each in secrets["operations"]}


def score(items: list[Item], kind: str, labelled: set[int]) -> None:
    by_document = {document: guesses(document, kind) for document in {item.document for item in items}}
    guessed = {number for number, item in enumerate(items) if item.name in by_document[item.document]}
    for number in sorted(guessed ^ labelled):
        print("missed" if number in labelled else "needless", number, items[number].name, "|", items[number].about)
    right = len(guessed & labelled)
    print(f"{len(items)} {kind} of {len(by_document)} documents")
    print(f"precision {right}/{len(guessed)} = {right / len(guessed):.2f}")
    print(f"recall {right}/{len(labelled)} = {right / len(labelled):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["fields", "operations"])
    parser.add_argument("--half", choices=["tune", "test"], default="test")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--labels", type=Path)
    arguments = parser.parse_args()

    items = sample(corpus.directory(), arguments.kind, arguments.half, arguments.seed, arguments.size)
    if arguments.labels:
        score(items, arguments.kind, {int(number) for number in arguments.labels.read_text().split()})
    else:
        for number, item in enumerate(items):
            print(number, item.name, "|", item.about)


if __name__ == "__main__":
    main()

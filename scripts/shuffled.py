"""Compares each document in a folder with a copy whose keys are shuffled. No change may show.

.ci/python scripts/shuffled.py FOLDER [--seed 1]
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

import corpus
from harness import programs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(arguments.seed)

    changed = 0
    with corpus.documents_in(arguments.folder) as documents, tempfile.TemporaryDirectory() as copies:
        root = Path(os.path.commonpath([document.parent for document in documents.values()]))
        for file in sorted(root.rglob("*")):
            if shuffle := {".json": shuffled_json, ".yaml": shuffled_yaml, ".yml": shuffled_yaml}.get(file.suffix):
                copy = copies / file.relative_to(root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(shuffle(file.read_text()))
        for name, document in documents.items():
            command: programs.Command = [
                programs.optimised_wholeapi(),
                "diff",
                document,
                copies / document.relative_to(root),
            ]
            said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
            print(f"{name}: {said}", end="", flush=True)
            changed += said != "No changes.\n"
    return min(changed, 1)


def shuffled_json(text: str) -> str:
    def shuffled(members: list[tuple[str, Any]]) -> dict[str, Any]:
        return dict(random.sample(members, len(members)))

    return json.dumps(json.loads(text, object_pairs_hook=shuffled))


def shuffled_yaml(text: str) -> str:
    """Works on nodes, so that every scalar stays as it is written."""
    root = yaml.compose(text, yaml.CSafeLoader)
    assert root, "the document is empty"
    unread = [root]
    while unread:
        node = unread.pop()
        if isinstance(node, yaml.MappingNode):
            random.shuffle(node.value)
            unread += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            unread += node.value
    return str(yaml.serialize(root, Dumper=yaml.CSafeDumper, allow_unicode=True))


if __name__ == "__main__":
    raise SystemExit(main())

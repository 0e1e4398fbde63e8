"""Compares the validators that are generated for a folder's documents with the `jsonschema` crate.

.ci/python scripts/oracle.py FOLDER [--bodies 70]
"""

import argparse
import subprocess
from pathlib import Path

import corpus
from harness import programs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bodies", type=int, default=70, help="for each operation")
    arguments = parser.parse_args()

    with corpus.documents_in(arguments.folder) as documents, corpus.as_fixtures(documents) as env:
        test = ["cargo", "test", "--workspace", "--test", "servers", "--", "oracle", "--ignored", "--nocapture"]
        env["BODIES_PER_OPERATION"] = str(arguments.bodies)
        return subprocess.run(test, cwd=programs.ROOT, env=env, check=False).returncode


if __name__ == "__main__":
    raise SystemExit(main())

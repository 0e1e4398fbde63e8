"""Describes every operation of each document in a folder, opens every part, and prints the sizes.

.ci/python scripts/contracts.py FOLDER
"""

import argparse
import subprocess
from pathlib import Path

import corpus
from harness import programs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with corpus.documents_in(parser.parse_args().folder) as documents, corpus.as_fixtures(documents) as env:
        test = ["cargo", "test", "--workspace", "--test", "servers", "--", "contracts::every", "--nocapture"]
        return subprocess.run(test, cwd=programs.ROOT, env=env, check=False).returncode


if __name__ == "__main__":
    raise SystemExit(main())

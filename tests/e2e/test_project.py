"""A project from `wholeapi new`, outside the checkout, and the diff of real documents."""

import json
import os
import shutil
import subprocess
import sys
from hashlib import sha256

import pytest
import yaml

from harness import programs, servers

PINNED = programs.ROOT / "openapi.json"


@pytest.mark.slow
def test_a_new_project_builds_and_catches_a_newly_required_parameter(tmp_path):
    project, summary = tmp_path / "dealer", tmp_path / "summary.md"
    shutil.copy(PINNED, tmp_path / "released.json")
    programs.run([servers.wholeapi(), "new", project, "--spec", tmp_path / "released.json"])
    # The checkout's profile and target folder, so that most dependencies are not compiled again.
    target = servers.wholeapi().parents[1]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("INSTA_")}
    variables |= {"CARGO_TARGET_DIR": str(target), "CARGO_PROFILE_DEV_DEBUG": "false", "BASE": "HEAD"}
    variables |= {"GITHUB_STEP_SUMMARY": str(summary)}

    def shell(script):
        command = ["bash", "-ec", script]
        return subprocess.run(command, cwd=project, env=variables, capture_output=True, text=True, check=False)

    workflow = yaml.safe_load((project / ".github/workflows/ci.yml").read_text())
    steps = {step.get("name"): step.get("run") for step in workflow["jobs"]["server"]["steps"]}
    passed = shell(steps["Test"])
    assert passed.returncode == 0, passed.stdout + passed.stderr
    assert "the_catalogue_is_as_reviewed ... ok" in passed.stdout
    assert "warning" not in passed.stderr
    assert "Compiling" not in shell(steps["Test"]).stderr, "an untouched project does not rebuild"

    document = json.loads(PINNED.read_text())
    version = programs.run([target / "debug/dealer", "--version"])
    assert f" {document['info']['version']} (document sha256:{sha256(PINNED.read_bytes()).hexdigest()}" in version

    assert shell("git init -q; git add .; git -c user.name=A -c user.email=a@example.test commit -qm A").returncode == 0
    parameters = document["paths"]["/leads"]["get"]["parameters"]
    next(parameter for parameter in parameters if parameter.get("name") == "stage")["required"] = True
    (project / "openapi.json").write_text(json.dumps(document))

    failed = shell(steps["Test"])
    assert failed.returncode != 0
    assert "+  params.stage: string, in query, required" in failed.stdout
    assert "INSTA_UPDATE=always cargo test" in failed.stdout

    diff = shell(f"'{servers.wholeapi()}' diff ../released.json openapi.json")
    assert diff.returncode == 1
    assert "leads_list  GET /leads\n    params.stage is now required" in diff.stdout

    assert shell(steps["Post the API's diff"]).returncode == 0
    assert "- `leads_list` `GET /leads`\n  - `params.stage` is now required" in summary.read_text()

    assert shell("INSTA_UPDATE=always cargo test; cargo test").returncode == 0
    assert shell("git status --porcelain").stdout == " M openapi.json\n M snapshots/catalogue.snap\n"


def test_shuffled_keys_show_no_change(gitea_document, tmp_path):
    fixtures = (programs.ROOT / "tests/servers/fixtures").glob("*/openapi.*")
    documents = [PINNED, gitea_document, *fixtures]
    for document in documents:
        shutil.copy(document, tmp_path / (document.parent.name + document.suffix))
    command = [sys.executable, programs.ROOT / "scripts/shuffled.py", tmp_path]
    said = programs.run(command, env=programs.environment({"WHOLEAPI": str(servers.wholeapi())}))
    assert said.count("No changes.") == len(documents)

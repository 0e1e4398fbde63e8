"""Installing the command, and building with it as things go in real life."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import programs, servers


def document(folder: Path, operation_id: str) -> Path:
    """A document of one operation, which the demo API answers."""
    paths = {"/locations": {"get": {"operationId": operation_id}}}
    folder.mkdir(exist_ok=True)
    path = folder / f"{operation_id} api.json"
    path.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "Small", "version": "1"}, "paths": paths}))
    return path


def operations(server: Path) -> list[str]:
    return [found["operation_id"] for found in json.loads(programs.run([server, "search"]))["operations"]]


def repository_of_this_checkout(folder: Path) -> None:
    """Commits the files as they are now. The same files make the same commit, which Cargo has cached."""
    listed = programs.run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=programs.ROOT)
    for name in listed.split("\0"):
        if (programs.ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(programs.ROOT / name, folder / name)
    author = {"NAME": "test", "EMAIL": "test@example.test", "DATE": "2026-01-01T00:00:00Z"}
    variables = {f"GIT_{role}_{key}": value for role in ["AUTHOR", "COMMITTER"] for key, value in author.items()}
    for step in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Install me"]]:
        programs.run(["git", *step], cwd=folder, env=programs.environment(variables))


@pytest.mark.slow
def test_the_command_installs_from_git_and_builds_and_packages(tmp_path: Path, demo_api: str) -> None:
    repository = programs.CACHE / "wholeapi-under-test"
    shutil.rmtree(repository, ignore_errors=True)
    repository_of_this_checkout(repository)
    # A debug build shares the dependencies that the tests have compiled.
    install = ["cargo", "install", "--locked", "--debug", "--git", repository.as_uri(), "wholeapi-command"]
    programs.run([*install, "--root", tmp_path, "--target-dir", servers.wholeapi().parents[1]], cwd=tmp_path)
    servers.cargo_programs.cache_clear()  # installing has moved the command out of the target folder
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for sources in [repository, *cargo_home.glob(f"git/*/{repository.name}-*")]:
        shutil.rmtree(sources)

    programs.run([tmp_path / "bin/wholeapi", "build", document(tmp_path, "sites"), "-o", "server"], cwd=tmp_path)
    variables = {"WHOLEAPI_SMALL_TOKEN": "demo-key-ana", "WHOLEAPI_STATE_DIR": str(tmp_path / "state")}
    assert "B-2" in programs.run([tmp_path / "server", "--base-url", demo_api, "call", "sites"], env=variables)

    programs.run([tmp_path / "bin/wholeapi", "package", "server", "--format", "npm", "-o", "small.tgz"], cwd=tmp_path)
    npx: programs.Command = ["npx", "--yes", "--offline", "--cache", tmp_path / "npm", f"file:{tmp_path}/small.tgz"]
    assert "B-2" in programs.run([*npx, "--base-url", demo_api, "call", "sites"], env=programs.environment(variables))


@pytest.mark.slow
def test_the_wheel_compares_documents_without_rust_and_says_that_a_build_needs_it(tmp_path: Path) -> None:
    tools = programs.pip("maturin==1.16.0", "uv==0.13.8")
    build: programs.Command = [tools / "maturin", "build", "--locked", "--out", tmp_path]
    programs.run([*build, "--target-dir", servers.wholeapi().parents[1]], cwd=programs.ROOT / "command")
    servers.cargo_programs.cache_clear()  # maturin may have moved the command out of the target folder
    [wheel] = tmp_path.glob("wholeapi-*.whl")

    uvx: programs.Command = [tools / "uvx", "--offline", "--python", sys.executable, "--from", wheel, "wholeapi"]
    no_rust = {"PATH": str(tools), "HOME": str(tmp_path)}
    spec = document(tmp_path, "sites")
    assert programs.run([*uvx, "diff", spec, spec], env=no_rust) == "No changes.\n"
    with pytest.raises(programs.Failed, match="building a server needs Rust"):
        programs.run([*uvx, "build", spec, "-o", tmp_path / "server"], env=no_rust)


@pytest.mark.slow
def test_a_new_project_installs_the_command_that_its_workflows_run(tmp_path: Path) -> None:
    spec = document(tmp_path, "sites")
    programs.run([servers.wholeapi(), "new", tmp_path / "small", "--spec", spec])
    install = ["cargo", "install", "--locked", "--debug", "--path", "vendor/wholeapi/command"]
    programs.run([*install, "--root", tmp_path, "--target-dir", servers.wholeapi().parents[1]], cwd=tmp_path / "small")
    servers.cargo_programs.cache_clear()
    assert programs.run([tmp_path / "bin/wholeapi", "diff", spec, spec]) == "No changes.\n"


def test_two_builds_at_once_each_get_their_own_server(tmp_path: Path) -> None:
    def build(name: str) -> Path:
        folder = tmp_path / f"the {name}'s folder"
        return servers.build(document(folder, name), folder / "new folder/my server")

    servers.wholeapi()
    with ThreadPoolExecutor() as pool:
        assert [operations(server) for server in pool.map(build, ["first", "second"])] == [["first"], ["second"]]


def test_an_interrupted_build_keeps_the_old_server_and_spoils_nothing(tmp_path: Path) -> None:
    server = tmp_path / "out/server"
    server.parent.mkdir()
    server.write_text("old")
    command: programs.Command = [servers.wholeapi(), "build", document(tmp_path, "cut_short"), "-o", server]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as build:
        assert build.stderr and any("Compiling server" in line for line in build.stderr)
        os.killpg(build.pid, signal.SIGKILL)
    assert [path.read_text() for path in server.parent.iterdir()] == ["old"]

    programs.run(command)
    assert operations(server) == ["cut_short"]


def test_the_workflows_are_valid() -> None:
    workflows = sorted(programs.ROOT.glob(".github/workflows/*.yml"))
    programs.run([programs.conda("actionlint=1.7") / "actionlint", *workflows])

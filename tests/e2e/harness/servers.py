"""The project's own programs: the `wholeapi` command, the servers that it builds, and the demo API."""

import functools
import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import programs


@functools.cache
def cargo_programs(manifest: Path = programs.ROOT / "Cargo.toml") -> dict[str, Path]:
    """A workspace's binaries by name. With `--all-targets`, those of `cargo test` are reused as they are."""
    if built := os.environ.get("WHOLEAPI_PROGRAMS"):
        return {program.name: program for program in Path(built).iterdir()}
    command = ["cargo", "build", "--workspace", "--all-targets", "--locked", "--manifest-path", str(manifest)]
    messages = map(json.loads, programs.run([*command, "--message-format=json-render-diagnostics"]).splitlines())
    return {
        message["target"]["name"]: Path(message["executable"])
        for message in messages
        if message.get("executable") and not message["profile"]["test"]
    }


def wholeapi() -> Path:
    return cargo_programs()["wholeapi"]


def pinned_server() -> Path:
    """The server of the top-level openapi.json, for use with `demo_api`."""
    return cargo_programs()["wholeapi-server"]


def fixture_server() -> Path:
    """Every server of tests/servers in one program. The variable FIXTURE picks one."""
    return cargo_programs()["fixture-server"]


def unoptimised_cache() -> Path:
    """A cache in which `wholeapi build` does all but optimise, which is most of what compiling costs."""
    cache = programs.CACHE / "unoptimised"
    manifest = tomllib.loads((programs.ROOT / "command/src/build/server/manifest.toml").read_text())
    profiles = ["release", *(f"release.package.{name}" for name in manifest["profile"]["release"]["package"])]
    # Cargo runs below this folder, and its settings override a manifest's.
    (cache / ".cargo").mkdir(parents=True, exist_ok=True)
    (cache / ".cargo/config.toml").write_text("".join(f"profile.{name}.opt-level = 0\n" for name in profiles))
    return cache


def build(document: Path | str, server: Path, config: Path | None = None, *fetching: str | Path) -> Path:
    """Runs `wholeapi build`. Call it from a fixture of session scope, since it takes seconds at best."""
    if built := os.environ.get("WHOLEAPI_SERVERS"):
        return Path(built) / server.name
    options: programs.Command = ["--config", config] if config else []
    programs.run([wholeapi(), "build", document, "-o", server, *options, *fetching])
    return server


@contextmanager
def demo_api() -> Iterator[str]:
    """The base URL of a demo API that holds its sample data."""
    port = programs.free_port()
    with programs.running([cargo_programs()["demo-crm"], str(port)], ready=lambda: programs.listens(port)):
        yield f"http://127.0.0.1:{port}/api/v1"

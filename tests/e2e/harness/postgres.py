"""A live PostgreSQL, which a test may stop and start again."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import programs


@dataclass
class Postgres:
    bin: Path
    folder: Path
    port: int

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(4)}"
        self.query(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def query(self, url: str, sql: str) -> str:
        """The rows of a query, one a line."""
        return self.command("psql", "--no-psqlrc", "--tuples-only", "--no-align", "--command", sql, url).strip()

    def up(self) -> None:
        settings = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self.command("pg_ctl", "start", "--wait", "--pgdata", "data", "--log", "log", "--options", settings)

    def down(self) -> None:
        self.command("pg_ctl", "stop", "--wait", "--pgdata", "data", "--mode", "fast")

    def url(self, database: str) -> str:
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def command(self, name: str, *arguments: str) -> str:
        return programs.run([self.bin / name, *arguments], cwd=self.folder, **programs.UNPRIVILEGED)


@contextmanager
def start() -> Iterator[Postgres]:
    with programs.service_folder() as folder:
        postgres = Postgres(find_programs(), folder, programs.free_port())
        postgres.command("initdb", "data", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        postgres.up()
        try:
            yield postgres
        finally:
            if programs.listens(postgres.port):
                postgres.down()


def find_programs() -> Path:
    # Debian keeps the server's programs off PATH.
    if initdb := shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None):
        return Path(initdb).resolve().parent
    if programs.IS_ROOT:  # it would run as another user, who cannot read root's cache
        programs.missing("PostgreSQL's server (Debian: postgresql)")
    return programs.conda("postgresql")

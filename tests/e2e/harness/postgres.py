"""A live PostgreSQL, which a test may stop and start again."""

import secrets
import shutil
from collections.abc import Iterator, Mapping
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

    def restart_with(self, files: Mapping[str, str]) -> None:
        """Adds these files to its data folder, or replaces them."""
        self.down()
        for name, text in files.items():
            file = self.folder / "data" / name
            file.write_text(text)
            file.chmod(0o600)
            shutil.chown(file, self.folder.stat().st_uid)
        self.up()

    @contextmanager
    def behind_pgbouncer(self, url: str, *settings: str) -> Iterator[str]:
        """The URL of the same database through PgBouncer, which has its defaults but for `settings`."""
        port = programs.free_port()
        with programs.service_folder() as folder:
            (folder / "users").write_text('"postgres" ""')
            databases = ["[databases]", f"* = host=127.0.0.1 port={self.port}"]
            place = ["listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir ="]
            access = ["auth_type = trust", "auth_file = users"]
            (folder / "pgbouncer.ini").write_text("\n".join([*databases, "[pgbouncer]", *place, *access, *settings]))
            command = [programs.debian("pgbouncer"), "pgbouncer.ini"]
            with programs.running(command, ready=lambda: programs.listens(port), cwd=folder, **programs.UNPRIVILEGED):
                yield url.replace(f":{self.port}/", f":{port}/")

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

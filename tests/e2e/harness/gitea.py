"""A live Gitea: a real API with its own Swagger document, scoped tokens and an OAuth provider."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from harness import programs

PACKAGE = "gitea=1.25.5"
# So short that a test sees a server renew the tokens of those who signed in.
ACCESS_TOKEN_SECONDS = 6

SETTINGS = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[oauth2]
ACCESS_TOKEN_EXPIRATION_TIME = {seconds}
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
"""


@dataclass
class User:
    name: str
    password: str
    token: str


@dataclass
class Gitea:
    program: Path
    folder: Path
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/v1"

    def new_user(self, scopes: str = "all") -> User:
        """A user who owns nothing yet, so that tests do not see each other's work."""
        name, password = f"user-{secrets.token_hex(4)}", secrets.token_hex(12)
        account = ["--username", name, "--password", password, "--email", f"{name}@example.test"]
        self.command("admin", "user", "create", *account, "--must-change-password=false")
        token = self.command("admin", "user", "generate-access-token", "--username", name, "--scopes", scopes, "--raw")
        return User(name, password, token.split()[-1])

    def direct(self, user: User) -> httpx2.Client:
        """A plain HTTP client, to learn the truth without the server under test."""
        return httpx2.Client(base_url=self.api_url, headers={"Authorization": f"token {user.token}"}, timeout=60)

    def command(self, *arguments: str) -> str:
        command: programs.Command = [self.program, "--config", self.folder / "app.ini", *arguments]
        return programs.run(command, cwd=self.folder, env=self.environment(), **programs.UNPRIVILEGED)

    def environment(self) -> dict[str, str]:
        # Gitea compares its RUN_USER setting, which defaults to $USER, with who it runs as.
        user = {"USER": "nobody"} if programs.IS_ROOT else {}
        return programs.environment({"HOME": str(self.folder), **user})


@contextmanager
def start() -> Iterator[Gitea]:
    with programs.service_folder() as folder:
        found = shutil.which("gitea") or programs.conda(PACKAGE, "--no-deps") / "gitea"
        program = Path(shutil.copy(found, folder / "gitea"))  # an unprivileged user cannot read root's cache
        gitea = Gitea(program, folder, programs.free_port())
        settings = folder / "app.ini"
        settings.write_text(SETTINGS.format(folder=folder, port=gitea.port, seconds=ACCESS_TOKEN_SECONDS))
        settings.chmod(0o666)  # Gitea adds its secrets to it
        gitea.command("migrate")
        with programs.running(
            [program, "--config", settings, "web"],
            ready=lambda: programs.listens(gitea.port),
            cwd=folder,
            env=gitea.environment(),
            **programs.UNPRIVILEGED,
        ):
            yield gitea

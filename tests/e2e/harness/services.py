"""Real services that publish their own documents, each on loopback with nothing in it yet."""

import os
import secrets
import sqlite3
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from harness import programs
from harness.tls import Authority

DJANGO = [
    "django==5.2.20",
    "djangorestframework==3.18.4",
    "drf-spectacular==0.30.0",
    "djangorestframework-simplejwt==5.5.1",
]


@dataclass
class Service:
    origin: str
    document_path: str
    folder: Path
    # For the Django app, `user:password`.
    token: str = ""
    certificate: Path | None = None

    @property
    def document(self) -> str:
        return self.origin + self.document_path

    def direct(self) -> httpx2.Client:
        """A plain HTTP client, to learn the truth without the server under test."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        trust = ssl.create_default_context(cafile=self.certificate)
        return httpx2.Client(base_url=self.origin, headers=headers, verify=trust, timeout=120, trust_env=False)

    def answers(self, path: str) -> Callable[[], bool]:
        def ready() -> bool:
            # A service writes its certificate before it listens.
            with suppress(httpx2.TransportError):
                if programs.listens(int(self.origin.rpartition(":")[2])):
                    with self.direct() as direct:
                        return direct.get(path).is_success
            return False

        return ready


def alone(folder: Path, **variables: str) -> dict[str, str]:
    """An environment with none of the settings or credentials of whoever runs the tests."""
    kept = {name: os.environ[name] for name in ["PATH", "PYTHONPYCACHEPREFIX"]}
    return {**kept, "HOME": str(folder), "DO_NOT_TRACK": "1", **variables}


@contextmanager
def django() -> Iterator[Service]:
    """The Django REST Framework app of `services/library`."""
    admin, port = programs.pip(*DJANGO) / "django-admin", programs.free_port()
    with programs.service_folder() as folder:
        password = secrets.token_hex(12)
        app = str(Path(__file__).parents[1] / "services")
        env = alone(folder, PYTHONPATH=app, DJANGO_SETTINGS_MODULE="library.settings", PASSWORD=password)
        programs.run([admin, "shell", "--command", "import library.seed"], env=env)
        command: programs.Command = [admin, "runserver", "--noreload", f"127.0.0.1:{port}"]
        with programs.running(command, ready=lambda: programs.listens(port), env=env):
            yield Service(f"http://127.0.0.1:{port}", "/api/schema/", folder, f"ana:{password}")


def end_sessions(app: Service) -> None:
    with closing(sqlite3.connect(app.folder / "library.sqlite", isolation_level=None)) as database:
        assert database.execute("DELETE FROM django_session").rowcount


@contextmanager
def prefect() -> Iterator[Service]:
    uvicorn, port = programs.pip("prefect==3.10.0") / "uvicorn", programs.free_port()
    with programs.service_folder() as folder:
        service = Service(f"http://127.0.0.1:{port}", "/api/openapi.json", folder)
        env = alone(folder, PREFECT_SERVER_ANALYTICS_ENABLED="false", PREFECT_SERVER_UI_ENABLED="false")
        command: programs.Command = [uvicorn, "--factory", "prefect.server.api.server:create_app", "--port", str(port)]
        with programs.running(command, ready=service.answers("/api/ready"), env=env):
            yield service


@contextmanager
def jupyter() -> Iterator[Service]:
    """Its notebooks are in its folder."""
    server, port = programs.pip("jupyter-server==2.21.3") / "jupyter-server", programs.free_port()
    with programs.service_folder() as folder:
        service = Service(f"http://127.0.0.1:{port}", "/api/spec.yaml", folder, secrets.token_hex(16))
        command: programs.Command = [server, "--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--allow-root"]
        env = alone(folder, JUPYTER_TOKEN=service.token)
        with programs.running(command, ready=service.answers("/api/status"), env=env, cwd=folder):
            yield service


@contextmanager
def vault() -> Iterator[Service]:
    program, port = programs.conda("vault=2.0", "--no-deps") / "vault", programs.free_port()
    with programs.service_folder() as folder:
        service = Service(f"http://127.0.0.1:{port}", "/v1/sys/internal/specs/openapi", folder, secrets.token_hex(16))
        # Vault takes a second port for its cluster, by default the next one.
        settings = folder / "vault.hcl"
        settings.write_text("disable_clustering = true\n")
        command: programs.Command = [program, "server", "-dev", "-dev-no-store-token", "-config", settings]
        env = alone(
            folder,
            CHECKPOINT_DISABLE="1",
            VAULT_DEV_ROOT_TOKEN_ID=service.token,
            VAULT_DEV_LISTEN_ADDRESS=f"127.0.0.1:{port}",
        )
        with programs.running(command, ready=service.answers("/v1/secret/config"), env=env):
            yield service


@contextmanager
def kubernetes() -> Iterator[Service]:
    """The API server and its etcd. Nothing runs the pods."""
    server = programs.conda("kubernetes-server=1.34", "--no-deps") / "kube-apiserver"
    port = programs.free_port()
    with programs.service_folder() as folder, etcd(folder) as storage:
        certificate = folder / "apiserver.crt"  # it makes this for itself
        service = Service(f"https://127.0.0.1:{port}", "/openapi/v2", folder, secrets.token_hex(16), certificate)
        (folder / "tokens").write_text(f"{service.token},ana,1,system:masters\n")
        accounts = Authority(folder).issue("accounts")
        options = {
            "etcd-servers": storage,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "cert-dir": folder,
            "token-auth-file": folder / "tokens",
            "service-account-issuer": service.origin,
            "service-account-key-file": accounts.certificate,
            "service-account-signing-key-file": accounts.key,
        }
        command: programs.Command = [server, *(f"--{name}={value}" for name, value in options.items())]
        with programs.running(command, ready=service.answers("/api/v1/namespaces/default"), env=alone(folder)):
            yield service


@contextmanager
def etcd(folder: Path) -> Iterator[str]:
    program, port = programs.conda("etcd=3", "--no-deps") / "etcd", programs.free_port()
    url = f"http://127.0.0.1:{port}"
    options = [f"--listen-client-urls={url}", f"--advertise-client-urls={url}", "--listen-peer-urls=http://127.0.0.1:0"]
    with programs.running([program, *options], ready=lambda: programs.listens(port), env=alone(folder), cwd=folder):
        yield url

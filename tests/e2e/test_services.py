"""One task on each of several real services, with a server that is built from the service's own URL."""

import json
import threading
import time
from contextlib import contextmanager

import httpx2
import pytest

from harness import assistant, programs, servers, services

DJANGO_LOGINS = {
    "token": "",
    "jwt": '[login]\noperation = "jwt_create"\ntoken = "access"\n',
    "session": """[login]
form = "/api-auth/login/"
cookie = "sessionid"
csrf_cookie = "csrftoken"
csrf_header = "X-CSRFToken"
""",
}

WAIT_FOR_RUN = """
const filter = {flow_runs: {name: {any_: ["nightly"]}}};
let run, polls = 0;
do {
  await sleep(100);
  [run] = await call("POST /flow_runs/filter", {body: filter});
  polls++;
} while (!["COMPLETED", "FAILED"].includes(run.state_type));
const logs = await call("POST /logs/filter", {body: {logs: {flow_run_id: {any_: [run.id]}}}});
return {state: run.state_type, logs: logs.map(log => log.message), polls};
"""


@contextmanager
def built_for(service, name, *options, prefix="", config="", token=None):
    """An assistant on a server that has passed `doctor`."""
    folder = service.folder / "server"
    folder.mkdir(exist_ok=True)
    (folder / "wholeapi.toml").write_text(f'name = "{name}"\n{config}')
    trust = ["--ca-cert", service.certificate] if service.certificate else []
    credential = []
    if service.token:
        (folder / "token").write_text(token or service.token)
        credential = ["--token-file", folder / "token"]
    # The Django app shows its document to anyone, and would refuse a password as a token.
    fetching = trust + (credential if ":" not in service.token else [])
    server = servers.build(service.document, folder / name, folder / "wholeapi.toml", *fetching)
    command = [server, "--base-url", service.origin + prefix, *trust, *credential, *options]
    variables = {"WHOLEAPI_STATE_DIR": str(folder / name.upper())}
    findings = programs.run([*command, "doctor"], env=services.alone(folder, **variables))
    assert ("was accepted" if service.token else "without a credential") in findings
    with assistant.connected(assistant.on_stdio(command, variables)) as connected:
        yield connected


@pytest.fixture(scope="module")
def django():
    with services.django() as started:
        yield started


@pytest.mark.parametrize("way", DJANGO_LOGINS)
def test_django_takes_a_book_and_its_cover(django, way):
    user, password = django.token.split(":")
    key = httpx2.post(f"{django.origin}/api/token/", json={"username": user, "password": password}).json()["token"]
    token = f"Token {key}" if way == "token" else None
    with built_for(django, f"library_{way}", "--allow-write", "books", config=DJANGO_LOGINS[way], token=token) as app:
        book = app.call("books_create", body={"title": f"Emma by {way}", "author": "Austen"}).json()
        if way == "jwt":
            time.sleep(3)  # the life of a token
        elif way == "session":
            services.end_sessions(django)
        params = {"id": book["id"], "Content-Type": "multipart/form-data"}
        cover = {"filename": f"{way}.txt", "text": "a cover"}
        app.call("books_partial_update", params=params, body={"cover": cover}).json()
        assert app.call("books_retrieve", params={"id": book["id"]}).json()["title"] == f"Emma by {way}"
    assert (django.folder / f"media/{way}.txt").read_text() == "a cover"


@pytest.mark.slow
def test_prefect_waits_for_a_flow_run_in_one_call():
    with services.prefect() as prefect, prefect.direct() as direct:

        def post(path, body):
            return direct.post(f"/api{path}", json=body).raise_for_status()

        def fail():
            line = {"name": "flow", "level": 40, "message": "disk full", "timestamp": "2026-01-01T00:00:00Z"}
            post("/logs/", [{**line, "flow_run_id": run}])
            post(f"/flow_runs/{run}/set_state", {"state": {"type": "FAILED"}, "force": True})

        flow = post("/flows/", {"name": "backup"}).json()["id"]
        run = post("/flow_runs/", {"flow_id": flow, "name": "nightly", "state": {"type": "RUNNING"}}).json()["id"]
        # No write is granted, so the two POSTs must be known as reads.
        with built_for(prefect, "prefect", "--scripts", prefix="/api") as app:
            threading.Timer(1, fail).start()
            answer = app.use("run_script", code=WAIT_FOR_RUN)
    outcome = answer.json()
    assert (outcome["state"], outcome["logs"]) == ("FAILED", ["disk full"])
    assert answer.notice["calls"] == outcome["polls"] + 1


def test_jupyter_saves_a_notebook_that_its_document_calls_a_string():
    cell = {"cell_type": "markdown", "id": "one", "metadata": {}, "source": "# Plan"}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}
    save, read = "PUT /api/contents/{path}", "GET /api/contents/{path}"
    with (
        services.jupyter() as jupyter,
        built_for(jupyter, "jupyter", "--allow-write", "contents", "--unchecked", f"{save},{read}") as app,
    ):
        app.call(save, params={"path": "plan.ipynb"}, body={"type": "notebook", "content": notebook}).json()
        top = app.call(read, params={"path": ""}).json()
        assert "plan.ipynb" in [entry["name"] for entry in top["content"]]
        assert json.loads((jupyter.folder / "plan.ipynb").read_text())["cells"][0]["source"] == ["# Plan"]


def test_vault_reads_an_earlier_version_of_a_secret():
    read, params = "GET /secret/data/{path}", {"path": "shop"}
    options = ["--allow-write", "*", "--allow-secrets", "--unchecked", read]
    with services.vault() as vault, built_for(vault, "hashicorp", *options, prefix="/v1") as app:
        for colour in ["red", "blue"]:
            app.call("POST /secret/data/{path}", params=params, body={"data": {"colour": colour}}).json()
        assert app.call(read, params=params).json()["data"]["data"] == {"colour": "blue"}
        assert app.call(read, params={**params, "version": 1}).json()["data"]["data"] == {"colour": "red"}


def test_kubernetes_scales_a_deployment_and_keeps_its_secrets():
    labels = {"app": "web"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}}
    deployment = {"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": labels}, "template": pod}}
    # The whole document has 800 operations, and is slow to compile.
    config = 'include = [{ path = ["*/deployments*", "*/secrets*", "/version/"] }]\n'
    with (
        services.kubernetes() as cluster,
        cluster.direct() as direct,
        built_for(cluster, "kubernetes", "--allow-write", "*", config=config) as app,
    ):
        params = {"namespace": "default"}
        app.call("create_apps_v1_namespaced_deployment", params=params, body=deployment).json()
        scale = {"spec": {"replicas": 3}}
        app.call("patch_apps_v1_namespaced_deployment", params={**params, "name": "web"}, body=scale).json()
        assert direct.get("/apis/apps/v1/namespaces/default/deployments/web").json()["spec"]["replicas"] == 3
        assert "Unknown operation" in app.call("list_core_v1_namespaced_secret", params=params).text

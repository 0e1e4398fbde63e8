"""`code_mode.py API_URL TOKEN`: FastMCP's code mode for the Gitea operations that the chores use.

FastMCP cannot read Gitea's Swagger 2.0, so they are described here.
"""

# mypy: disable-error-code="import-not-found"

import sys
from typing import Any

import httpx2
from fastmcp import FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode


def operation(name: str, path: str = "", query: str = "", body: str = "") -> dict[str, Any]:
    places = [("path", word) for word in path.split()] + [("query", word) for word in query.split()]
    fields: dict[str, Any] = {"type": "object", "properties": {word: {} for word in body.split()}}
    return {
        "operationId": name,
        "parameters": [{"name": word, "in": at, "required": at == "path", "schema": {}} for at, word in places],
        "responses": {"200": {"description": ""}},
    } | ({"requestBody": {"content": {"application/json": {"schema": fields}}}} if body else {})


REPO = "/repos/{owner}/{repo}"
PATHS = {
    "/repos/issues/search": {"get": operation("find", query="owner limit page")},
    f"{REPO}/issues": {"get": operation("list", "owner repo", "labels limit")},
    f"{REPO}/issues/{{index}}": {"patch": operation("edit", "owner repo index", body="state milestone")},
}

api_url, token = sys.argv[1:]
api = httpx2.AsyncClient(base_url=api_url, headers={"Authorization": f"token {token}"})
document = {"openapi": "3.1.0", "info": {"title": "Gitea", "version": "1"}, "paths": PATHS}
server = FastMCP.from_openapi(document, client=api, validate_output=False)
server.add_transform(CodeMode())
server.run(show_banner=False)

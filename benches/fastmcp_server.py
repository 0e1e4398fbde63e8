"""`fastmcp_server.py search|code DOCUMENT API_URL [PORT]`. FastMCP is a library, so its server is this program."""

# mypy: disable-error-code="import-not-found"

import json
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform

mode, document, api_url, *port = sys.argv[1:]
api = httpx2.AsyncClient(base_url=api_url)
server = FastMCP.from_openapi(json.loads(Path(document).read_bytes()), client=api, validate_output=False)
if mode == "code":
    from fastmcp.experimental.transforms.code_mode import CodeMode

    server.add_transform(CodeMode())
else:
    server.add_transform(BM25SearchTransform())
if port:
    server.run("http", show_banner=False, host="127.0.0.1", port=int(port[0]), stateless_http=True, json_response=True)
else:
    server.run(show_banner=False)

"""How each server is started, and how it spells the same requests. Each uses its own search-first mode."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peers
from harness.programs import Command

Call = tuple[str, dict[str, Any]]


@dataclass
class Server(ABC):
    # The document, or for wholeapi the server that was built from it.
    source: Path
    api_url: str
    # The dotted paths to keep of each answer, for a server that `narrows`.
    fields: tuple[str, ...] = ()
    # Whether it runs scripts, for a server that has a `script`.
    scripts: bool = False

    name = ""
    narrows = False

    @abstractmethod
    def stdio(self) -> Command: ...

    def http(self, port: int) -> Command | None:
        return None

    @abstractmethod
    def search(self, query: str) -> Call: ...

    def describe(self, operation: str) -> Call | None:
        return None

    def script(self, operation: str, params: dict[str, str], pages: int) -> Call | None:
        """Reads a list of parcels `pages` times, and counts those that are lost."""
        return None

    @abstractmethod
    def call(self, operation: str, params: dict[str, str], body: dict[str, Any] | None = None) -> Call: ...


class Wholeapi(Server):
    """With its defaults, so calls are validated and logged, and writes are stored before they are sent."""

    name = "wholeapi"
    narrows = True

    def stdio(self) -> Command:
        scripts = ["--scripts"] * self.scripts
        return [self.source, "--base-url", self.api_url, "--allow-write", "*", "--rate-limit", "off", *scripts]

    def http(self, port: int) -> Command:
        return [*self.stdio(), "--http", f"127.0.0.1:{port}"]

    def for_keys(self, port: int) -> Command:
        return [*self.stdio(), "--auth", "key", "--http", f"127.0.0.1:{port}"]

    def script(self, operation: str, params: dict[str, str], pages: int) -> Call:
        code = f"""let lost = 0;
for (let page = 0; page < {pages}; page++)
  for (const parcel of (await call("{operation}", {{params: {params}}})).parcels)
    if (parcel.state === "lost") lost++;
return lost;"""
        return "run_script", {"code": code}

    def search(self, query: str) -> Call:
        return "search_operations", {"query": query}

    def describe(self, operation: str) -> Call:
        return "describe_operation", {"operation_id": operation}

    def call(self, operation: str, params: dict[str, str], body: dict[str, Any] | None = None) -> Call:
        fields = {"fields": self.fields} if self.fields else {}
        return "call_operation", {"operation_id": operation, "params": params, **named(body), **fields}


class OpenapiMcp(Server):
    name = "openapi-mcp"

    def stdio(self) -> Command:
        return [peers.openapi_mcp(), "--spec", self.source, "--base-url", self.api_url]

    def search(self, query: str) -> Call:
        return "api_search", {"query": query}

    def describe(self, operation: str) -> Call:
        return "api_explain", {"endpoint": operation}

    def call(self, operation: str, params: dict[str, str], body: dict[str, Any] | None = None) -> Call:
        return "api_call", {"endpoint": operation, "path_params": params, **named(body)}


class Mcpify(Server):
    name = "mcpify"
    narrows = True

    def stdio(self) -> Command:
        fields = ["--fields", ",".join(path.split(".")[-1] for path in self.fields)] if self.fields else []
        return [peers.mcpify(), "serve", self.source, "--base-url", self.api_url, "--lazy", *fields]

    def http(self, port: int) -> Command:
        return [*self.stdio(), "--http", f"127.0.0.1:{port}"]

    def search(self, query: str) -> Call:
        return "mcpify_search_tools", {"query": query}

    def describe(self, operation: str) -> Call:
        return "mcpify_get_tool_schema", {"name": operation}

    def call(self, operation: str, params: dict[str, str], body: dict[str, Any] | None = None) -> Call:
        return "mcpify_call_tool", {"name": operation, "arguments": {**params, **named(body)}}


class Fastmcp(Server):
    """It has no describe: its search results hold whole schemas."""

    name = "FastMCP"

    def stdio(self) -> Command:
        program, mode = Path(__file__).with_name("fastmcp_server.py"), "code" if self.scripts else "search"
        return [peers.fastmcp_python(), program, mode, self.source, self.api_url]

    def http(self, port: int) -> Command:
        return [*self.stdio(), str(port)]

    def script(self, operation: str, params: dict[str, str], pages: int) -> Call:
        code = f"""lost = 0
for page in range({pages}):
    for parcel in (await call_tool("{operation}", {params}))["parcels"]:
        if parcel["state"] == "lost":
            lost += 1
return lost"""
        return "execute", {"code": code}

    def search(self, query: str) -> Call:
        return "search_tools", {"query": query}

    def call(self, operation: str, params: dict[str, str], body: dict[str, Any] | None = None) -> Call:
        return "call_tool", {"name": operation, "arguments": {**params, **(body or {})}}


PEERS: list[type[Server]] = [OpenapiMcp, Mcpify, Fastmcp]


def named(body: dict[str, Any] | None) -> dict[str, Any]:
    return {"body": body} if body else {}

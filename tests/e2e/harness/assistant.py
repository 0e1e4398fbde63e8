"""The official Python MCP client, behind calls that block."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import TextContent, Tool

from harness.programs import Command


@dataclass
class Answer:
    blocks: list[str]
    is_error: bool

    def __post_init__(self) -> None:
        """An empty body has no block, and its notice has the status."""
        assert "" not in self.blocks, "clients refuse an empty block"
        if len(self.blocks) == 1 and re.match(r'\{(?!"operation_id")(.*,)?"status":2\d\d[,}]', self.blocks[0]):
            self.blocks.insert(0, "")

    @property
    def text(self) -> str:
        """The first block: for a call, the API's body."""
        return self.blocks[0]

    @property
    def notice(self) -> Any:
        """The second block, in which the server speaks for itself. Empty when there is none."""
        return json.loads(self.blocks[1]) if len(self.blocks) > 1 else {}

    def json(self) -> Any:
        """The first block of an answer that must be a success."""
        assert not self.is_error, self.blocks
        return json.loads(self.text)


@dataclass
class Assistant:
    """A connected client. For what is not wrapped here, use `portal.call(client.method, ...)`."""

    portal: BlockingPortal
    client: Client

    def tools(self) -> list[Tool]:
        return self.portal.call(self.client.list_tools).tools

    def use(self, tool: str, /, **arguments: Any) -> Answer:
        result = self.portal.call(self.client.call_tool, tool, arguments)
        blocks = [block.text for block in result.content if isinstance(block, TextContent)]
        assert len(blocks) == len(result.content), "every block is text"
        return Answer(blocks, result.is_error)

    def search(self, **arguments: Any) -> list[str]:
        """The ids that a search finds, best first."""
        return [found["operation_id"] for found in self.use("search_operations", **arguments).json()["operations"]]

    def describe(self, operation_id: str) -> Answer:
        return self.use("describe_operation", operation_id=operation_id)

    def call(self, operation_id: str, **arguments: Any) -> Answer:
        return self.use("call_operation", operation_id=operation_id, **arguments)


class Connect(Protocol):
    """The type of the `connect` fixture."""

    def __call__(self, server: Path, base_url: str, token: str, *options: str) -> Assistant: ...


@contextmanager
def connected(client: Client) -> Iterator[Assistant]:
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Assistant(portal, client)


def on_stdio(command: Command, env: Mapping[str, str], **options: Any) -> Client:
    """A client that starts its server as assistants do, with little of our environment."""
    server = StdioServerParameters(command=str(command[0]), args=[str(word) for word in command[1:]], env=dict(env))
    return Client(server, read_timeout_seconds=60, **options)

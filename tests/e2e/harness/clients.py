"""Claude Code and Codex, with a model that is a script. Each runs in a network namespace that has only loopback."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import programs, services

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.361", "codex": "@openai/codex@0.182.0"}
LONG_ANSWER = json.dumps([{"id": number, "name": f"Branch {number}"} for number in range(5000)])

CODEX_SETTINGS = """\
model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
"""

Event = dict[str, Any]


def converse(client: str, server: Path, calls: list[Any], home: Path) -> Any:
    """Has the model make `calls` to `call_operation`. Gives what it `heard` for each, and the API's `writes`."""
    modules = programs.npm(PACKAGES[client])
    alone = ["unshare", "--map-root-user", "--net", sys.executable, "-m", __name__]
    return json.loads(programs.run([*alone, client, server, json.dumps(calls), modules, home], timeout=300))


@dataclass
class Script:
    calls: list[Any]
    heard: list[str] = field(default_factory=list)
    writes: int = 0

    def next_call(self, results: list[Any]) -> Any:
        self.heard = [words(result) for result in results]
        return self.calls[len(results)] if len(results) < len(self.calls) else None

    def messages(self, request: Any) -> Iterator[Event]:
        """A turn in Anthropic's Messages API."""
        blocks = [
            block for turn in request["messages"] if isinstance(turn["content"], list) for block in turn["content"]
        ]
        results = [block["content"] for block in blocks if block["type"] == "tool_result"]
        tools = [tool["name"] for tool in request.get("tools", []) if tool["name"].endswith("call_operation")]
        usage = {"input_tokens": 1, "output_tokens": 1}
        start = {"id": f"m{len(results)}", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
        yield {"type": "message_start", "message": start}
        if call := tools and self.next_call(results):
            block: Event = {"type": "tool_use", "id": f"call{len(results)}", "name": tools[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
        yield {"type": "message_stop"}

    def responses(self, request: Any) -> Iterator[Event]:
        """A turn in OpenAI's Responses API, where a server's tools share a namespace."""
        results = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
        [space] = [tool["name"] for tool in request["tools"] if tool.get("name", "").startswith("mcp__")]
        item: Event = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if call := self.next_call(results):
            item = {"type": "function_call", "call_id": f"call{len(results)}", "arguments": json.dumps(call)}
            item |= {"namespace": space, "name": "call_operation"}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": f"r{len(results)}"}}


def words(result: Any) -> str:
    return result if isinstance(result, str) else "\n".join(block.get("text", "") for block in result)


def serve(script: Script) -> str:
    """The URL of the model, which is also that of an API."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.answer("application/json", LONG_ANSWER)

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            turns = {"/v1/messages": script.messages, "/v1/responses": script.responses}
            if turn := turns.get(self.path.partition("?")[0]):
                events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in turn(request))
                self.answer("text/event-stream", "".join(events))
            else:
                script.writes += self.path.startswith("/crm/")
                self.answer("application/json", json.dumps({"id": script.writes}))

        def answer(self, content_type: str, text: str) -> None:
            self.send_response(200)
            self.send_header("content-type", content_type)
            self.end_headers()
            self.wfile.write(text.encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def start_loopback() -> None:
    set_flags, up = 0x8914, 0x1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


def main(client: str, server: str, calls: str, modules: Path, home: Path) -> None:
    start_loopback()
    script = Script(json.loads(calls))
    url, env = serve(script), services.alone(home)
    if client == "claude":
        env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up",
            "ENABLE_TOOL_SEARCH": "false",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        [program] = modules.glob("@anthropic-ai/claude-code-*/claude")
        command: programs.Command = [program, "--print", "Go.", "--allowedTools", "mcp__demo"]
    else:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX_SETTINGS.format(url=url))
        approves = 'mcp_servers.demo.default_tools_approval_mode="approve"'
        command = [modules / ".bin/codex", "exec", "--skip-git-repo-check", "--config", approves, "Go."]
    programs.run([server, "config", client, "--merge", "--base-url", f"{url}/crm", "--allow-write", "*"], env=env)
    programs.run(command, env=env, cwd=home, stdin=subprocess.DEVNULL, timeout=200)
    print(json.dumps({"heard": script.heard, "writes": script.writes}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]), Path(sys.argv[5]))

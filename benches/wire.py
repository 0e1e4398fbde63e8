"""MCP calls as plain HTTP on asyncio, for loads of many clients."""

import asyncio
import json

from servers import Call
from sessions import REVISION

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def message(call: Call) -> bytes:
    params = {"name": call[0], "arguments": call[1]}
    whole = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return json.dumps(whole, separators=(",", ":")).encode()


async def exchange(connection: Connection, key: str, body: bytes) -> tuple[bytes, bytes]:
    """The response's head in lower case, and its body."""
    reader, writer = connection
    request = (
        f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{writer.get_extra_info('peername')[1]}\r\n"
        f"Authorization: Bearer {key}\r\nAccept: application/json, text/event-stream\r\n"
        f"MCP-Protocol-Version: {REVISION}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    writer.write(request.encode() + body)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if length := head.partition(b"content-length:")[2]:
        return head, await reader.readexactly(int(length.split(maxsplit=1)[0]))
    return head, await (reader.readuntil(b"\r\n0\r\n\r\n") if b"chunked" in head else reader.read())


def p99_ms(latencies: list[float]) -> str:
    return f"{sorted(latencies)[len(latencies) * 99 // 100] * 1000:,.0f}" if latencies else ""
